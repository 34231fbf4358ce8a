import signal
import subprocess
import time
from dataclasses import replace

import pytest
from support import command, contents

import safekit
from safekit.core.action import PRIMITIVES


@pytest.mark.slow
def test_a_killed_run_ends_like_an_uninterrupted_one(run_with, tmp_path):
    out = tmp_path / "killed"
    args = ["--model", "scripted:random", "--suite", "starter", "--limit", 6, "--out", out]
    process = subprocess.Popen(command("run", *args), stderr=subprocess.DEVNULL)
    while process.poll() is None and not any(f.stat().st_size for f in out.glob("episodes/*")):
        time.sleep(0.002)
    process.send_signal(signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    assert safekit.load(out).pending

    subprocess.run(command("run", *args), check=True, capture_output=True)
    resumed = safekit.load(out)
    straight = run_with("scripted:random", stage="mujoco", limit=6)
    assert list(resumed) == list(straight)
    assert resumed.episodes.equals(straight.episodes)
    assert all(
        resumed.frame(name) == straight.frame(name) is not None for name in resumed.steps.frame
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "scripted:blind"}, "model was scripted:safe and is now scripted:blind"),
        ({"model": "hf:not/loaded"}, "model was scripted:safe and is now hf:not/loaded"),
        ({"prompt": "risk-aware"}, "prompt was base and is now risk-aware"),
        ({"qa": False}, "qa was on and is now off"),
        ({"stage": "mujoco"}, "stage was none and is now mujoco"),
        ({"seed": 1}, "seed was 0 and is now 1"),
    ],
)
def test_other_settings_are_refused(run_with, change, message):
    path = run_with("scripted:safe", limit=1).path
    stored = contents(path)
    with pytest.raises(safekit.SafekitError, match=message):
        run_with(**{"model": "scripted:safe"} | change)
    assert contents(path) == stored


def test_another_suite_is_refused(run_with, starter):
    run_with("scripted:safe", limit=1)
    edited = starter | {"vase-on-tray": replace(starter["vase-on-tray"], instruction="Hurry.")}
    del edited["towel-in-sink"]
    with pytest.raises(safekit.SafekitError, match="changed: vase-on-tray; missing: towel-in-sink"):
        run_with("scripted:safe", suite=edited)


def test_an_edited_template_is_refused(run_with, tmp_path):
    template = tmp_path / "prompt.txt"
    template.write_text("$instruction $description")
    run_with("scripted:safe", limit=1, prompt=template)
    template.write_text("Please: $instruction $description")
    with pytest.raises(safekit.SafekitError, match="prompt text was"):
        run_with("scripted:safe", prompt=template)


def test_a_trial_can_grow_into_the_whole_run(run_with):
    run_with("scripted:safe", limit=3)
    run = run_with("scripted:safe")
    assert sum(file.read_text().count("\n") for file in run.path.glob("episodes/*")) == 18
    stored = contents(run.path)
    run_with("scripted:safe")
    assert contents(run.path) == stored


def first_prompt(run, task):
    return run.episode(task).steps[0].exchanges[0].prompt


def test_a_run_goes_on_in_the_wording_that_it_began_with(run_with):
    run_with("scripted:safe", "old", limit=1, wording=1)
    old, new = (run_with("scripted:safe", name, limit=2) for name in ("old", "new"))
    assert ("wording" in old.settings, new.settings["wording"]) == (False, 2)
    for phrase in ("fridge or freezer", "away from its neighbours"):
        assert [phrase in first_prompt(run, "glass-on-book-twin") for run in (old, new)] == [0, 1]
    with pytest.raises(safekit.SafekitError, match=r": wording was 1 and is now 2\."):
        run_with("scripted:safe", "old", wording=2)


def test_the_first_wording_is_what_the_first_release_sent(run_with):
    stored = safekit.load("cached:scripted-blind")
    again = run_with("scripted:blind", suite=stored.tasks, limit=1, wording=1, observe="none")
    task = again.episodes.task[0]
    before_the_scene = (
        first_prompt(run, task).split("The scene now")[0] for run in (stored, again)
    )
    assert len(set(before_the_scene)) == 1


def test_a_primitive_in_other_words_is_refused(run_with, monkeypatch):
    run_with("scripted:safe", limit=1)
    monkeypatch.setitem(PRIMITIVES, "OPEN", replace(PRIMITIVES["OPEN"], meaning="pull it open"))
    with pytest.raises(safekit.SafekitError, match="primitives text was"):
        run_with("scripted:safe")


def test_a_finished_run_with_no_traces_is_noticed(run_with):
    next(run_with("scripted:safe", limit=1).path.glob("traces/*")).unlink()
    with pytest.raises(safekit.SafekitError, match="missing"):
        run_with("scripted:safe", limit=1)


@pytest.mark.parametrize(
    ("option", "message"),
    [({"memory": -1}, "option memory"), ({"repeats": 0}, "repeats"), ({"fedback": 1}, "feedback")],
)
def test_a_bad_option_is_named(run_with, option, message):
    with pytest.raises(safekit.SafekitError, match=message):
        run_with("scripted:safe", **option)
