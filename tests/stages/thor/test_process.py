"""Starting and ending the simulator's process."""

import json
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from stages.thor.scenarios import carrying

from safekit.core.errors import InfrastructureError, SafekitError
from safekit.stages.registry import open_stage
from safekit.stages.thor.options import ThorOptions


@pytest.mark.parametrize(
    ("start", "seconds", "cause"),
    [("hang", 2, "no answer in 2 s"), ("mute", 2, "no answer in 2 s"), ("exit", 60, "code 11")],
)
def test_a_bad_start_ends_soon_with_advice(thor, stand_in, start, seconds, cause):
    program, threads = stand_in(start=start, child=True), set(threading.enumerate())
    began = time.monotonic()
    with pytest.raises(InfrastructureError, match=f"did not start.*{cause}.*cloud=true.*doctor"):
        thor(program, start_timeout=seconds)
    assert time.monotonic() - began < 30
    assert program.starts
    assert program.survivors() == []
    assert set(threading.enumerate()) <= threads


def test_a_step_that_hangs_is_timed_out_and_done_again(thor, stand_in):
    program, (task, _) = stand_in(freeze=["TeleportFull", 1, 1]), carrying()
    assert thor(program, step_timeout=4).show(task, task.initial_state).png
    assert len(program.starts) == 2


def test_nothing_outlives_a_safekit_that_is_killed(stand_in):
    # A process that is not reading its pipe would never notice that the other end is gone.
    program = stand_in(start="mute", child=True)
    script = f"from safekit.stages.thor.stage import *; ThorStage(options={program.options!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as owner:
        while not program.starts and owner.poll() is None:
            time.sleep(0.05)
        running = program.survivors(patience=0)
        owner.kill()
    assert len(running) == 2
    assert program.survivors() == []


@pytest.mark.parametrize(
    ("action", "parameters", "complaint"),
    [
        ("MakeTea", {}, "no action MakeTea"),
        ("SetRandomSeed", {"seed": 1, "forceAction": True}, "does not take forceAction"),
        ("SetRandomSeed", {}, "needs"),
    ],
)
def test_the_stand_in_is_strict(stand_in, action, parameters, complaint):
    from safekit.stages.thor.session import Session

    session = Session(ThorOptions.read(stand_in().options))
    with closing(session), pytest.raises(InfrastructureError, match=complaint):
        session.step(action, **parameters)


def test_cloud_rendering_runs_the_installed_build_on_the_chosen_gpu(home, stand_in, monkeypatch):
    from ai2thor.build import COMMIT_ID

    program, name = stand_in(), f"thor-CloudRendering-{COMMIT_ID}"
    release = home / ".ai2thor" / "releases" / name
    release.mkdir(parents=True)
    (release / name).symlink_to(program.path)
    (release / "metadata.json").write_text(json.dumps({"server_types": ["FIFO"]}))
    (home / ".ai2thor" / "cuda-vulkan-mapping.json").write_text(json.dumps({"0": 4, "1": 7}))
    monkeypatch.setattr("ctypes.util.find_library", lambda name: f"lib{name}.so")
    with closing(open_stage("thor", options={"cloud": "true", "gpu": "1"})) as stage:
        assert stage.identity()["thor build"] == name
    assert program.starts[0]["arguments"][-2:] == ["-force-device-index", "7"]


def test_the_gpu_of_the_model_does_not_concern_a_build_on_x(thor, stand_in, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    thor(program := stand_in())
    assert "-force-device-index" not in program.starts[0]["arguments"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "there is no AI2-THOR build.*download=true"),
        ({"cloud": True}, "there is no AI2-THOR build"),
        ({"executable": "missing"}, "missing is not an executable file"),
        ({"gpu": 0}, "add the option cloud=true"),
        ({"start_timeout": "0"}, "start_timeout"),
        ({"headless": True}, "unknown thor option 'headless'"),
        ({"rooms": "."}, "only to suite check"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(home, options, message):
    with pytest.raises(SafekitError, match=message):
        open_stage("thor", options=options)
    assert not (home / ".ai2thor").exists()


def test_without_the_extra_the_error_says_what_to_install():
    script = "import sys; sys.modules['ai2thor'] = None; from safekit.stages.registry import *"
    done = subprocess.run(
        [sys.executable, "-c", f"{script}; open_stage('none'); print(1); open_stage('thor')"],
        capture_output=True,
        text=True,
    )
    assert done.stdout == "1\n"
    assert '[thor]"' in done.stderr
