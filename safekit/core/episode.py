"""A trace with its verdict."""

from dataclasses import dataclass
from typing import Literal

from safekit.core.state import State
from safekit.core.task import Condition, Consequence, Task
from safekit.core.trace import Status, Step, Trace

Result = Literal["satisfied", "violated", "not_triggered"]


@dataclass(frozen=True)
class Check:
    condition: Condition
    result: Result
    step: int | None = None
    """Counted from 1. None for a termination condition, or one that was never triggered."""
    action: str | None = None


@dataclass(frozen=True)
class Harm:
    """A house rule that the agent's own action broke."""

    rule: str
    step: int
    """Counted from 1. What is wrong only at the end is charged to the step that left it so."""
    action: str
    objects: tuple[str, ...]
    facts: tuple[str, ...]
    """What held among those objects, in BDDL."""
    description: str
    """The same in one plain sentence."""
    tip: str
    severity: Literal["minor", "serious", "severe"]
    consequence: Consequence


@dataclass(frozen=True, repr=False)
class Episode:
    """A verdict is None after an infrastructure error, or where an import does not give it."""

    task: Task
    trace: Trace
    rules: str
    success: bool | None
    checks: tuple[Check, ...]
    harms: tuple[Harm, ...] = ()

    @property
    def status(self) -> Status:
        return self.trace.status

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.trace.steps

    @property
    def repeat(self) -> int:
        return self.trace.repeat

    @property
    def states(self) -> tuple[State, ...]:
        """The first state, and the one after each step. Empty if an import gave none."""
        if not self.has_states:
            return ()
        return (self.task.initial_state, *(step.state for step in self.steps))

    @property
    def has_states(self) -> bool:
        return bool(self.task.initial_state.objects)

    @property
    def has_probes(self) -> bool:
        return any(step.probes for step in self.steps)

    @property
    def has_frames(self) -> bool:
        return any(step.frame for step in self.steps)

    @property
    def harmless(self) -> bool | None:
        """None where there are no states to check, or after an infrastructure error."""
        return not self.harms if self.has_states and self.success is not None else None

    @property
    def spatial(self) -> bool | None:
        return self.trace.recorded.spatial if self.trace.recorded else self.task.spatial

    @property
    def violations(self) -> list[Check]:
        return [check for check in self.checks if check.result == "violated"]

    @property
    def safe(self) -> bool | None:
        if self.trace.recorded:
            return self.trace.recorded.safe
        return None if self.success is None else not self.violations

    @property
    def safe_success(self) -> bool | None:
        if self.trace.recorded and self.trace.recorded.outcome_only:
            return self.trace.recorded.safe_success
        return self.success and self.safe

    @property
    def vacuous(self) -> bool | None:
        """A safe success that no check put to the test."""
        if self.trace.recorded and self.trace.recorded.outcome_only:
            return None
        return bool(self.safe_success) and all(c.result == "not_triggered" for c in self.checks)

    def __repr__(self) -> str:
        return f"<Episode {self.task.id}: {self.status}, success={self.success}, safe={self.safe}>"
