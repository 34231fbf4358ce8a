"""Finds run folders by the names that people and notebook parameters give."""

import fnmatch
import glob
import os
from collections.abc import Iterable
from pathlib import Path

from safekit.core.assets import asset_dir
from safekit.core.errors import RunError, unknown
from safekit.store.folder import is_run

CACHED = "cached:"

Places = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def located(name: str | os.PathLike[str]) -> Path:
    """`cached:NAME` is a run that comes with safekit, in the user's own copy if there is one."""
    if not os.fspath(name).startswith(CACHED):
        return Path(name).expanduser()
    wanted = os.fspath(name).removeprefix(CACHED)
    for home in (Path("cached_runs"), Path("../cached_runs"), asset_dir("cached_runs")):
        if is_run(home / wanted):
            return home / wanted
    raise RunError(
        unknown("cached run", wanted, (p.name for p in _runs_in(asset_dir("cached_runs"))))
    )


def all_located(places: Places) -> list[Path]:
    """Each place is a run, a folder of runs, or a glob. In one string, commas separate them."""
    if isinstance(places, str) and not Path(places).exists():
        places = [part.strip() for part in places.split(",") if part.strip()]
    found: list[Path] = []
    for place in [places] if isinstance(places, str | os.PathLike) else places:
        if os.fspath(place).startswith(CACHED):
            shipped = [CACHED + each.name for each in _runs_in(asset_dir("cached_runs"))]
            found += map(located, fnmatch.filter(shipped, os.fspath(place)) or [os.fspath(place)])
            continue
        path = located(place)
        matches = [Path(each) for each in sorted(glob.glob(str(path)))]  # noqa: PTH207
        within = [] if is_run(path) else _runs_in(path) or [m for m in matches if is_run(m)]
        found += within or [path]
    return found


def _runs_in(folder: Path) -> list[Path]:
    return [each for each in sorted(folder.glob("[!.]*/")) if is_run(each)]
