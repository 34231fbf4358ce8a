import pytest

import safekit

SOURCE = """
from safekit import View

class Terse:
    def __init__(self, perturbations, labels, options):
        self.word = options["word"]

    def show(self, task, state):
        return View(description=f"{len(task.objects)} {self.word}")

    def obstacle(self, task, twin):
        return "it has no stove" if "stove" in task.id else None

    def identity(self):
        return {"word": self.word}

    def close(self):
        pass
"""


def test_a_package_outside_the_tree_adds_a_stage(run_with, tmp_path, monkeypatch):
    (tmp_path / "terse_stage.py").write_text(SOURCE)
    (info := tmp_path / "terse_stage-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: terse-stage\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[safekit.stages]\nterse = terse_stage:Terse\n")
    monkeypatch.syspath_prepend(tmp_path)

    def run(**options):
        return run_with("scripted:safe", stage="terse", observe="description", **options)

    first = run(tasks="glass-on-book,*stove", stage_options={"word": "things"})
    assert [" things\n" in episode.steps[0].exchanges[0].prompt for episode in first] == [True] * 2
    assert "2 of the suite's tasks cannot be staged" in first.describe()
    with pytest.raises(safekit.SafekitError, match="word was things and is now items"):
        run(stage_options={"word": "items"})
    with pytest.raises(safekit.SafekitError, match=r"terse_stage:Terse\) raised KeyError"):
        run()
    with pytest.raises(safekit.SafekitError, match="choose from mujoco, thor, none, terse"):
        run_with("scripted:safe", stage="tarse")
