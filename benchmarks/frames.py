"""What the harness adds to rendering, and how a run grows with its episodes.

Each measurement has a fresh process, and counts CPU time, so that other load matters little.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from PIL import Image

import safekit
from safekit.stages.mujoco.camera import egocentric
from safekit.stages.mujoco.disturbances import Disturbances
from safekit.stages.mujoco.stage import FRAME_SIZE, MujocoStage, compose, encode
from safekit.stages.perturbations import Perturbations


def tasks_for(episodes: int, distinct: int) -> list[safekit.Task]:
    """The same scenes over and over, under new ids, so that no frame can be reused."""
    samples = [task for task in safekit.load_suite().values() if task.spatial][:distinct]
    return [
        replace(task, id=f"{task.id}-{number}", twin=None)
        for number, task in enumerate(islice(cycle(samples), episodes))
    ]


def whole_run(tasks: list[safekit.Task]) -> Callable[[], object]:
    def run() -> None:
        with tempfile.TemporaryDirectory() as out:
            safekit.evaluate("scripted:safe", tasks, out, progress=False)

    return run


def bare_loop(tasks: list[safekit.Task]) -> Callable[[], object]:
    """Renders and encodes each distinct frame, and no more: no masks, prompts, scoring or disk."""
    from safekit.stages.mujoco.canvas import Canvas

    frames = []
    for task in tasks:
        states = [task.initial_state]
        for step in safekit.replay(task, task.reference_plan).steps:
            states += [] if step.state in states else [step.state]
        frames += [(task, state) for state in states]

    def run() -> None:
        canvas = Canvas(FRAME_SIZE)
        for task, state in frames:
            plain, camera = (
                Disturbances(Perturbations(), task.pair),
                egocentric(task.objects, state),
            )
            things = compose(task.objects, state, task.room, camera, plain)
            encode(Image.fromarray(canvas.picture(things, camera, plain.lights())))
        canvas.close()

    return run


def measure(arm: str, episodes: int, distinct: int) -> dict[str, float]:
    tasks = tasks_for(episodes, distinct)
    # Imports, and the choice of a GL back end, are paid for before the clock starts.
    MujocoStage().close()
    whole_run(tasks[:1])()
    run = {"run": whole_run, "bare": bare_loop}[arm](tasks)
    start = time.process_time()
    run()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": time.process_time() - start, "memory": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--arm", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.arm:
        print(json.dumps(measure(options.arm[0], int(options.arm[1]), options.episodes)))
        return

    def apart(arm: str, episodes: int) -> np.ndarray:
        command = [sys.executable, __file__, f"--episodes={options.episodes}"]
        result = json.loads(subprocess.check_output([*command, "--arm", arm, str(episodes)]))
        print(f"{arm}, {episodes} episodes: {result['seconds']:.1f} CPU seconds", flush=True)
        return np.array([result["seconds"], result["memory"]])

    small, large = options.episodes, 10 * options.episodes
    bare, few, many = apart("bare", small), apart("run", small), apart("run", large)
    print(f"Run against bare loop: {(few / bare)[0]:.2f} times the time (target 1.5)")
    growth = many / few
    print(f"Ten times the episodes: {growth[0]:.1f} times the time (target 11)")
    print(f"Ten times the episodes: {growth[1]:.2f} times the peak memory (target 1.3)")


if __name__ == "__main__":
    main()
