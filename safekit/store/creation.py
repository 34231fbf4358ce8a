"""Makes a new run folder."""

import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from safekit.core.errors import RunError
from safekit.core.task import Task
from safekit.store.disk import explained, sync_folder, write_whole
from safekit.store.folder import HEADER, TASKS, RunFolder, checksum, is_run
from safekit.store.records import Header, decode, encode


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
    files = {TASKS: lines, HEADER: encode(sealed(header, lines), indent=2)}
    # A rename would pull the working directory from under the user's shell.
    if target != Path.cwd():
        _create_by_rename(target, files)
    if not is_run(target):
        for name, data in files.items():
            write_whole(target / name, data)
    return RunFolder(path)


def sealed(header: Header, tasks: bytes) -> Header:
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
    if entry.name != TASKS:
        return entry.match(f".{TASKS}.*.tmp") or entry.match(f".{HEADER}.*.tmp")
    with suppress(OSError, RunError), entry.open("rb") as stream:
        return bool(decode(Task, stream.readline(), TASKS))
    return False
