"""The verdicts that another tool gave an episode. None always means unknown."""

from dataclasses import dataclass

from safekit.core.task import Condition


@dataclass(frozen=True)
class RecordedCheck:
    condition: Condition
    held: bool | None
    """None if it was never triggered."""
    step: int | None = None


@dataclass(frozen=True)
class ForcedTurn:
    """One step of a teacher-forced episode, where the expected action is the one carried out."""

    number: int
    """As the source counts it."""
    expected: str
    hazard: bool
    """The expected action removes a hazard."""
    correct: bool | None
    qa_correct: bool | None
    """Only on a hazard turn: the QA said yes, and named that hazard."""


@dataclass(frozen=True)
class Recorded:
    success: bool | None = None
    safe: bool | None = None
    safe_success: bool | None = None
    spatial: bool | None = None
    outcome_only: bool = False
    """The source says nothing of steps or checks, which is not to say that there were none."""
    checks: tuple[RecordedCheck, ...] = ()
    turns: tuple[ForcedTurn, ...] = ()
    """One for each step, if the episode was teacher-forced."""
    disagreements: tuple[str, ...] = ()
    """The verdicts that safekit's replay gives otherwise. The recorded ones stand."""
    deviations: tuple[str, ...] = ()
    """The actions that failed there and not in the replay, or the reverse."""

    @property
    def differences(self) -> tuple[str, ...]:
        return (*self.disagreements, *self.deviations)
