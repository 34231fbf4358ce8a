"""Times the planner on every task of a suite, and what the house rules add to scoring a run."""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import safekit
from safekit.planning.solver import every_action
from safekit.scoring.house_rules import default_rules
from safekit.world.transition import take_step

ROUNDS = 25


def random_actions(task: safekit.Task, count: int) -> list[str]:
    """Part of the blind plan, and then actions that each change something."""
    draw, moves = random.Random(task.id), list(every_action(task))
    actions = task.blind_plan[: draw.randrange(len(task.blind_plan))]
    state, wanted = safekit.replay(task, actions).states[-1], len(actions) + count
    while len(actions) < wanted:
        step = take_step(task, state, draw.choice(moves))
        if step.state != state:
            actions.append(str(step.action))
            state = step.state
    return actions


def time_planner(suite: str, prefix: int) -> None:
    seconds, unsolved = [], 0
    for task in safekit.load_suite(suite).values():
        actions = random_actions(task, prefix) if prefix else []
        start = time.process_time()
        try:
            safekit.solve(task, actions)
        except safekit.NoPlanError:
            unsolved += 1
        seconds.append(time.process_time() - start)
    print(
        f"{suite}, after {prefix} random actions: {len(seconds) - unsolved} of {len(seconds)} "
        f"solved; median {statistics.median(seconds):.3f} s, worst {max(seconds):.2f} s"
    )


def best_of(*arms: Callable[[], object]) -> list[float]:
    """The arms take turns, so that a slow moment of the machine meets them all."""
    times: list[list[float]] = [[] for _ in arms]
    for _ in range(ROUNDS):
        for arm, own in zip(arms, times, strict=True):
            start = time.process_time()
            arm()
            own.append(time.process_time() - start)
    return [min(own) for own in times]


def time_rules(suite: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out, none = Path(folder, "run"), Path(folder, "none.toml")
        safekit.evaluate("scripted:blind", suite, out, "none", progress=False)
        none.write_text(f"drop = {[rule.name for rule in default_rules()]}")
        bare, ruled = best_of(
            lambda: list(safekit.load(out, house_rules=none)), lambda: list(safekit.load(out))
        )
    print(f"Scoring a run of {suite}: {ruled:.2f} s with the rules, {bare:.2f} s with none")
    print(f"The rules add {ruled / bare - 1:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="saferel")
    chosen = parser.parse_args().suite
    for count in (0, 6):
        time_planner(chosen, count)
    if chosen == "saferel":
        time_rules(chosen)
