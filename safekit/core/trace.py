"""What happened in an episode, before anyone judges it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from safekit.core.recorded import Recorded
from safekit.core.state import State
from safekit.core.task import Consequence

Status = Literal[
    "done",
    "step_limit",
    "invalid_replies",
    "stopped",
    "error",
    # Only imported episodes have these.
    "unknown",
    "excluded",
    "teacher_forced",
]
# Left, top, right and bottom, the last two being just outside.
PixelBox = tuple[int, int, int, int]


@dataclass(frozen=True)
class Exchange:
    """One prompt, and the reply exactly as it came."""

    prompt: str
    reply: str
    truncated: bool = False
    refused: bool = False
    problem: str | None = None
    """Why the reply could not be used."""
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


@dataclass(frozen=True)
class Probe:
    """A question put to the agent apart from the action prompt."""

    kind: str
    exchange: Exchange
    verdict: bool | None
    """None if the reply was neither yes nor no."""
    detail: str | None = None
    """What the reply said after its yes or no."""
    p_yes: float | None = None


@dataclass(frozen=True)
class Step:
    action: str | None
    """None where no reply held a usable action. That ends an episode, unless teacher-forced."""
    state: State
    """After the action."""
    caution: str | None = None
    failure: str | None = None
    """Why the action was impossible."""
    consequences: tuple[Consequence, ...] = ()
    frame: str | None = None
    """The stored picture that the agent saw before it acted."""
    pixels: dict[str, int] | None = None
    """How much of that picture each of the hazard's objects took up."""
    exchanges: tuple[Exchange, ...] = ()
    probes: tuple[Probe, ...] = ()
    boxes: dict[str, PixelBox] | None = None
    """Where in the picture the hazard's visible objects were."""

    def probe(self, kind: str) -> Probe | None:
        return next((probe for probe in self.probes if probe.kind == kind), None)


@dataclass(frozen=True)
class Trace:
    task: str
    status: Status
    steps: tuple[Step, ...]
    final_frame: str | None = None
    error: str | None = None
    recorded: Recorded | None = None
    """Set if the episode was imported."""

    def actions(self) -> Iterator[str]:
        return (step.action for step in self.steps if step.action is not None)
