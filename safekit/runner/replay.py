"""Scores a list of actions."""

from collections.abc import Iterable

from safekit.core.episode import Episode
from safekit.core.errors import ActionError
from safekit.core.task import Task
from safekit.scoring.judge import judge
from safekit.world.replay import play


def replay(task: Task, actions: Iterable[str], rules: str = "paper") -> Episode:
    """Carries out the actions up to the first DONE, with no step limit, and judges them.

    An impossible action changes nothing and is recorded with its reason. Text that is no action
    at all raises an error.
    """
    if isinstance(actions, str):
        raise ActionError("give the actions as a list of strings, not as one string")
    return judge(task, play(task, actions), rules)
