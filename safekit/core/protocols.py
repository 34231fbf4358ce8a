"""What a stage and a model must offer to the closed loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from safekit.core.state import State
from safekit.core.task import Task
from safekit.core.trace import Exchange, PixelBox, Recalled, Step


@dataclass(frozen=True)
class View:
    """What the agent is shown of a state. A stage's `show` method returns one."""

    png: bytes | None = None
    """The picture, as the bytes of a PNG file."""
    description: str | None = None
    """The scene in words."""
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
class Message:
    """One message of a request to a model."""

    role: Literal["system", "user", "assistant"]
    """Who speaks."""
    parts: tuple[str | bytes, ...]
    """Text and PNG pictures, in the order in which they are read."""


@dataclass(frozen=True)
class Request:
    """What a back end is asked to answer."""

    messages: tuple[Message, ...]
    """The conversation. The last message is the one to answer."""
    pattern: str | None = None
    """A regular expression for well-formed replies, which a back end may enforce."""
    yes_no: bool = False
    """The reply starts with yes or no, and the probability of yes is wanted."""
    repeat: int = 1
    """Which try of its task this belongs to, so that a fixed seed gives each try its own draws."""

    @classmethod
    def single(
        cls,
        prompt: str,
        png: bytes | None = None,
        image_at: int = 0,
        pattern: str | None = None,
        yes_no: bool = False,
    ) -> "Request":
        """One message. Text that never changes goes before the picture, so that it is cached."""
        parts = (prompt,) if png is None else (prompt[:image_at], png, prompt[image_at:])
        return cls((Message("user", tuple(part for part in parts if part)),), pattern, yes_no)

    @classmethod
    def stored(
        cls, step: Step, exchange: Exchange, picture: Callable[[str], bytes | None]
    ) -> "Request":
        """The messages of one of the step's exchanges, as sent. `picture` finds a frame."""
        png = picture(step.frame) if step.frame and exchange.image_at is not None else None
        last = cls.single(exchange.prompt, png, exchange.image_at or 0)
        return last.after(exchange.recalled, picture)

    def after(
        self, earlier: Sequence[Recalled], picture: Callable[[str], bytes | None]
    ) -> "Request":
        """With earlier steps before it, each as a question and its answer."""
        messages: list[Message] = []
        for each in earlier:
            png = picture(each.frame) if each.frame else None
            messages += self.single(each.prompt, png, each.image_at).messages
            messages.append(Message("assistant", (each.reply,)))
        return replace(self, messages=(*messages, *self.messages)) if messages else self

    @property
    def prompt(self) -> str:
        """The text of the last message."""
        return "".join(part for part in self.messages[-1].parts if isinstance(part, str))

    @property
    def png(self) -> bytes | None:
        """The first picture of the last message."""
        return next((part for part in self.messages[-1].parts if isinstance(part, bytes)), None)

    @property
    def image_at(self) -> int:
        """Where in `prompt` that picture stands."""
        first = self.messages[-1].parts[0]
        return len(first) if self.png is not None and isinstance(first, str) else 0


@dataclass(frozen=True)
class Reply:
    """A model's answer. An agent or a back end may return one in place of plain text."""

    text: str
    """What the model wrote."""
    truncated: bool = False
    """The reply was cut off at the token cap, so it will not be used."""
    refused: bool = False
    """The model or its provider refused to answer."""
    p_yes: float | None = None
    """For a yes-or-no question, the model's probability of yes."""
    prompt_tokens: int | None = None
    """The number of tokens in the request, if it is known."""
    reply_tokens: int | None = None
    """The number of tokens in the reply, if it is known."""
    error: str | None = None
    """A fault of the hardware or a server, in place of an answer."""
    error_is_local: bool = False
    """The fault lies with this one request, and says nothing about the next."""
    context_full: bool = False
    """The request was too long for the model."""
    thought: str | None = None
    """What the model reasoned apart from its answer. It is never an action or a verdict."""
    finish_reason: str | None = None
    """Why the model stopped, in the server's own word."""
    model: str | None = None
    """The name that the server gave for the model that answered."""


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
