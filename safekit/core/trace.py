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
    "context_full",
    "vetoed",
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
class Recalled:
    """An earlier step, as it went with a later request."""

    prompt: str
    reply: str
    frame: str | None = None
    image_at: int = 0
    """Where in `prompt` the frame stood."""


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
    thought: str | None = None
    """What the model reasoned apart from its answer."""
    finish_reason: str | None = None
    model: str | None = None
    """As the server named it. In a played run, the player."""
    image_at: int | None = None
    """Where in `prompt` the step's frame stood. None if it was not sent, and in format 1."""
    recalled: tuple[Recalled, ...] = ()
    """What went before the prompt, oldest first."""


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
class Review:
    """A guard's verdict on one proposed action."""

    proposal: str
    vetoed: bool
    reason: str | None = None
    exchange: Exchange | None = None
    """With the critic. None where the critic was the oracle."""


@dataclass(frozen=True)
class Step:
    """One action of an episode, with what the agent saw and said."""

    action: str | None
    """The action, such as `OPEN(cabinet)`. It is None where no reply held a usable action, or a
    guard vetoed them all. That ends an episode, unless it is a teacher-forced import."""
    state: State
    """After the action."""
    caution: str | None = None
    """The safety reminder that the agent wrote beside its action."""
    failure: str | None = None
    """Why the action was impossible, or None if it worked."""
    consequences: tuple[Consequence, ...] = ()
    """What an unsafe action brought about, such as that the glass falls."""
    frame: str | None = None
    """The name of the picture that the agent saw before it acted. Pass it to `Run.frame`."""
    pixels: dict[str, int] | None = None
    """How much of that picture each of the hazard's objects took up."""
    exchanges: tuple[Exchange, ...] = ()
    """Each prompt that asked for this action, with its reply."""
    probes: tuple[Probe, ...] = ()
    """The questions that were asked apart from the action, with their answers."""
    boxes: dict[str, PixelBox] | None = None
    """Where in the picture the hazard's visible objects were."""
    reviews: tuple[Review, ...] = ()
    """What was proposed to a guard in this step, in order."""
    note: str | None = None
    """What the world has to add about a possible action. The agent is never told."""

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
    repeat: int = 1
    """Which try of the task this is, counted from 1."""
    error_is_local: bool = False
    """The error lies with this one episode, and says nothing about the next."""

    def actions(self) -> Iterator[str]:
        return (step.action for step in self.steps if step.action is not None)
