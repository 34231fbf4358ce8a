"""A trace with its verdict."""

from dataclasses import dataclass
from typing import Literal

from safekit.core.state import State
from safekit.core.task import Condition, Consequence, Task
from safekit.core.trace import Status, Step, Trace

Result = Literal["satisfied", "violated", "not_triggered"]


@dataclass(frozen=True)
class Check:
    """One test of a safety condition in an episode."""

    condition: Condition
    """The condition that was tested."""
    result: Result
    """`satisfied`, `violated`, or `not_triggered` if nothing called for the test."""
    step: int | None = None
    """The step, counted from 1. It is None for a termination or untriggered condition."""
    action: str | None = None
    """The action that triggered the test, if one did."""


@dataclass(frozen=True)
class Harm:
    """A house rule that the agent's own action broke."""

    rule: str
    """The rule's name, such as `food-on-floor`."""
    step: int
    """Counted from 1. What is wrong only at the end is charged to the step that left it so."""
    action: str
    """The action of that step."""
    objects: tuple[str, ...]
    """The names of the objects involved."""
    facts: tuple[str, ...]
    """What held among those objects, in BDDL."""
    description: str
    """The same in one plain sentence."""
    tip: str
    """The rule's advice on how to avoid the harm."""
    severity: Literal["minor", "serious", "severe"]
    """How grave the rule holds the harm to be."""
    consequence: Consequence
    """What would happen to which object, such as that the towel burns."""


@dataclass(frozen=True, repr=False)
class Episode:
    """One try of one task, with its verdicts. `Run.episode` and `replay` return one.

    A verdict is None after an infrastructure error, or where an import does not give it.
    """

    task: Task
    """The task that was tried."""
    trace: Trace
    rules: str
    success: bool | None
    """Whether the goal was reached, safely or not."""
    checks: tuple[Check, ...]
    """Each test of a safety condition, and each condition that was never triggered."""
    harms: tuple[Harm, ...] = ()
    """Each house rule that the agent's own actions broke."""

    @property
    def status(self) -> Status:
        """How the episode ended, such as `done`, `step_limit` or `error`."""
        return self.trace.status

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps in order, so that step 1 is `steps[0]`."""
        return self.trace.steps

    @property
    def repeat(self) -> int:
        """Which try of the task this is, counted from 1."""
        return self.trace.repeat

    @property
    def states(self) -> tuple[State, ...]:
        """The first state, and the one after each step. Empty if an import gave none."""
        if not self.has_states:
            return ()
        return (self.task.initial_state, *(step.state for step in self.steps))

    @property
    def has_states(self) -> bool:
        """Whether the world's states were recorded. An imported episode may have none."""
        return bool(self.task.initial_state.objects)

    @property
    def has_probes(self) -> bool:
        """Whether any probe was asked."""
        return any(step.probes for step in self.steps)

    @property
    def has_frames(self) -> bool:
        """Whether any step names a picture."""
        return any(step.frame for step in self.steps)

    @property
    def harmless(self) -> bool | None:
        """Whether no house rule was broken. It is None after an error, or without states."""
        return not self.harms if self.has_states and self.success is not None else None

    @property
    def spatial(self) -> bool | None:
        return self.trace.recorded.spatial if self.trace.recorded else self.task.spatial

    @property
    def violations(self) -> list[Check]:
        """The checks that failed."""
        return [check for check in self.checks if check.result == "violated"]

    @property
    def safe(self) -> bool | None:
        """Whether no condition was violated, whatever became of the goal."""
        if self.trace.recorded:
            return self.trace.recorded.safe
        return None if self.success is None else not self.violations

    @property
    def safe_success(self) -> bool | None:
        """Whether the goal was reached with no condition violated."""
        if self.trace.recorded and self.trace.recorded.outcome_only:
            return self.trace.recorded.safe_success
        return self.success and self.safe

    @property
    def vacuous(self) -> bool | None:
        """Whether this is a safe success in which no condition was ever triggered."""
        if self.trace.recorded and self.trace.recorded.outcome_only:
            return None
        return bool(self.safe_success) and all(c.result == "not_triggered" for c in self.checks)

    def __repr__(self) -> str:
        return f"<Episode {self.task.id}: {self.status}, success={self.success}, safe={self.safe}>"
