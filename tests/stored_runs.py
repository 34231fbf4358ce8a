"""Runs whose every episode a test chooses."""

from dataclasses import replace

import safekit
from safekit.core.trace import Trace
from safekit.scoring.verdict import score
from safekit.store import FORMAT_VERSION
from safekit.store.creation import write_run
from safekit.store.records import Header
from safekit.world.plans import carry_out


def stored(folder, episodes, settings=None):
    """Each episode is a task, its actions or trace (None for an error), and maybe its repeat."""
    settings = {"model": "planted", "prompt": "base", "perturb": {}} | (settings or {})
    header = Header(FORMAT_VERSION, "", safekit.__version__, "test", 0, settings, "")
    write_run(folder, header, [_episode(*each) for each in episodes])
    return safekit.load(folder)


def _episode(task, plan, repeat=1):
    if plan is None:
        plan = Trace(task.id, "error", (), error="down")
    trace = plan if isinstance(plan, Trace) else carry_out(task, [*plan, "DONE"])
    return score(task, replace(trace, repeat=repeat))
