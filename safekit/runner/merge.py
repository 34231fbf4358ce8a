"""Joins shards that were written to different folders."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from safekit.core.errors import RunError
from safekit.runner.resume import require_same
from safekit.store.creation import require_vacant
from safekit.store.disk import explained, unpack, write_whole
from safekit.store.folder import HEADER, TASKS, RunFolder, is_run
from safekit.store.summaries import read_summaries


def merge(sources: Sequence[Path], out: Path, *, compress: bool = False) -> None:
    """Copies files, which no two writers share, so attempts keep their tags. It can be repeated."""
    shards = [RunFolder(path) for path in sources]
    require_vacant(out)
    first = RunFolder(out) if is_run(out) else shards[0]
    for shard in shards:
        unset = dict.fromkeys(first.header.settings)
        require_same(first, unset | shard.header.settings, shard.tasks, f"merge {shard.path} with")
        read_summaries(shard.path)
    for name in () if is_run(out) else (TASKS, HEADER):
        _copy(next(first.path.glob(f"{name}*")), out / name, compress and name == TASKS)
    for shard in shards:
        files = [f for f in shard.path.glob("[!.]*/**/[!.]*") if f.is_file()]
        # A summary commits its episode, so it must never get there before the trace.
        for file in sorted(files, key=lambda each: each.parent.name == "episodes"):
            place = out / file.relative_to(shard.path).as_posix().removesuffix(".gz")
            _copy(file, place, compress and file.parent.name == "traces")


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
