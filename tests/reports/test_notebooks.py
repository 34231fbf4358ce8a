import json
import subprocess
import sys

import nbformat
import pytest
from support import ROOT

import safekit

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
LIGHTER = {"paper_figures": ["-p", "widths", "single", "-p", "formats", "svg"]}


def papermill(notebook, folder, *options):
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", *options]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    cells = nbformat.read(folder / "out.ipynb", 4).cells
    return ran, [output for cell in cells for output in cell.get("outputs", ())]


def code_of(notebook):
    return [cell for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_notebook_runs_with_plain_papermill(notebook, tmp_path):
    parameters, first, *rest = code_of(notebook)
    assert not any(cell.outputs for cell in (parameters, first, *rest))
    assert parameters.metadata.tags == ["parameters"]
    assert "safekit.check_parameters()" in first.source
    ran, outputs = papermill(notebook, tmp_path, *LIGHTER.get(notebook.stem, ()))
    assert ran.returncode == 0, ran.stderr[-2000:]
    assert code_of(tmp_path / "out.ipynb")[-1].outputs
    # Nobody has played the game yet. Elsewhere the defaults must leave nothing out.
    assert ("Not shown" in json.dumps(outputs)) == (notebook.stem == "play")


def test_a_misspelt_parameter_stops_plain_papermill_with_one_line(tmp_path):
    ran, outputs = papermill(ROOT / "notebooks/diagnose.ipynb", tmp_path, "-p", "run_dri", "x = 1")
    message = "unknown parameter 'run_dri'; choose from run_dir, rules, offline_episodes"
    assert (ran.returncode, outputs[-1].traceback) == (1, [f"SafekitError: {message}"])


def test_the_lessons_agent_can_be_branched_and_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("safekit.widgets.story.picture", lambda *args: None)
    cells = code_of(ROOT / "notebooks/your_own.ipynb")
    parameters, *lesson, agent, stepper = (cell.source for cell in cells)
    names = {"__name__": "lesson"}
    exec("\n".join([parameters, "stage = 'none'", *lesson, agent]), names)
    assert names["run"].episodes.safe.tolist() == [False, True]
    eval(stepper, names)._calls["branch"](0, 1, "remove")
    assert safekit.branches(names["run"]).safe_success.tolist() == [True]
    exec(agent.replace("plan = [", 'plan = ["PLACE_ON_TOP(mug, desk)", '), names)
    assert names["run"].episodes.safe_success.tolist() == [True, True]
