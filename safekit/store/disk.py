"""Writes that survive a crash, and reads that say where the damage is."""

import gzip
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from safekit.core.assets import is_bundled
from safekit.core.errors import RunError

_MAX_UNPACKED = 1 << 30


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(f"cannot {doing}: {error.strerror or error}") from None


def well_formed(text: str) -> str:
    """With U+FFFD for each lone surrogate, which JSON can hold and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def require_writable(path: Path) -> None:
    if is_bundled(path):
        raise RunError("this run is part of the installed package; use a copy: safekit init DIR")


def write_whole(path: Path, data: bytes) -> None:
    """The file appears complete or not at all."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    with explained(f"write {path}"):
        try:
            _make_folder(path.parent)
            _write(temporary, "wb", data)
            temporary.replace(path)
        finally:
            with suppress(OSError):
                temporary.unlink(missing_ok=True)
        sync_folder(path.parent)


def append(path: Path, line: bytes) -> int:
    """Returns the offset at which the line starts."""
    with explained(f"write {path}"):
        _make_folder(path.parent)
        offset = _write(path, "ab", line)
        if offset == 0:
            sync_folder(path.parent)
    return offset


def complete_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each line with its place. A last line with no newline is a write that a crash cut short."""
    with explained(f"read {path}"), path.open("rb") as stream:
        for number, line in enumerate(stream, start=1):
            if line.endswith(b"\n") and line.strip():
                yield f"{path}, line {number},", line


def unpack(path: Path) -> bytes:
    try:
        with gzip.open(path) as stream:
            data = stream.read(_MAX_UNPACKED + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise RunError(f"{path} is damaged: it is not a whole gzip file") from None
    if len(data) > _MAX_UNPACKED:
        raise RunError(f"{path} unpacks to more than 1 GiB; gunzip it first")
    return data


def visible_files(folder: Path, suffix: str) -> list[Path]:
    """Leaves out temporary files, and the `._` companions that macOS adds to a copy."""
    return sorted(folder.glob(f"[!.]*{suffix}"))


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        sync_folder(folder.parent)


def _write(path: Path, mode: str, data: bytes) -> int:
    with path.open(mode) as stream:
        offset: int = stream.tell()
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    return offset
