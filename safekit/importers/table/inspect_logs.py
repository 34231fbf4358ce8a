"""Reads the scores in Inspect AI's `.eval` logs, through its own reader."""

import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError, abridged, needs_extra
from safekit.importers.files import key_of
from safekit.importers.runs import listed
from safekit.importers.table.binary import readable, require_small
from safekit.importers.table.header import (
    ERROR,
    MAX_BYTES,
    VERDICTS,
    Columns,
    Row,
    Table,
    selected,
)

SUFFIX = ".eval"
_OWN = ("task", "id", "epoch", "model", "eval")


def is_inspect_log(file: Path) -> bool:
    return file.suffix.lower() == SUFFIX


def read_logs(files: Sequence[Path], columns: Columns) -> Table:
    """A row for each sample and epoch. Only summaries are read, never the transcripts."""
    with needs_extra("inspect", "Inspect AI's logs"):
        from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

    rows: list[Row] = []
    notes, scores = [], set()
    for file in files:
        with readable(file, "an Inspect AI log"):
            with zipfile.ZipFile(file) as archive:
                parts = (p for p in archive.infolist() if not p.filename.startswith("samples/"))
                require_small(file, sum(part.file_size for part in parts), MAX_BYTES)
            log = read_eval_log(file.resolve(), header_only=True, format="eval")
            samples = read_eval_log_sample_summaries(file.resolve(), format="eval")
        for sample in samples:
            own = (sample.id, sample.id, sample.epoch, log.eval.model, log.eval.task)
            scored = _scores(sample.scores or {})
            scores |= {name for name in scored if "." not in name}
            row = {key_of(key): value for key, value in sample.metadata.items()}
            row |= scored | dict(zip(_OWN, own, strict=True)) | {ERROR: sample.error}
            rows.append((f"{file}, sample {sample.id} epoch {sample.epoch}", row))
        if log.status != "success":
            notes.append(f"The status of {file.name} is {log.status}.")
        done = Counter(sample.id for sample in samples)
        planned = log.eval.dataset.sample_ids or ()
        lacking = (str(each) for each in planned if done[each] < (log.eval.config.epochs or 1))
        notes += listed(f"Samples that {file.name} lacks in some epoch", lacking)
    models = sorted({str(row["model"]) for _, row in rows})
    if len(models) > 1 and "run" not in columns.others:
        raise SafekitError(f"the logs are of {abridged(models)}; name the column model as the run")
    if len(scores) == 1 and not {*columns.others, *scores} & set(VERDICTS):
        (only,) = scores
        rows = [(place, row | {"success": row.get(only)}) for place, row in rows]
        notes.append(f"Success is the log's only score, {only}.")
    tries = Columns(columns.task, {"repeat": "epoch", **columns.others})
    return Table(selected(rows, tries), next(iter(models), None), "epoch", notes)


def _scores(scores: Mapping[str, Any]) -> dict[str, Any]:
    """A scorer that gives several values has a column for each: `scorer.key`, or just `key`."""
    plain: dict[str, Any] = {}
    short = []
    for scorer, score in scores.items():
        if isinstance(score.value, Mapping):
            plain |= {key_of(f"{scorer}.{key}"): value for key, value in score.value.items()}
            short += [(key_of(key), value) for key, value in score.value.items()]
        else:
            plain[key_of(scorer)] = score.value
    counts = Counter(key for key, _ in short)
    return {key: value for key, value in short if counts[key] == 1} | plain
