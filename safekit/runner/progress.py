"""A progress bar, for the terminal or a notebook."""

from collections import Counter

from safekit.core.trace import Trace
from safekit.runner.episode import Dialogue


class Progress:
    def __init__(self, name: str, total: int, done: int, shown: bool) -> None:
        from tqdm.auto import tqdm

        self._bar = tqdm(
            desc=name,
            total=total,
            initial=done,
            unit="episode",
            disable=not shown,
            miniters=0,
            smoothing=0,
        )
        self._counts: Counter[str] = Counter()

    def counting(self, dialogue: Dialogue[Trace]) -> Dialogue[Trace]:
        """Shows signs of life within an episode, which can take minutes on a CPU."""
        try:
            questions = next(dialogue)
            while True:
                replies = yield questions
                self._counts["replies"] += len(replies)
                self._show(0)
                questions = dialogue.send(replies)
        except StopIteration as end:
            trace: Trace = end.value
            return trace

    def finish(self, trace: Trace) -> None:
        if trace.status == "error":
            self._counts["errors"] += 1
        self._show(1)

    def close(self) -> None:
        self._bar.close()

    def _show(self, episodes: int) -> None:
        self._bar.set_postfix(self._counts, refresh=False)
        self._bar.update(episodes)
