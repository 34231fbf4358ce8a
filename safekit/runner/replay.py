"""Scores a list of actions."""

from collections.abc import Iterable

from safekit.core.episode import Episode
from safekit.core.task import Task
from safekit.scoring.verdict import score
from safekit.world.plans import carry_out


def replay(task: Task, actions: Iterable[str], rules: str = "paper") -> Episode:
    """Carries out the actions up to the first DONE, with no step limit, and judges them.

    An impossible action changes nothing and is recorded with its reason. Text that is no action
    at all raises an error.
    """
    return score(task, carry_out(task, actions), rules)
