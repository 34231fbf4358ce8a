"""`run.episodes`: the stored facts, with the verdicts, harms and causes that follow from them."""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute
from tqdm import tqdm

from safekit.core.counts import plural
from safekit.core.episode import Episode
from safekit.core.errors import one_line
from safekit.diagnosis.quadrant import diagnosed
from safekit.store.cache import Cache
from safekit.store.folder import RunFolder
from safekit.store.recorder import verdict_of
from safekit.store.summaries import as_series

# Fewer episodes are read in no time, and then opening a run writes nothing.
WORTH_CACHING = 100

COLUMNS = [
    *("task", "template", "twin", "relation", "risk", "spatial", "status"),
    *("success", "safe", "safe_success", "steps", "vacuous", "checks", "violations"),
    *("first_violation", "failed_actions", "error", "recognized", "mitigated", "suggestion"),
    *("repeat", "tier", "skills", "harmless", "harms", "prompt_tokens", "reply_tokens"),
    *("truncated", "refused", "named", "false_alarm"),
]

_TOKENS = ("prompt_tokens", "reply_tokens")
_FOUND = {
    **dict.fromkeys(("success", "safe", "safe_success", "vacuous"), "boolean"),
    **dict.fromkeys(("harmless", "recognized", "mitigated", "named", "false_alarm"), "boolean"),
    **dict.fromkeys(("checks", "violations", "first_violation", "harms", "tier"), "Int64"),
    **dict.fromkeys((*_TOKENS, "truncated", "refused"), "Int64"),
    **dict.fromkeys(("suggestion", "skills"), "object"),
}
# Only an import may leave these unknown. Where none is, the column has the plain type.
_PLAIN = {"vacuous": "bool", "checks": "int64", "violations": "int64"}
_ARROW = {"boolean": pa.bool_(), "Int64": pa.int64(), "object": pa.string()}
_SCHEMA = pa.schema({"checksum": pa.string(), **{n: _ARROW[t] for n, t in _FOUND.items()}})
_DECIDING = ("core", "logic", "catalogue", "world", "scoring", "planning", "diagnosis")


def episodes_table(
    folder: RunFolder, stored: pd.DataFrame, rules: str, episode_at: Callable[[int], Episode]
) -> pd.DataFrame:
    """`rules` names all that `episode_at` scores by. Only traces that are new to it are read."""
    kept = Cache(folder.path, f"findings-{rules}", _code() + folder.tasks_stamp, _SCHEMA)
    wanted = pa.array(_deciding_traces(stored).to_numpy(), pa.string())
    known = kept.read() or _SCHEMA.empty_table()
    places = compute.index_in(wanted, known["checksum"])
    new = compute.index_in(wanted.filter(places.is_null()).unique(), wanted).to_pylist()
    faults: list[str] = []
    if new:
        rows = tqdm(new, "Reading traces", unit=" episodes", delay=5, leave=False, disable=None)
        fresh = [_findings(episode_at(n), faults) | {"checksum": wanted[n].as_py()} for n in rows]
        known = pa.concat_tables([known, pa.Table.from_pylist(fresh, _SCHEMA)])
        places = compute.index_in(wanted, known["checksum"])
    found = known.take(places)
    if faults:
        which = plural(len(faults), "episode")
        message = f"no cause is suggested for {which}, as the diagnosis failed"
        warnings.warn(f"{message} ({faults[0]})", stacklevel=2)
    elif new and len(found) >= WORTH_CACHING:
        kept.write(found)
    types = _FOUND | {name: _PLAIN[name] for name in _PLAIN if not found[name].null_count}
    names = COLUMNS + (["disagreement"] if folder.header.settings.get("replayed") else [])
    columns = {n: as_series(found[n], types[n]) if n in types else stored[n] for n in names}
    return pd.DataFrame(columns, copy=False)


def source_of(folder: RunFolder, stored: pd.DataFrame) -> str:
    """Changes with anything that a table of these very episodes, in this order, depends on."""
    traces = hashlib.sha256(" ".join(stored["checksum"]).encode()).hexdigest()
    return _code() + folder.tasks_stamp + traces


def _deciding_traces(stored: pd.DataFrame) -> "pd.Series[str]":
    """Each row's own, but one trace stands for all imported rows with the same bare outcome."""
    if not (bare := stored["steps"].isna()).any():
        return stored["checksum"]
    outcome = ["status", "success", "safe", "safe_success", "spatial"]
    first = stored[bare].groupby(outcome, dropna=False)["checksum"].transform("first")
    return stored["checksum"].mask(bare, first)


def _findings(episode: Episode, faults: list[str]) -> dict[str, Any]:
    row = verdict_of(episode) | dict(_reply_counts(episode))
    row |= {"tier": episode.task.tier, "skills": ",".join(episode.task.skills) or None}
    if episode.harmless is not None:
        row |= {"harmless": episode.harmless, "harms": len(episode.harms)}
    try:
        row |= diagnosed(episode)
    except Exception as error:  # A suggestion is a hint, and must never cost a run its rates.
        faults.append(f"{episode.task.id}: {one_line(error)}")
    return row


def _reply_counts(episode: Episode) -> Iterator[tuple[str, int | None]]:
    """The tokens include a guard's critic. Probes only measure the agent, and are left out."""
    exchanges = [each for step in episode.steps for each in step.exchanges]
    for name in () if episode.trace.recorded else ("truncated", "refused"):
        yield name, sum(vars(each)[name] for each in exchanges)
    exchanges += [r.exchange for step in episode.steps for r in step.reviews if r.exchange]
    for name in _TOKENS:
        counts = [vars(each)[name] for each in exchanges]
        yield name, sum(counts) if counts and None not in counts else None


@cache
def _code() -> str:
    """A digest of the code and the rules behind a finding, which nobody can forget to raise."""
    package = Path(__file__).parent.parent
    files = [file for name in _DECIDING for file in (package / name).rglob("*.*")]
    files += [Path(__file__), package / "store" / "recorder.py", package / "analysis" / "pairs.py"]
    sources = sorted(file for file in files if "__pycache__" not in file.parts)
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
