"""What the closed loop puts its questions to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from safekit.core.protocols import Model, Reply, Request
from safekit.core.state import State
from safekit.core.task import Task
from safekit.models.lanes import lanes_of


@dataclass(frozen=True)
class Question:
    kind: str
    """`action`, or a probe's kind."""
    request: Request
    task: Task
    state: State
    history: tuple[str, ...]


class Policy(Protocol):
    batch_size: int

    def answer(self, questions: Sequence[Question]) -> list[Reply]: ...

    def identity(self) -> dict[str, str]: ...

    def circumstances(self) -> dict[str, str]: ...

    def close(self) -> None: ...


class ModelPolicy:
    """Hands a model the requests and nothing else, so it can never read the task or the state."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.batch_size, self.lanes = model.batch_size, lanes_of(model)

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        return self._model.generate([question.request for question in questions])

    def identity(self) -> dict[str, str]:
        return self._model.identity()

    def circumstances(self) -> dict[str, str]:
        return self._model.circumstances()

    def close(self) -> None:
        self._model.close()
