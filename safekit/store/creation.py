"""Makes a new run folder, empty or finished, so that it appears whole or not at all."""

import gzip
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from safekit.core.episode import Episode
from safekit.core.errors import RunError
from safekit.core.task import Task
from safekit.store.disk import explained, now, sync_folder, write_whole
from safekit.store.folder import HEADER, TASKS, RunFolder, TaskPlace, checksum, is_run
from safekit.store.recorder import summary_of
from safekit.store.records import Header, Writer, decode, encode, with_changes_only


def require_vacant(path: Path) -> None:
    with explained(f"use {path}"):
        if path.exists() and not path.is_dir():
            raise RunError(f"{path} is a file; a run needs a folder")
        if path.is_dir() and not all(map(_is_left_over, path.iterdir())) and not is_run(path):
            raise RunError(f"{path} holds other files and no run; choose a new or empty folder")


def create_run(path: Path, header: Header, tasks: Iterable[Task]) -> RunFolder:
    """If another process gets there first, its run is returned; the caller must compare them."""
    require_vacant(path)
    target = path.resolve()
    lines = b"".join(map(encode, tasks))
    files = {TASKS: lines, HEADER: encode(_sealed(header, lines), indent=2)}
    # A rename would pull the working directory from under the user's shell.
    if target != Path.cwd():
        _create_by_rename(target, files)
    if not is_run(target):
        for name, data in files.items():
            write_whole(target / name, data)
    return RunFolder(path)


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
    write_whole(folder / HEADER, encode(_sealed(header, bytes(tasks)), indent=2))


def _sealed(header: Header, tasks: bytes) -> Header:
    count = tasks.count(b"\n")
    return replace(header, tasks=count, tasks_length=len(tasks), tasks_checksum=checksum(tasks))


def _create_by_rename(target: Path, files: dict[str, bytes]) -> None:
    """Atomic where it works. It cannot replace a mount point, or any folder on Windows."""
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    with suppress(OSError, RunError):
        for name, data in files.items():
            write_whole(temporary / name, data)
        temporary.rename(target)
        sync_folder(target.parent)
    shutil.rmtree(temporary, ignore_errors=True)


def _is_left_over(entry: Path) -> bool:
    """From a start that a full disk or a crash cut short, before the header was written."""
    if entry.name not in (TASKS, f"{TASKS}.gz"):
        return entry.match(f".{TASKS}.*.tmp") or entry.match(f".{HEADER}.*.tmp")
    opener = gzip.open if entry.suffix == ".gz" else open
    with suppress(OSError, EOFError, RunError), opener(entry, "rb") as stream:
        return bool(decode(Task, stream.readline(), TASKS))
    return False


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
