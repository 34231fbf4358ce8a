"""Writes finished runs in one go, so that they appear whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from safekit.core.episode import Episode
from safekit.core.errors import RunError
from safekit.store.creation import sealed
from safekit.store.disk import explained, now, sync_folder, write_whole
from safekit.store.folder import HEADER, TASKS, TaskPlace, checksum
from safekit.store.recorder import summary_of
from safekit.store.records import Header, Writer, encode, with_changes_only


def require_unused(path: Path) -> None:
    with explained(f"use {path}"):
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise RunError(f"{path} exists already; choose a new or empty folder")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden folder to fill. Its contents move to `path` only if the block succeeds."""
    require_unused(path)
    target = path.resolve()
    nearest = next(each for each in (target, *target.parents) if each.exists())
    stage = nearest / f".safekit-{secrets.token_hex(4)}.tmp"
    with explained(f"write {path}"):
        stage.mkdir()
    try:
        yield stage
        with explained(f"write {path}"):
            _move_in(stage, target)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_run(folder: Path, header: Header, episodes: Sequence[Episode]) -> None:
    """A Recorder syncs twice for each episode, which a large table could not wait for."""
    writer = secrets.token_hex(6)
    tasks, traces, summaries = bytearray(), bytearray(), bytearray()
    places: dict[str, TaskPlace] = {}
    for number, episode in enumerate(episodes, start=1):
        if episode.task.id not in places:
            line = encode(episode.task)
            places[episode.task.id] = TaskPlace(len(tasks), checksum(line))
            tasks += line
        line = encode(with_changes_only(episode.task, episode.trace))
        summary = summary_of(
            episode, f"{writer}-{number}", line, len(traces), places[episode.task.id]
        )
        traces += line
        summaries += encode(summary)
    order = Writer(now(), list(places))
    write_whole(folder / TASKS, bytes(tasks))
    write_whole(folder / "writers" / f"{writer}.json", encode(order))
    write_whole(folder / "traces" / f"{writer}.jsonl", bytes(traces))
    write_whole(folder / "episodes" / f"{writer}.jsonl", bytes(summaries))
    write_whole(folder / HEADER, encode(sealed(header, bytes(tasks)), indent=2))


def _move_in(stage: Path, target: Path) -> None:
    if stage.parent != target:
        target.parent.mkdir(parents=True, exist_ok=True)
        stage.rename(target)
    else:
        # A folder that exists may be a mount point or a shell's directory, so it is kept.
        if any(each != stage for each in target.iterdir()):
            raise RunError(f"{target} was filled meanwhile; choose a new or empty folder")
        for entry in sorted(stage.iterdir(), key=lambda each: each.name == HEADER):
            entry.rename(target / entry.name)
    sync_folder(target.parent)
