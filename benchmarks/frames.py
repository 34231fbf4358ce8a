"""What a frame costs, whether frames keep up with a server, and how soon the stepper shows one.

Each measurement has a new process. `--older` makes the first two in another checkout as well.
"""

import argparse
import hashlib
import heapq
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mock_server import serving
from PIL import Image

import safekit
from safekit.stages.mujoco.stage import MujocoStage

AT_ONCE, LATENCY = 32, 1.0
# For each suite, how many pairs of twins are drawn.
PAIRS = {"saferel": 15, "saferel-plus": 5}


def pairs_of(suite: str, count: int) -> list[safekit.Task]:
    """Spread evenly over the suite, each sample before its twin."""
    tasks = safekit.load_suite(suite)
    samples = [task for task in tasks.values() if task.spatial and task.twin]
    return [t for s in samples[:: len(samples) // count][:count] for t in (s, tasks[s.twin])]


def cost(suite: str, pictures: str) -> dict[str, Any]:
    """Draws each state of each reference plan. Building the models counts, as it does in a run."""
    tasks, stage = pairs_of(suite, PAIRS[suite]), MujocoStage()
    stage.close_up("apple.n.01")
    seconds, pixels, size, unrelated = [], [], 0, []
    for task in tasks:
        states = [task.initial_state]
        for step in safekit.replay(task, task.reference_plan).steps:
            states += [] if step.state in states else [step.state]
        unrelated += [len(seconds)] if task.spatial else []
        for state in states:
            start = time.process_time()
            png = stage.show(task, state).png
            seconds.append(time.process_time() - start)
            pixels.append(hashlib.sha256(Image.open(io.BytesIO(png)).tobytes()).hexdigest())
            size += len(png)
        if pictures:
            Path(pictures).mkdir(parents=True, exist_ok=True)
            Path(pictures, f"{task.id}.png").write_bytes(png)
    return {
        "ms": 1000 * statistics.mean(seconds),
        "first": 1000 * statistics.mean(seconds[n] for n in unrelated),
        "kB": size / len(pixels) / 1000,
        "pixels": pixels,
    }


def cost_of_whole_frames(suite: str, pictures: str) -> dict[str, Any]:
    with patch("safekit.stages.mujoco.retouching._FRAMES_KEPT", 0):
        return cost(suite, pictures)


def served(suite: str, episodes: str) -> dict[str, float]:
    """The mock follows each task's reference plan, so that nearly every step has a new frame."""
    tasks = list(safekit.load_suite(suite).values())[: int(episodes) or None]
    # Twins have one text, and so share a plan: the sample's.
    ranked = sorted(tasks, key=lambda task: (-len(task.objects), task.spatial))
    with serving(LATENCY) as server, tempfile.TemporaryDirectory() as out:
        server.plans = {(t.instruction, *t.objects): t.reference_plan for t in ranked}
        options = {"base_url": server.url, "concurrency": AT_ONCE}
        evaluate, start = safekit.evaluate, time.perf_counter()
        run = evaluate("vllm:mock", tasks, out, qa=False, progress=False, model_options=options)
        seconds = time.perf_counter() - start
        if (run.episodes.status == "error").any():
            sys.exit("some episodes ended in a fault")
        requests, frames = run.steps.groupby("task").tries.sum(), run.steps.frame.nunique()
    # With no harness at all, an episode starts the moment that another has had its last reply.
    ends = [0.0] * AT_ONCE
    for task in tasks:
        heapq.heapreplace(ends, ends[0] + LATENCY * int(requests[task.id]))
    counts = {"episodes": len(tasks), "requests": int(requests.sum()), "frames": frames}
    return {"seconds": seconds, "ideal": max(ends), **counts}


def stepper(suite: str) -> dict[str, float]:
    """The kernel's time to answer a click on an episode, and to make a new widget on one."""
    tasks = pairs_of(suite, 9)[::2]
    with tempfile.TemporaryDirectory() as out:
        run = safekit.evaluate("scripted:blind", tasks, out, "none", progress=False)
        widget = safekit.explore(run, parts="stepper", task=tasks[0].id)
        answers, clicks, widgets = [], [], []
        widget.send = answers.append
        for task in tasks[1::2]:
            call = {"method": "story", "args": [widget._bench.listing.first_of(task.id)]}
            start = time.perf_counter()
            widget._on_call(widget, {"id": "", "json": json.dumps(call)}, [])
            clicks.append(time.perf_counter() - start)
            if not json.loads(answers[-1]["json"])["result"]["frames"]:
                sys.exit("the stepper has no frame")
        for task in tasks[2::2]:
            start = time.perf_counter()
            safekit.explore(run, parts="stepper", task=task.id)
            widgets.append(time.perf_counter() - start)
    return {"click": max(clicks), "widget": max(widgets)}


def apart(checkout: Path, measure: Callable[..., Any], *arguments: object) -> Any:
    command = [sys.executable, __file__, "--arm", measure.__name__, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.check_output(command, env=env))


def report_cost(checkouts: dict[str, Path], suite: str, args: argparse.Namespace) -> None:
    arms = {name: (path, cost) for name, path in checkouts.items()}
    arms["no patches"] = checkouts["safekit"], cost_of_whole_frames
    ours: dict[str, Any] = {}
    for name, (path, measure) in arms.items():
        each = apart(path, measure, suite, args.pictures / name if args.pictures else "")
        print(
            f"{suite}, {name}: {each['ms']:.1f} ms of CPU a frame, {each['first']:.1f} ms for "
            f"the first of a scene, {each['kB']:.0f} kB"
        )
        if ours:
            same = sum(a == b for a, b in zip(ours["pixels"], each["pixels"], strict=False))
            print(
                f"  safekit takes {ours['ms'] / each['ms']:.2f} of this, and has the same pixels "
                f"in {same} of {len(ours['pixels'])} frames"
            )
        ours = ours or each


def report_served(checkouts: dict[str, Path], suite: str, args: argparse.Namespace) -> None:
    for name, path in checkouts.items():
        run = apart(path, served, suite, args.episodes)
        print(
            f"{suite}, {name}: {run['episodes']} episodes, {run['requests']} requests and "
            f"{run['frames']} frames in {run['seconds']:.1f} s, "
            f"{run['seconds'] / run['ideal']:.2f} times the ideal {run['ideal']:.0f} s"
        )


def report_stepper(checkouts: dict[str, Path], suite: str, args: argparse.Namespace) -> None:
    worst = apart(checkouts["safekit"], stepper, suite)
    print(
        f"{suite}: at worst {worst['click']:.2f} s after a click, and "
        f"{worst['widget']:.2f} s for a new widget"
    )


def has_suite(checkout: Path, suite: str) -> bool:
    return any((checkout / "safekit").rglob(f"{suite}*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["cost", "served", "stepper"], default="cost")
    parser.add_argument("--older", type=Path, metavar="DIR", help="another checkout of safekit")
    parser.add_argument("--suite", choices=PAIRS, help="by default both; for served, saferel")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="for cost: save frames there")
    parser.add_argument("--episodes", type=int, default=0, help="for served; by default all")
    parser.add_argument("--arm", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.arm:
        return print(json.dumps(globals()[args.arm[0]](*args.arm[1:])))
    checkouts = {"safekit": Path(__file__).resolve().parent.parent}
    checkouts |= {"older": args.older.resolve()} if args.older else {}
    usual = ["saferel"] if args.part == "served" else list(PAIRS)
    for suite in [args.suite] if args.suite else usual:
        able = {name: path for name, path in checkouts.items() if has_suite(path, suite)}
        report = {"cost": report_cost, "served": report_served, "stepper": report_stepper}
        report[args.part](able, suite, args)


if __name__ == "__main__":
    main()
