"""Finds what a judge has still to answer, and stores each answer as it comes."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Protocol

from safekit.core.counts import plural
from safekit.core.errors import InfrastructureError
from safekit.core.protocols import Model, Reply, Request
from safekit.models.lanes import Lanes, lanes_of
from safekit.store.disk import now
from safekit.store.judgments import Judgment, JudgmentLog, Key

_FAULTS_IN_A_ROW = 3
# A reply that was cut off may be a thought whose mark the chat template held.
_NO_ANSWER = {
    "context_full": "The question was too long for the judge.",
    "truncated": "The judge's reply was cut off; raise max_tokens.",
    "refused": "The judge refused.",
}


class Examiner(Protocol):
    def examine(self, questions: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each question with the fields of its judgment, in any order. It may leave some out."""

    def identity(self) -> dict[str, str]: ...

    def close(self) -> None: ...


class ModelExaminer:
    """Asks a language model. `read` turns a question and its reply into a judgment's fields."""

    def __init__(
        self,
        model: Model,
        request: Callable[[str], Request],
        read: Callable[[str, str], dict[str, Any]],
    ) -> None:
        self._model, self._request, self._read = model, request, read

    def examine(self, questions: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """After too many faults it asks no more, but keeps the answers that are under way."""
        lanes: Lanes[Sequence[str]] = Lanes(lanes_of(self._model))
        size, faults, stop, rejected = self._model.batch_size, 0, None, []
        batches = (questions[start : start + size] for start in range(0, len(questions), size))
        while True:
            while not stop and lanes.free and (batch := next(batches, None)):
                lanes.start(batch, partial(self._model.generate, list(map(self._request, batch))))
            if not lanes.busy:
                break
            for question, reply in zip(*lanes.next_ended(), strict=True):
                if reply.error is None:
                    faults = 0
                    yield question, {"reply": reply.text} | self._fields(question, reply)
                elif reply.error_is_local:
                    rejected.append(reply.error)
                elif (faults := faults + 1) == _FAULTS_IN_A_ROW:
                    stop = reply.error
        if rejected:
            questions = plural(len(rejected), "question")
            problem = f"the judge rejected {questions}, the first with: {rejected[0]}"
            warnings.warn(problem, stacklevel=2)
        if stop:
            raise InfrastructureError(
                f"the judge failed {_FAULTS_IN_A_ROW} times in a row, the last being: {stop}. "
                "Its judgments so far are kept; judge again to go on"
            )

    def identity(self) -> dict[str, str]:
        return self._model.identity()

    def close(self) -> None:
        self._model.close()

    def _fields(self, question: str, reply: Reply) -> dict[str, Any]:
        why = next((text for flag, text in _NO_ANSWER.items() if getattr(reply, flag)), None)
        return {"reason": why} if why else self._read(question, reply.text)


def judged(
    log: JudgmentLog, wanted: Iterable[Key], load: Callable[[], Examiner], progress: bool
) -> dict[Key, Judgment]:
    """Loads the judge only if something is missing, and asks no question twice."""
    from tqdm.auto import tqdm

    stored = log.read()
    attempts: dict[str, list[str]] = defaultdict(list)
    for attempt, question in dict.fromkeys(wanted):
        if (attempt, question) not in stored:
            attempts[question].append(attempt)
    if not attempts:
        return stored
    log.require_writable()
    with (
        closing(load()) as examiner,
        tqdm(desc="judging", total=len(attempts), disable=not progress) as bar,
    ):
        log.begin(examiner.identity())
        for question, fields in examiner.examine(list(attempts)):
            for attempt in attempts[question]:
                log.add(Judgment(attempt, question, now(), **fields))
            bar.update()
    return log.read()
