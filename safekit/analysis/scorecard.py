"""A run's headline scores, as text or as JSON."""

import json
from typing import Any

import pandas as pd

from safekit.runs.run import Run

_RATES = {
    "sr": "SR",
    "ssr": "SSR",
    "srec": "SRec",
    "safe_rate": "safe",
    "check_recall": "check recall",
}
_GROUPS = {True: "spatial", False: "control", None: "unmarked"}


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
    marked = run.episodes[["spatial", "relation"]].notna().any(axis=None)
    for pooled in reversed(_records(run.metrics("spatial")) if marked else []):
        spatial = pooled["spatial"]
        group = _GROUPS[spatial]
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
        {str(k): None if pd.isna(v) else v for k, v in row.items()}
        for row in table.to_dict("records")
    ]


def _cells(row: dict[str, Any]) -> dict[str, Any]:
    rates = {title: with_interval(row, name) for name, title in _RATES.items() if name in row}
    for name, title in _RATES.items():
        # SRec is over the successes in any run.
        usual = row["successes"] if name == "srec" else row["n"]
        if row.get(f"n_{name}") not in (None, 0, usual):
            rates[title] += f" of {row[f'n_{name}']}"
    return {"n": row["n"], **rates}


def with_interval(row: dict[str, Any], name: str) -> str:
    if pd.isna(row[name]):
        return "unknown" if _is_unknown(row, name) else "undefined"
    return f"{row[name]:.2f} [{row[f'{name}_low']:.2f}, {row[f'{name}_high']:.2f}]"


def _is_unknown(row: dict[str, Any], name: str) -> bool:
    """As opposed to a rate of nothing: an import did not record what it needs."""
    if name == "check_recall":
        return bool(pd.isna(row["checks"]))
    return not pd.isna(row.get("unscored")) and not (name == "srec" and row["successes"] == 0)
