import signal
import subprocess
import time
from dataclasses import replace

import pytest
from support import command, contents

import safekit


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
