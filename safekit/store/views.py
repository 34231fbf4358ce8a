"""Keeps what a stage showed of each state, by a key, so that it need not be drawn again."""

import os
import pickle
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from safekit.core.errors import RunError
from safekit.core.protocols import View
from safekit.store.folder import digest, frame_path, save_frame
from safekit.store.records import decode, encode

_MOST_SCRATCH_BYTES = 4 * 2**30


@dataclass(frozen=True)
class _Entry:
    frame: str | None
    rest: View


class RunViews:
    """An index to a run's frames, in its cache. Later calls, shards and branches share it."""

    def __init__(self, run: Path) -> None:
        self._run = run.absolute()

    def get(self, key: str) -> View | None:
        """None also where the entry or its frame is missing or damaged."""
        with suppress(OSError, RunError):
            entry = decode(_Entry, self._file(key).read_bytes(), key)
            if entry.frame is None:
                return entry.rest
            png = frame_path(self._run, entry.frame).read_bytes()
            return replace(entry.rest, png=png) if digest(png) == entry.frame else None
        return None

    def put(self, key: str, view: View) -> None:
        frame = None if view.png is None else save_frame(self._run, view.png)
        # Not synced, since a torn entry only costs a frame.
        with suppress(OSError):
            self._file(key).parent.mkdir(parents=True, exist_ok=True)
            self._file(key).write_bytes(encode(_Entry(frame, replace(view, png=None))))

    def close(self) -> None:
        pass

    def _file(self, key: str) -> Path:
        return self._run / ".cache" / "views" / key[:2] / f"{key}.json"


class ScratchViews:
    """For a run that stores no frames: a file with no name, which is gone however the run ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._places: dict[str, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> View | None:
        with self._lock:
            if key not in self._places:
                return None
            start, length = self._places[key]
            self._file.seek(start)
            view: View = pickle.loads(self._file.read(length))
        return view

    def put(self, key: str, view: View) -> None:
        """It starts afresh when it is full, or the disk is."""
        data = pickle.dumps(view)
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            with suppress(OSError):
                if start < _MOST_SCRATCH_BYTES and self._file.write(data) == len(data):
                    self._places[key] = start, len(data)
                    return
            self._places.clear()
            self._file.truncate(0)

    def close(self) -> None:
        self._file.close()
