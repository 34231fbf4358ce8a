"""A built-in model or script as an agent that users can call and wrap."""

import threading
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from safekit.agents.protocol import ModelPolicy, Policy, Question, Turn
from safekit.agents.scripted import SCRIPTED, ScriptedPolicy
from safekit.core.errors import InfrastructureError, SafekitError
from safekit.core.protocols import Model, Reply, Request
from safekit.models.registry import ModelSpec
from safekit.models.thoughts import split_thought

OWN = "python:"


class Answer(str):
    """What a model said, without its thoughts. It is empty if the reply was cut off."""

    reply: Reply
    """The reply as it came, with its token counts."""

    @classmethod
    def of(cls, reply: Reply) -> Self:
        answer = cls("" if reply.truncated else split_thought(reply.text)[1])
        answer.reply = reply
        return answer


class NoAnswerError(InfrastructureError):
    """Carries a server's fault, or a full context, out through the code that wraps a model."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.error or "the request is too long for the model")
        self.reply = reply


@dataclass
class Call:
    """One question to a user's agent, and what the models that it wraps replied meanwhile."""

    question: Question
    seed: int
    replies: list[Reply] = field(default_factory=list)
    stop: SafekitError | None = None
    """Set if a model ended the run, so that the user's code is not blamed."""


CURRENT_CALL: ContextVar[Call | None] = ContextVar("call", default=None)


class LoadedAgent:
    """Get one from `load_agent`. It loads its model when first used, and keeps it until closed."""

    def __init__(self, spec: str, options: Mapping[str, Any]) -> None:
        self.name, self.options = spec, dict(options)
        self.scripted = spec.startswith(SCRIPTED)
        if self.scripted:
            if options:
                raise SafekitError(f"{spec} takes no options, but got {', '.join(options)}")
            ScriptedPolicy(spec, 0)
        else:
            self._spec = ModelSpec(spec, options, f"{SCRIPTED}safe, {OWN}FILE.py:NAME, ")
        self._model: Model | None = None
        self._loading = threading.Lock()

    def act(self, turn: Turn | str) -> Answer:
        """Asks the model, with its retries. Plain text is asked as it is, with no picture."""
        if not isinstance(turn, Turn | str):
            raise SafekitError(f"{self.name} takes a Turn or text, not a {type(turn).__name__}")
        call = CURRENT_CALL.get()
        try:
            reply = self._reply(Request.single(turn) if isinstance(turn, str) else turn.request)
        except SafekitError as error:
            if call:
                call.stop = error
            raise
        if call:
            call.replies.append(reply)
        if reply.error is not None or reply.context_full:
            raise NoAnswerError(reply)
        return Answer.of(reply)

    probe = __call__ = act

    def close(self) -> None:
        """Frees the model. Another call loads it again."""
        model, self._model = self._model, None
        if model is not None:
            model.close()

    @property
    def bound(self) -> tuple[str, ...]:
        return () if self.scripted else self._spec.bound

    def settings(self) -> dict[str, Any]:
        bound = {"scripted": True} if self.scripted else self._spec.settings()
        return {"model": self.name, **bound}

    def policy(self, seed: int, *, needs_vision: bool, borrowed: bool = True) -> Policy:
        if self.scripted:
            return ScriptedPolicy(self.name, seed)
        if borrowed:
            return _Borrowed(self, self._loaded(needs_vision))
        return ModelPolicy(self._spec.open(needs_vision=needs_vision))

    def __deepcopy__(self, memo: object) -> Self:
        # Copies of a wrapper share the one model.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedAgent, (self.name, self.options)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def _reply(self, request: Request) -> Reply:
        if not self.scripted:
            return self._generate(self._loaded(request.png is not None), [request])[0]
        if (call := CURRENT_CALL.get()) is None:
            raise SafekitError(f"{self.name} reads the task, so it acts only within evaluate")
        return ScriptedPolicy(self.name, call.seed).answer([call.question])[0]

    def _generate(self, model: Model, requests: Sequence[Request]) -> list[Reply]:
        try:
            return model.generate(requests)
        except SafekitError:
            # A model that has stopped a run stays stopped, so the next run needs a new one.
            self._model = None
            raise

    def _loaded(self, needs_vision: bool) -> Model:
        with self._loading:
            if self._model is None:
                self._model = self._spec.open(needs_vision=needs_vision)
            return self._model


class _Borrowed(ModelPolicy):
    def __init__(self, owner: LoadedAgent, model: Model) -> None:
        super().__init__(model)
        self._owner = owner

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        return self._owner._generate(self._model, [question.request for question in questions])

    def close(self) -> None:
        """The model is its owner's to close."""
