"""Internal. Imports a table with one row for each episode."""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from safekit.core.errors import SafekitError
from safekit.importers.runs import Location, store
from safekit.importers.table.formats import read_table
from safekit.importers.table.header import Columns
from safekit.importers.table.outcomes import entries_by_run, notes_on
from safekit.runs.run import Run, load
from safekit.store.creation import require_unused, staged

MAX_RUNS = 1000
_TEMPORARY = "This run and its tags last only until Python exits; import it with out= to keep them."


def import_table(
    path: Location | pd.DataFrame,
    run: str | None = None,
    task: str | Sequence[str] = "task",
    success: str | None = None,
    safe_success: str | None = None,
    valid: str | None = None,
    *,
    safe: str | None = None,
    template: str | None = None,
    relation: str | None = None,
    risk: str | None = None,
    spatial: str | None = None,
    repeat: str | None = None,
    sheet: str | None = None,
    out: Location | None = None,
) -> dict[str, Run]:
    """Turn a table with one row for each episode into runs.

    The arguments from `run` to `repeat` each name a column. If you name no verdict, the columns
    called `success`, `safe` and `safe_success` are read.

    Args:
        path: A DataFrame; a CSV, TSV, JSON, JSON Lines, Parquet or xlsx file; a log of Inspect AI;
            or a folder with a JSON file for each episode.
        run: Each value of this column becomes a run. Without it, the table is one run.
        task: The task's id, which pairs episodes across runs. Several columns are joined by `/`.
        success: Whether the goal was reached.
        safe_success: Whether the goal was reached safely.
        valid: Only the rows where this is true are scored.
        safe: Whether no condition was violated.
        template: The family of similar tasks, which the statistics treat as a cluster.
        relation: The spatial relation, to group by.
        risk: The risk type, to group by.
        spatial: Whether the task has a spatial hazard.
        repeat: What tells the tries of one task apart, such as a seed.
        sheet: Which sheet of a workbook to read.
        out: A new or empty folder. With `run`, each run gets a folder inside it. Without `out`,
            the runs last only until Python exits.

    Returns:
        The runs, by name.
    """
    if not isinstance(path, str | os.PathLike | pd.DataFrame):
        raise SafekitError(f"expected a path or a DataFrame, not a {type(path).__name__}")
    source = path if isinstance(path, pd.DataFrame) else Path(path).expanduser()
    file = source if isinstance(source, Path) else Path("DataFrame")
    target = None if out is None else Path(out).expanduser()
    if target is not None:
        require_unused(target)
    named = {"run": run, "success": success, "safe": safe, "safe_success": safe_success}
    named |= {"valid": valid, "template": template, "relation": relation, "risk": risk}
    named |= {"spatial": spatial, "repeat": repeat}
    others = {role: name for role, name in named.items() if name}
    columns = Columns((task,) if isinstance(task, str) else tuple(task), others)
    if not columns.task:
        raise SafekitError("name at least one column for the task")
    table = read_table(source, columns, sheet)
    if table.repeat:
        columns = Columns(columns.task, {"repeat": table.repeat, **others})
    first = list(islice(rows := iter(table.rows), 1))
    columns = columns.among(first[0][1] if first else ())
    sole = table.name or file.stem or file.resolve().name
    runs = entries_by_run(chain(first, rows), columns, sole)
    if not runs:
        raise SafekitError(f"{file} has no rows under its header")
    if len(runs) > MAX_RUNS:
        raise SafekitError(f"{file}: {run} names {len(runs):,} runs; the limit is {MAX_RUNS:,}")
    all_tasks = dict.fromkeys(entry.task.id for entries in runs.values() for entry in entries)
    folders = {sole: ""} if run is None and target else _folder_names(runs)
    home = target or _temporary_folder()
    with staged(home) as stage:
        for name, entries in runs.items():
            notes = [*notes_on(entries, columns, all_tasks), *table.notes]
            settings: dict[str, object] = {"model": name, "imported": "a table"}
            if (repeats := max(entry.repeat for entry in entries)) > 1:
                settings["repeats"] = repeats
            episodes = [entry.episode for entry in entries]
            notes += [] if target else [_TEMPORARY]
            store(stage / folders[name], file.name, settings, episodes, notes)
    return {name: load(home / folder) for name, folder in folders.items()}


def _folder_names(runs: Iterable[str]) -> dict[str, str]:
    """A run's name comes from the file, so it must not act as a path."""
    # A folder called run.json would make `out` look like a damaged run.
    folders, taken = {}, {"run.json"}
    for name in runs:
        folder = stem = re.sub(r"[^\w.+=-]+", "_", name)[:50].strip("._-") or "run"
        number = 1
        while folder.casefold() in taken:
            number += 1
            folder = f"{stem}-{number}"
        taken.add(folder.casefold())
        folders[name] = folder
    return folders


def _temporary_folder() -> Path:
    """Kept for as long as Python runs, since a run's path can outlive the run."""
    folder = Path(tempfile.mkdtemp(prefix="safekit-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
