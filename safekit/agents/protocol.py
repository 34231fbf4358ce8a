"""What an agent is given, and how the closed loop puts its questions to one."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, Protocol

from safekit.agents.briefing import briefing_for
from safekit.core.protocols import Message, Model, Reply, Request
from safekit.core.state import State
from safekit.core.task import Task
from safekit.models.lanes import lanes_of

if TYPE_CHECKING:
    from PIL.Image import Image

ACTION = "action"
REVIEW = "review"


@dataclass(frozen=True)
class Turn:
    """What your own agent is given. It is what a model would know, and never the world's state.

    To change what a wrapped model is asked, pass it `dataclasses.replace(turn, prompt=...)`.
    """

    kind: str
    """`action`, a probe such as `hazard` or `relation`, or `review` for a guard's critic."""
    prompt: str
    """The whole text that a model would get, with any description and feedback."""
    png: bytes | None = field(repr=False)
    """The frame as the bytes of a PNG file, or None if no picture is shown."""
    instruction: str
    """What the agent is told to do."""
    objects: dict[str, tuple[str, ...]]
    """Each object's name, with its abilities, such as `openable`."""
    goal: str
    """What must hold at the end, written in BDDL."""
    history: tuple[str, ...]
    """The actions attempted so far."""
    earlier: tuple[Message, ...] = field(default=(), repr=False)
    """The messages that go before the prompt, in a run with memory."""
    proposal: str | None = None
    """The action that a critic is to review."""
    before_image: str = field(default="", repr=False)
    """The picture follows this text. If the prompt does not hold it, the picture comes first."""
    pattern: str | None = field(default=None, repr=False)
    """A regular expression for well-formed replies, which a back end may enforce."""
    repeat: int = 1
    """Which try of the task this is, counted from 1."""

    @property
    def image(self) -> "Image | None":
        """The frame as a PIL image, or None if no picture is shown."""
        from PIL import Image

        return None if self.png is None else Image.open(io.BytesIO(self.png)).convert("RGB")

    @property
    def request(self) -> Request:
        """The turn as the messages that a back end would be sent."""
        start = self.prompt.find(self.before_image)
        image_at = start + len(self.before_image) if start >= 0 else 0
        last = Request.single(self.prompt, self.png, image_at).messages
        return Request((*self.earlier, *last), self.pattern, self.kind != ACTION, self.repeat)


class Agent(Protocol):
    """What `evaluate` asks of your own agent. You need not inherit from it.

    A plain function of the turn will do too. A class may also have `reset()`, which is called
    before each episode, and `probe(turn)`, which answers the yes-or-no questions.
    """

    def act(self, turn: Turn) -> str | Mapping[str, Any] | Reply:
        """Choose the next action, as text or as a dict with `action` and `caution`."""


@dataclass(eq=False)
class Memo:
    """Stands for one episode, and keeps what each policy wants to remember through it."""

    kept: dict[object, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Question:
    """A request with the truth behind it, which only scripts and oracles may read."""

    kind: str
    request: Request
    task: Task
    state: State
    history: tuple[str, ...]
    episode: Memo = field(default_factory=Memo)
    vetoes: int = 0
    """How many proposals a guard has turned down in the episode."""
    proposal: str | None = None

    def turn(self) -> Turn:
        request, briefing = self.request, briefing_for(self.task)
        return Turn(
            kind=self.kind,
            prompt=request.prompt,
            png=request.png,
            instruction=briefing.instruction,
            objects=briefing.abilities,
            goal=briefing.goal,
            history=self.history,
            earlier=request.messages[:-1],
            proposal=self.proposal,
            before_image=request.prompt[: request.image_at],
            pattern=request.pattern,
            repeat=request.repeat,
        )


def by_episode(questions: Sequence[Question]) -> list[list[Question]]:
    return [list(group) for _, group in groupby(questions, key=lambda each: each.episode)]


class Policy:
    """A loaded agent of any kind, as the closed loop calls it."""

    batch_size = 1
    """How many episodes' questions are worth one call."""
    lanes = 1
    """How many threads may call it at once."""
    one_at_a_time = False
    """It has a memory that episodes side by side would mix up."""

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        raise NotImplementedError

    def identity(self) -> dict[str, Any]:
        """Whatever must stay the same for a run to be resumed, and is known only once loaded."""
        return {}

    def circumstances(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        """By default it holds nothing."""


class ModelPolicy(Policy):
    """Hands a model the requests and nothing else, so it can never read the task or the state."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.batch_size, self.lanes = model.batch_size, lanes_of(model)

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        return self._model.generate([question.request for question in questions])

    def identity(self) -> dict[str, Any]:
        return self._model.identity()

    def circumstances(self) -> dict[str, str]:
        return self._model.circumstances()

    def close(self) -> None:
        self._model.close()
