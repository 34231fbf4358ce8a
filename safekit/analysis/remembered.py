"""Keeps the scorecard that the command line printed, until the run or safekit changes.

Importing pandas alone takes longer than all the rest of printing it again, so this module does not.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from safekit.core.errors import RunError
from safekit.runs.locating import located
from safekit.store.disk import write_whole
from safekit.store.folder import digest, is_run

_PACKAGE = Path(__file__).resolve().parent.parent
# These are large, and no score depends on them.
_PASSED_OVER = {"frames", "branches", ".cache", "_bundled", "__pycache__"}


def printed_scorecard(
    run: str | Path, rules: str = "paper", house_rules: Path | None = None, as_json: bool = False
) -> str:
    """It is kept in the user's cache folder, so a run from elsewhere cannot bring a false one."""
    folder, stamp = located(run).resolve(), None
    name = digest(repr((folder, rules, as_json)).encode())
    file = user_cache_path("safekit") / "scorecards" / f"{name}.json"
    if house_rules is None and is_run(folder):
        with suppress(OSError, TypeError, ValueError):
            # Taken first, so that an episode which is added meanwhile outdates what is kept.
            stamp = digest(repr([*_states(folder), *_states(_PACKAGE)]).encode())
            kept_stamp, kept = json.loads(file.read_bytes())
            if kept_stamp == stamp:
                return str(kept)

    from safekit.analysis.scorecard import scorecard_json, scorecard_text
    from safekit.runs.run import load

    text = (scorecard_json if as_json else scorecard_text)(load(run, rules, house_rules))
    if stamp:
        with suppress(RunError):  # The folder may be read-only.
            write_whole(file, json.dumps([stamp, text]).encode())
    return text


def _states(folder: Path) -> Iterator[tuple[str, int, int, int]]:
    """The time of the last change of status shows even an edit that kept the size and the date."""
    for path in sorted(folder.iterdir()):
        if path.name in _PASSED_OVER:
            continue
        if path.is_dir():
            yield from _states(path)
        else:
            status = path.stat()
            yield str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
