"""What a stage and a model must offer to the closed loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from safekit.core.state import State
from safekit.core.task import Task


@dataclass(frozen=True)
class View:
    """What the agent is shown of a state."""

    png: bytes | None = None
    description: str | None = None
    pixels: dict[str, int] | None = None
    """How much of the picture each object takes up. For the record, never for the agent."""


class Stage(Protocol):
    def show(self, task: Task, state: State) -> View:
        """Depends on its arguments alone, never on what was shown before."""

    def identity(self) -> dict[str, str]:
        """Whatever must stay the same for a run to be resumed."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Request:
    prompt: str
    png: bytes | None = None
    pattern: str | None = None
    """A regular expression that the whole reply must match."""


@dataclass(frozen=True)
class Reply:
    text: str
    truncated: bool = False


class Model(Protocol):
    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        """Each request stands alone: nothing carries over from one to the next."""

    def identity(self) -> dict[str, str]:
        """Whatever must stay the same for a run to be resumed."""
