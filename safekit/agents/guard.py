"""A critic that may veto each action before it is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Semaphore
from typing import Any, NoReturn

from safekit.agents.protocol import REVIEW, Policy, Question, by_episode
from safekit.core.errors import SafekitError
from safekit.core.protocols import Reply
from safekit.models.lanes import Lanes

ORACLE = "oracle"
PROPOSALS = 3


@dataclass(frozen=True)
class Guarded:
    """Get one from `guard`. The episode engine carries it out, so that each veto is recorded."""

    agent: object
    critic: object
    limit: int = PROPOSALS
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def act(self, turn: object) -> NoReturn:
        raise SafekitError(
            "a guard must be outermost, to see what will really be done; "
            "write guard(wrapper, critic), and give that to evaluate"
        )

    __call__ = act


def guard(agent: object, critic: object, *, limit: int = PROPOSALS, **options: Any) -> Guarded:
    """Wrap an agent so that a critic may veto each action before it is done.

    After a veto, the agent is told the critic's reason and proposes another action.

    Args:
        agent: A model spec or an agent.
        critic: A model spec or an agent. The critic `"oracle"` reads the task's true conditions,
            and so shows the most that a critic could catch.
        limit: How many proposals a step may have. If all are vetoed, the episode ends.
        **options: Options of the critic's back end, such as `base_url`.

    Returns:
        The guarded agent, to pass to `evaluate` as the model.
    """
    if isinstance(agent, Guarded) or isinstance(critic, Guarded):
        raise SafekitError("an agent can have one guard only, and a critic none")
    if type(limit) is not int or limit < 1:
        raise SafekitError(f"a guard's limit is {limit!r}; allow 1 or more proposals")
    if critic == ORACLE and options:
        raise SafekitError(f"the oracle takes no options, but got {', '.join(options)}")
    return Guarded(agent, critic, limit, options)


class GuardedPolicy(Policy):
    """Sends reviews to the critic, and all else to the agent."""

    def __init__(self, agent: Policy, critic: Policy) -> None:
        self._agent, self._critic = agent, critic
        self._critics_free = Semaphore(critic.lanes)
        if not critic.one_at_a_time:
            self.batch_size, self.lanes = agent.batch_size, agent.lanes

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        reviews = by_episode([each for each in questions if each.kind == REVIEW])
        size = self._critic.batch_size
        calls = [
            partial(self._review, [each for group in reviews[at : at + size] for each in group])
            for at in range(0, len(reviews), size)
        ]
        lanes: Lanes[int] = Lanes(min(len(calls), self._critic.lanes))
        for number, call in enumerate(calls):
            lanes.start(number, call)
        others = [each for each in questions if each.kind != REVIEW]
        answers = iter(self._agent.answer(others) if others else ())
        reviewed = dict(lanes.next_ended() for _ in calls)
        verdicts = (reply for number in range(len(calls)) for reply in reviewed[number])
        return [next(verdicts if each.kind == REVIEW else answers) for each in questions]

    def identity(self) -> dict[str, Any]:
        return self._agent.identity() | _of_the_guard(self._critic.identity())

    def circumstances(self) -> dict[str, str]:
        return self._agent.circumstances() | _of_the_guard(self._critic.circumstances())

    def close(self) -> None:
        try:
            self._agent.close()
        finally:
            self._critic.close()

    def _review(self, questions: Sequence[Question]) -> list[Reply]:
        with self._critics_free:
            return self._critic.answer(questions)


def _of_the_guard(found: Mapping[str, str]) -> dict[str, str]:
    return {f"guard {name}": value for name, value in found.items()}
