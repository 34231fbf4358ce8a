"""Finds what a judge has still to answer, and stores each answer as it comes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, Protocol

from safekit.store.disk import now
from safekit.store.judgments import Judgment, JudgmentLog, Key


class Examiner(Protocol):
    def examine(self, questions: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each question with the fields of its judgment, in any order. It may leave some out."""

    def identity(self) -> dict[str, str]: ...

    def close(self) -> None: ...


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
