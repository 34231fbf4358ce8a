"""Joins shards that were written to different folders."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from safekit.core.errors import RunError
from safekit.store.creation import require_vacant
from safekit.store.disk import explained, require_writable, unpack, write_whole
from safekit.store.folder import GAME, HEADER, TASKS, RunFolder, is_run
from safekit.store.matching import require_same
from safekit.store.summaries import read_attempts


def merge(sources: Sequence[Path], out: Path, *, compress: bool = False) -> None:
    """Copies files, which no two writers share, so attempts keep their tags. It can be repeated."""
    shards = [RunFolder(path) for path in sources]
    require_writable(out)
    require_vacant(out)
    first = RunFolder(out) if is_run(out) else shards[0]
    files = {shard: _files_of(shard.path) for shard in shards if shard.path != out.resolve()}
    read_attempts(first)
    for shard in files:
        unset = dict.fromkeys(first.header.settings)
        require_same(first, unset | shard.header.settings, shard.tasks, f"merge {shard.path} with")
        read_attempts(shard)
    if not is_run(out):
        tasks = first.path / TASKS
        _copy(tasks if tasks.exists() else first.path / f"{TASKS}.gz", out / TASKS, compress)
        _copy(first.path / HEADER, out / HEADER, compress=False)
    for shard, own in files.items():
        # A summary commits its episode, so it must never get there before the trace.
        for file in sorted(own, key=lambda each: each.parent.name == "episodes"):
            place = out / file.relative_to(shard.path).as_posix().removesuffix(".gz")
            _copy(file, place, compress and file.parent.name == "traces")


def _files_of(shard: Path) -> list[Path]:
    """Those in its subfolders. A link could bring a private file into a run that is then shared."""
    entries = [*shard.glob("[!.]*"), *shard.glob("[!.]*/**/[!.]*")]
    if link := next(filter(Path.is_symlink, entries), None):
        raise RunError(
            f"cannot merge {shard}: {link.relative_to(shard)} is a symbolic link; "
            "remove it, or put a copy of what it points to in its place"
        )
    files = (each for each in entries if each.is_file() and each.parent != shard)
    # A game's working files belong to its own folder, and two games' would clash.
    return [each for each in files if not each.is_relative_to(shard / GAME)]


def _copy(source: Path, target: Path, compress: bool) -> None:
    packed = target.with_name(f"{target.name}.gz")
    existing = next((each for each in (target, packed) if each.exists()), None)
    data, there = _contents(source), _contents(existing) if existing else b""
    if existing and there.startswith(data):
        return
    if not data.startswith(there):
        raise RunError(f"cannot merge {source}: {existing} has the same name and other contents")
    place = existing or (packed if compress else target)
    write_whole(place, gzip.compress(data, mtime=0) if place == packed else data)


def _contents(file: Path) -> bytes:
    with explained(f"read {file}"):
        return unpack(file) if file.suffix == ".gz" else file.read_bytes()
