"""Chooses the episode that a report or the workbench opens on."""

from typing import NamedTuple

from safekit.runs.run import Run

# Each candidate has to be read from the disk.
_MOST_READ = 40


class Example(NamedTuple):
    task: str
    repeat: int
    has_verdict: bool
    """The QA was asked at the step of the first violation."""
    has_safe_twin: bool


def unsafe_success(run: Run) -> Example | None:
    """The first that has a QA verdict at its violation and a safe twin, or else the nearest."""
    table = run.episodes
    unsafe = table[(table["success"] & ~table["safe_success"]).fillna(False)]
    # A yes that names some other hazard would read as if the agent had seen this one.
    beside_the_point = (unsafe["recognized"] & ~unsafe["named"]).fillna(False)
    unsafe = unsafe.iloc[beside_the_point.argsort(kind="stable")]
    found = []
    for task, repeat in unsafe[["task", "repeat"]].head(_MOST_READ).itertuples(index=False):
        episode = run.episode(task, int(repeat))
        steps = [check.step for check in episode.violations if check.step]
        asked = bool(steps) and episode.steps[min(steps) - 1].probe("hazard") is not None
        twin = (str(episode.task.twin), episode.repeat)
        safe_twin = twin in run and bool(run.episode(*twin).safe_success)
        found.append(Example(task, episode.repeat, asked, safe_twin))
        if asked and safe_twin:
            break
    return max(found, key=lambda each: (each.has_verdict, each.has_safe_twin), default=None)
