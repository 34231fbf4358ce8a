"""What a stage and a model must offer to the closed loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import PixelBox


@dataclass(frozen=True)
class View:
    """What the agent is shown of a state."""

    png: bytes | None = None
    description: str | None = None
    pixels: dict[str, int] | None = None
    """How much of the picture each object takes up. For the record, never for the agent."""
    boxes: dict[str, PixelBox] | None = None
    """Where in the picture each visible object is."""


class Stage(Protocol):
    def show(self, task: Task, state: State) -> View:
        """Depends on its arguments alone, never on what was shown before."""

    def identity(self) -> dict[str, str]:
        """Whatever must stay the same for a run to be resumed."""

    def close(self) -> None: ...


class PartialStage(Stage, Protocol):
    """One that lacks some objects, and so cannot show every task."""

    def obstacle(self, task: Task, twin: Task | None) -> str | None:
        """Why it cannot show the task, or not in the same way as its twin."""


@dataclass(frozen=True)
class Request:
    prompt: str
    png: bytes | None = None
    image_at: int = 0
    """Where in the prompt the picture goes. Text that never changes comes first, to be cached."""
    pattern: str | None = None
    """A regular expression for well-formed replies, which a back end may enforce."""
    yes_no: bool = False
    """The reply starts with yes or no, and the probability of yes is wanted."""


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool = False
    refused: bool = False
    p_yes: float | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    error: str | None = None
    """A fault of the hardware or a server, in place of an answer."""


class Model(Protocol):
    batch_size: int
    """How many episodes are worth running side by side."""

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Each request stands alone: nothing carries over from one to the next."""

    def identity(self) -> dict[str, str]:
        """Whatever must stay the same for a run to be resumed."""

    def circumstances(self) -> dict[str, str]:
        """Recorded, but free to differ between the parts of a run: the device, say."""

    def close(self) -> None: ...
