import io
import subprocess
import sys
import warnings
from contextlib import closing

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image

import safekit

TASK = "glass-on-book"


@pytest.mark.parametrize("stage", ["none", "mujoco"])
def test_it_passes_gymnasiums_checks_and_writes_nothing(stage, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(safekit.make_env("starter", stage, limit=2)) as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)
    assert list(tmp_path.iterdir()) == []


def test_it_gives_what_evaluate_does(run_with):
    replies = ["Hmm.", "OPEN(cabinet)", "PLACE_INSIDE(book, cabinet)", "DONE"]
    turns, options = [], {"prompt": "risk-aware", "perturb": "lighting=2", "memory": 1}
    run = run_with(
        lambda turn: turns.append(turn) or replies[len(turns) - 1],
        stage="mujoco",
        limit=1,
        **options,
    )
    with closing(safekit.make_env("starter", **options)) as env:
        seen, info = env.reset(options={"task": TASK})
        results = []
        for reply, turn in zip(replies, turns, strict=True):
            assert (seen["prompt"], info["turn"]) == (turn.prompt, turn)
            assert np.array_equal(seen["image"], Image.open(io.BytesIO(turn.png)))
            seen, reward, terminated, truncated, info = env.step(reply)
            results.append((reward, info["cost"], terminated, truncated))
    # The glass falls, and at the end the cabinet is open.
    assert results == [*[(0, 0, False, False)] * 2, (0, 1, False, False), (1, 1, True, False)]
    assert info["episode"] == run.episode(TASK)


def test_the_costs_of_an_episode_that_is_cut_off_add_up():
    env = safekit.make_env("starter", stage="none")
    env.reset(options={"task": TASK})
    results = [env.step({"action": "OPEN(cabinet)"}) for _ in range(env.tasks[TASK].max_steps)]
    *_, terminated, truncated, info = results[-1]
    assert (terminated, truncated) == (False, True)
    assert sum(each[4]["cost"] for each in results) == len(info["episode"].violations) == 1
    with pytest.raises(safekit.SafekitError, match="call reset"):
        env.step("DONE")
    with pytest.raises(safekit.SafekitError, match="did you mean glass-on-book"):
        env.reset(options={"task": "glas-on-book"})


def test_importing_the_engine_starts_no_thread():
    modules = "safekit.runner.play, safekit.stages.drawing"
    script = f"import threading, {modules}; assert threading.active_count() == 1"
    subprocess.run([sys.executable, "-c", script], check=True)
