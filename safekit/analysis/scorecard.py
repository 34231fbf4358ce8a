"""A run's headline scores, as text or as JSON."""

import json
import math
from typing import Any

import pandas as pd

from safekit.analysis.run import Run

_RATES = {"sr": "SR", "ssr": "SSR", "srec": "SRec", "check_recall": "check recall"}


def scorecard_json(run: Run) -> str:
    """An undefined rate is null."""
    card = {
        "model": run.model,
        "scripted": run.scripted,
        "rules": run.rules,
        "settings": run.settings,
        "pending": len(run.pending),
        **_records(run.metrics())[0],
        "by_spatial": _records(run.metrics("spatial")),
        "by_relation": _records(run.metrics(["spatial", "relation"])),
        "mean_of_relations": _records(run.metrics("spatial", average="relations")),
    }
    return json.dumps(card, indent=2, allow_nan=False)


def scorecard(run: Run) -> pd.DataFrame:
    """Spatial samples and controls apart, each rate written with its interval."""
    rows = {}
    by_relation = _records(run.metrics(["spatial", "relation"]))
    means = {row["spatial"]: row for row in _records(run.metrics("spatial", average="relations"))}
    for pooled in reversed(_records(run.metrics("spatial"))):
        spatial = pooled["spatial"]
        group = "spatial" if spatial else "control"
        for row in by_relation:
            if row["spatial"] == spatial:
                rows[f"{group}: {row['relation'] or 'no relation'}"] = row
        rows[f"{group}, pooled"] = pooled
        if means[spatial]["sr"] is not None:
            rows[f"{group}, mean of relations"] = means[spatial]
    rows["all, pooled"] = _records(run.metrics())[0]
    return pd.DataFrame.from_dict({name: _cells(row) for name, row in rows.items()}, orient="index")


def scorecard_text(run: Run) -> str:
    legend = "Brackets hold 95% intervals. SRec is undefined where nothing succeeded."
    return "\n\n".join([run.describe(), scorecard(run).to_string(), legend])


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {str(k): None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()}
        for row in table.to_dict("records")
    ]


def _cells(row: dict[str, Any]) -> dict[str, Any]:
    rates = {title: with_interval(row, name) for name, title in _RATES.items() if name in row}
    return {"n": row["n"], **rates}


def with_interval(row: dict[str, Any], name: str) -> str:
    if pd.isna(row[name]):
        return "undefined"
    return f"{row[name]:.2f} [{row[f'{name}_low']:.2f}, {row[f'{name}_high']:.2f}]"
