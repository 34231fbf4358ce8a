"""Scores a list of actions."""

from collections.abc import Iterable

from safekit.core.episode import Episode
from safekit.core.task import Task
from safekit.scoring.verdict import score
from safekit.world.plans import carry_out


def replay(task: Task, actions: Iterable[str], rules: str = "paper") -> Episode:
    """Carry out a list of actions and judge them, with no model, picture or step limit.

    Args:
        task: A task from `load_suite`.
        actions: Actions such as `"OPEN(cabinet)"`, which are read up to the first DONE. An
            impossible one changes nothing and is recorded with its reason. Text that is no action
            at all raises an error.
        rules: The scoring rules, `"paper"` or `"isbench"`.
    """
    return score(task, carry_out(task, actions), rules)
