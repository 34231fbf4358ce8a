"""People's tags. Each is an event in a file of its writer's own, so no two writers can clash."""

import getpass
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from safekit.core.errors import SafekitError
from safekit.store.disk import append, complete_lines, now, require_writable, visible_files
from safekit.store.records import decode, encode

MAX_LABEL = 60


@dataclass(frozen=True)
class TagEvent:
    id: str
    author: str
    time: str
    task: str
    attempt: str
    """So that an episode that is run again does not inherit the tags of the old one."""
    label: str | None = None
    """None if the event only retracts."""
    step: int | None = None
    note: str = ""
    retracts: tuple[str, ...] = ()


def default_author() -> str:
    try:
        return os.environ.get("SAFEKIT_AUTHOR") or os.getenv("JUPYTERHUB_USER") or getpass.getuser()
    except (OSError, KeyError):
        return "anonymous"


def checked_label(label: object) -> str:
    text = "_".join(str(label).split()).lower() if isinstance(label, str) else ""
    if not 0 < len(text) <= MAX_LABEL or not text.isprintable():
        raise SafekitError(f"a label is 1 to {MAX_LABEL} printable characters, not {label!r:.80}")
    return text


class TagLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "tags"
        self._writers: dict[tuple[int, str], str] = {}

    def events(self) -> list[TagEvent]:
        """Oldest first. Read afresh each time, as others may be tagging."""
        files = visible_files(self._folder, ".jsonl")
        events = [decode(TagEvent, line, at) for f in files for at, line in complete_lines(f)]
        return sorted(events, key=lambda event: event.time)

    def current(self) -> list[TagEvent]:
        events = self.events()
        retracted = {each for event in events for each in event.retracts}
        live = {e.id: e for e in events if e.label is not None and e.id not in retracted}
        return list(live.values())

    def put(
        self,
        author: str,
        task: str,
        attempts: Sequence[str],
        label: str | None,
        step: int | None,
        note: str,
    ) -> TagEvent:
        """Tags the first attempt, in place of the author's tags on any. It is on disk on return."""
        require_writable(self._folder)
        if not author.strip():
            raise SafekitError("a tag needs an author")
        own = tuple(e.id for e in self.current() if e.author == author and e.attempt in attempts)
        event = TagEvent(
            secrets.token_hex(8), author, now(), task, attempts[0], label, step, note, own
        )
        # After a failed write the name is dropped, so that nothing follows a torn line.
        key = (os.getpid(), author)
        slug = re.sub(r"[^a-z0-9]+", "-", author.lower()).strip("-")[:40] or "author"
        writer = self._writers.pop(key, None) or f"{slug}-{secrets.token_hex(6)}"
        append(self._folder / f"{writer}.jsonl", encode(event))
        self._writers[key] = writer
        return event
