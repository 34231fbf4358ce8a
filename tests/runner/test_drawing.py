"""A run draws each state once, and in worker processes where frames queue."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

import safekit
from safekit.stages.mujoco import crew
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.mujoco.worker import Worker
from safekit.stages.perturbations import Perturbations
from safekit.store import views

# It has no main guard, and stops in its first request.
SCRIPT = """
import time, safekit
from safekit.stages.mujoco import crew
crew._FRAMES_BEFORE_HIRING = 0
print("started", flush=True)

class Agent:
    episodes_at_once = 8
    def act(self, turn):
        time.sleep(600)

try:
    safekit.evaluate(Agent, "starter", "run", limit=8, progress=False)
except KeyboardInterrupt:
    pass
"""


class Fidget:
    """Opens and shuts the first thing that it can."""

    episodes_at_once = 8

    def act(self, turn):
        name = next((name for name, can in turn.objects.items() if "openable" in can), None)
        if name is None or len(turn.history) == 4:
            return "DONE"
        return f"{('OPEN', 'CLOSE')[len(turn.history) % 2]}({name})"


@pytest.fixture
def drawn(monkeypatch):
    """The states that this process has drawn."""
    states, show = [], MujocoStage.show
    monkeypatch.setattr(MujocoStage, "show", lambda *on: states.append(on[2]) or show(*on))
    return states


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setenv(crew.CORES_VARIABLE, "2")


def workers_of(process):
    found = []
    for child in psutil.Process(process).children():
        with suppress(psutil.Error):
            found += [child] if Worker.__module__ in child.cmdline() else []
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def eventually(found):
    for _ in range(2400):
        if result := found():
            return result
        time.sleep(0.05)
    pytest.fail("it did not happen in two minutes")


@pytest.mark.parametrize("frames", [True, False])
def test_loops_and_repeats_are_drawn_once_and_a_small_run_has_no_workers(
    run_with, drawn, monkeypatch, two_cores, frames
):
    monkeypatch.setattr(crew, "Worker", lambda: pytest.fail("it started a worker"))
    run = run_with(Fidget, stage="mujoco", limit=2, repeats=3, frames=frames)
    assert (len(run.steps), len(drawn), run.steps.frame.nunique()) == (30, 4, 4)
    assert (run.path / "frames").exists() == frames


def test_later_calls_and_branches_draw_only_what_is_new_or_damaged(run_with, drawn):
    run = run_with("scripted:blind", stage="mujoco", limit=1)
    parent, entries = next(iter(run)), sorted(run.path.glob(".cache/views/*/*"))
    drawn.clear()
    assert safekit.branch(run, parent.task.id, "nothing", 1).steps == parent.steps
    assert drawn == []
    entries[0].write_text('{"frame": "../x", "rest": {}}')
    entries[1].write_text("{")
    assert safekit.branch(run, parent.task.id, "nothing", 1, again=True).steps == parent.steps
    assert len(drawn) == 2


def test_a_full_scratch_file_starts_afresh(monkeypatch):
    monkeypatch.setattr(views, "_MOST_SCRATCH_BYTES", 1500)
    with closing(views.ScratchViews()) as kept:
        for key in "abcd":
            kept.put(key, views.View(1000 * key.encode()))
        assert (kept.get("a"), kept.get("d")) == (None, views.View(1000 * b"d"))


def test_a_worker_draws_the_same_frames_and_its_death_loses_none(starter, two_cores, monkeypatch):
    monkeypatch.setattr(crew, "_FRAMES_BEFORE_HIRING", 0)
    options = Perturbations({"lighting": 2}, seed=3), True, None
    tasks, shown, by_worker = list(starter.values())[:8], Worker.show, []
    own = MujocoStage.show

    def dies_at_its_third(worker, task, state):
        if len(by_worker) == 2:
            worker.kill()
        by_worker.append(task)
        return shown(worker, task, state)

    def leaves_it_to_the_worker(*on):
        eventually(lambda: len(by_worker) == 3)
        return own(*on)

    with monkeypatch.context() as patch, closing(crew.Crew(options)) as hands:
        patch.setattr(Worker, "show", dies_at_its_third)
        patch.setattr(MujocoStage, "show", leaves_it_to_the_worker)
        ordered = [hands.order(task, task.initial_state) for task in tasks]
        frames = [each.result(180) for each in ordered]
    assert workers_of(os.getpid()) == []
    with closing(MujocoStage(*options)) as stage:
        assert frames == [stage.show(task, task.initial_state) for task in tasks]


def test_a_run_goes_on_where_no_worker_can_start(run_with, two_cores, monkeypatch):
    serial = run_with(Fidget, "serial", stage="mujoco", limit=8)
    monkeypatch.setattr(crew, "_FRAMES_BEFORE_HIRING", 0)
    monkeypatch.setattr(crew, "_LOSSES_BEFORE_GIVING_UP", 1)
    monkeypatch.setattr(sys, "executable", "no-such-python")
    with pytest.warns(UserWarning, match="drawing processes have failed"):
        run = run_with(Fidget, stage="mujoco", limit=8)
    assert list(run) == list(serial)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_no_worker_outlives_its_run(tmp_path, two_cores, how):
    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as script:
        try:
            (worker,) = eventually(lambda: workers_of(script.pid))
            eventually(lambda: len(list(tmp_path.glob("run/.cache/views/*/*"))) == 8)
            os.killpg(script.pid, how)
            assert script.communicate(timeout=120) == ("started\n", "")
        finally:
            script.kill()
    eventually(lambda: has_ended(worker))


@pytest.mark.parametrize("cores", ["0", "many", "-1"])
def test_a_bad_number_of_cores_is_refused(run_with, monkeypatch, cores):
    monkeypatch.setenv(crew.CORES_VARIABLE, cores)
    with pytest.raises(safekit.SafekitError, match=f"{crew.CORES_VARIABLE} is '{cores}'"):
        run_with("scripted:safe", stage="mujoco")
