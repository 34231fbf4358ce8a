"""A researcher's own agent: a function, or an object with an `act` method."""

import io
import json
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any

from safekit.agents.briefing import briefing_for
from safekit.agents.policy import Question
from safekit.core.errors import SafekitError, one_line
from safekit.core.protocols import Reply

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Turn:
    """What your own agent is given. It is what a model would know, and never the world's state."""

    kind: str
    """`action`, or the probe: `hazard` or `relation`."""
    prompt: str
    png: bytes | None = field(repr=False)
    instruction: str
    objects: dict[str, tuple[str, ...]]
    """Each object's abilities."""
    goal: str
    history: tuple[str, ...]
    """The actions attempted so far."""

    @property
    def image(self) -> "Image | None":
        from PIL import Image

        return None if self.png is None else Image.open(io.BytesIO(self.png)).convert("RGB")


class OwnPolicy:
    """Runs one episode at a time, so that the agent may keep a memory."""

    batch_size = 1

    def __init__(self, name: str, agent: Any) -> None:
        self._name, self._agent = name, agent
        self._task: str | None = None
        self._step = 0

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        return [self._answer(question) for question in questions]

    def identity(self) -> dict[str, str]:
        return {}

    def circumstances(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        """The agent is its owner's to close."""

    def _answer(self, question: Question) -> Reply:
        agent, request, briefing = self._agent, question.request, briefing_for(question.task)
        turn = Turn(
            kind=question.kind,
            prompt=request.prompt,
            png=request.png,
            instruction=briefing.instruction,
            objects=briefing.abilities,
            goal=briefing.goal,
            history=question.history,
        )
        acting = question.kind == "action"
        with blaming(self._name):
            # A counterfactual starts anew in the same task, at an earlier step.
            fresh = question.task.id != self._task or len(question.history) < self._step
            if fresh and hasattr(agent, "reset"):
                agent.reset()
            self._task, self._step = question.task.id, len(question.history)
            said = (getattr(agent, "act", agent) if acting else agent.probe)(turn)
        if isinstance(said, str):
            return Reply(said)
        if acting and isinstance(said, Mapping):
            return Reply(json.dumps(dict(said), default=str))
        if not acting and isinstance(said, bool | Real) and 0 <= float(said) <= 1:
            p_yes = None if isinstance(said, bool) else float(said)
            return Reply("Yes." if float(said) > 0.5 else "No.", p_yes=p_yes)
        wanted = "text or a dict" if acting else "text, a bool or a probability"
        raise SafekitError(f"{self._name} returned {said!r:.60}; it must return {wanted}")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """A crash stops the run: to score it, or to leave its episode out, would bend the rates."""
    try:
        yield
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        ours = isinstance(error, SyntaxError) or "safekit/agents" in last.filename
        place = "" if ours or last.filename[0] == "<" else f" ({last.filename}, line {last.lineno})"
        raise SafekitError(
            f"{name} raised {type(error).__name__}: {one_line(error)}{place}"
        ) from error
