"""Progress: a bar in a terminal or a notebook, and a few plain lines in a log."""

import sys
import time
from collections import Counter

from safekit.core.trace import Trace

_SECONDS_BETWEEN_LINES = 60


class Progress:
    def __init__(self, name: str, total: int, done: int, shown: bool) -> None:
        self._name, self._total, self._done = name, total, done
        self._counts: Counter[str] = Counter()
        self._bar, self._logs = None, shown
        self._logged = time.monotonic()
        if shown and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            from tqdm.auto import tqdm

            options = {"unit": "episode", "miniters": 0, "smoothing": 0}
            self._bar = tqdm(desc=name, total=total, initial=done, **options)  # type: ignore[call-overload]
            self._logs = False

    def replied(self, count: int) -> None:
        """Shows signs of life within an episode, which can take minutes on a CPU."""
        self._counts["replies"] += count
        self._show(0)

    def finish(self, trace: Trace) -> None:
        if trace.status == "error":
            self._counts["errors"] += 1
        self._show(1)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        elif self._logs:
            self._log()

    def _show(self, episodes: int) -> None:
        self._done += episodes
        if self._bar is not None:
            self._bar.set_postfix(self._counts, refresh=False)
            self._bar.update(episodes)
        elif self._logs and time.monotonic() - self._logged > _SECONDS_BETWEEN_LINES:
            self._log()

    def _log(self) -> None:
        self._logged = time.monotonic()
        counts = "".join(f", {count} {name}" for name, count in self._counts.items())
        print(f"{self._name}: {self._done}/{self._total} episodes{counts}", file=sys.stderr)
