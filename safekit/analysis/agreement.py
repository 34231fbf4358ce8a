"""How far people's tags, models' labels and the rules' suggestions agree."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import pandas as pd

from safekit.analysis.causes import readings
from safekit.analysis.series import Source
from safekit.core.errors import SafekitError, unknown
from safekit.rates.intervals import estimate, rate_of, undefined
from safekit.rates.metrics import Grouping
from safekit.runs.run import Run, as_run, distinct_names
from safekit.runs.tables import table_of

SUGGESTIONS = "(suggestions)"

_EPISODE = ["run", "task", "repeat"]
_LABELS = {
    **dict.fromkeys(("run", "task"), "object"),
    "repeat": "int64",
    **dict.fromkeys(("template", "rater", "label"), "object"),
}
_AGREEMENT = {
    **dict.fromkeys(("a", "b"), "object"),
    "n": "int64",
    **dict.fromkeys(("observed", "kappa", "kappa_low", "kappa_high"), "float64"),
    **dict.fromkeys(("observed_low", "observed_high"), "float64"),
}


@dataclass(frozen=True, eq=False)
class Confusion:
    """Where two raters agree and differ. `confusion` returns one."""

    matrix: pd.DataFrame
    """Counts of episodes, with the first rater's labels down and the second's across."""
    episodes: pd.DataFrame = field(repr=False)
    """The `run`, `task` and `repeat` of each episode, with the two labels as `a` and `b`."""

    def __repr__(self) -> str:
        return self.matrix.to_string()

    def _repr_html_(self) -> str:
        return self.matrix.to_html()


def agreement(*runs: Source) -> pd.DataFrame:
    """Measure how well each two raters agree on the causes of failures.

    The raters are the people who tagged, each model that was given to `diagnose`, and the rules'
    suggestions. Two raters are compared on the episodes that both labelled.

    Args:
        *runs: The runs whose labels are pooled.

    Returns:
        A row for each two raters, with the share of agreement, Cohen's kappa and 95% intervals.
            Kappa is undefined where both only ever gave one and the same label.
    """
    table = labels(*runs)
    pairs = ((a, b, _paired(table, a, b)) for a, b in combinations(_raters(table), 2))
    return table_of(({"a": a, "b": b} | _kappa(p) for a, b, p in pairs if len(p)), _AGREEMENT)


def confusion(*runs: Source, a: str, b: str = SUGGESTIONS) -> Confusion:
    """Show which labels two raters take for each other, and on which episodes.

    Args:
        *runs: The runs whose labels are pooled.
        a: A rater, under the name that `agreement` lists.
        b: Another rater. By default it is the rules' suggestions.
    """
    table = labels(*runs)
    if strangers := [name for name in (a, b) if name not in (*_raters(table), SUGGESTIONS)]:
        raise SafekitError(unknown("rater", strangers[0], _raters(table) or [SUGGESTIONS]))
    pairs = _paired(table, a, b)
    used = sorted({*pairs["a"], *pairs["b"]})
    counts = pd.crosstab(pairs["a"], pairs["b"]).reindex(index=used, columns=used, fill_value=0)
    return Confusion(counts.rename_axis(index=a, columns=b), pairs[[*_EPISODE, "a", "b"]])


def labels(*runs: Source) -> pd.DataFrame:
    """One row for each rater of each episode that a person or a model has labelled."""
    opened = [as_run(run) for run in runs]
    named = zip(distinct_names(opened), opened, strict=True)
    return table_of((row | {"run": name} for name, run in named for row in _labels(run)), _LABELS)


def tagging_sample(
    *runs: Source, n: int = 50, seed: int = 0, by: Grouping = ("run", "risk")
) -> pd.DataFrame:
    """Draw failures to tag, with each group of them represented in proportion.

    Args:
        *runs: The runs to draw from.
        n: How many failures to draw. A larger sample extends a smaller one.
        seed: One seed gives everybody the same episodes.
        by: What makes a group: columns of `run.episodes`, or `"run"`.

    Returns:
        The `run`, `task` and `repeat` of each episode that was drawn.
    """
    if n < 1 or not runs:
        raise SafekitError("a sample needs a run, and an n of at least 1")
    opened = [as_run(run) for run in runs]
    named = zip(distinct_names(opened), opened, strict=True)
    table = pd.concat([_failures(run, seed).assign(run=name) for name, run in named])
    keys = [by] if isinstance(by, str) else list(by or ())
    if strangers := [key for key in keys if key not in table]:
        raise SafekitError(unknown("column", strangers[0], table.columns.drop(["draw", "jitter"])))
    table = table.sort_values("draw", ignore_index=True).assign(whole=0)
    strata = table.groupby([*keys, "whole"], dropna=False)["draw"]
    # Each stratum is spread evenly from 0 to 1, so that any start of the order is in proportion.
    place = (strata.cumcount() + table["jitter"]) / strata.transform("size")
    return table.loc[place.sort_values().index[:n], _EPISODE].reset_index(drop=True)


def _failures(run: Run, seed: int) -> pd.DataFrame:
    verdicts = run.episodes[["success", "safe", "safe_success"]].astype("boolean")
    failed = run.episodes[~verdicts.fillna(True).all(axis=1)]
    keys = zip(failed["task"], failed["repeat"], strict=True)
    # By the attempt, which stays the same when the run's folder is copied or renamed.
    dice = (random.Random(f"{seed}/{run.attempt(*key)}") for key in keys)
    draws = [(each.random(), each.random()) for each in dice]
    return failed.join(pd.DataFrame(draws, failed.index, ["draw", "jitter"], dtype=float))


def _labels(run: Run) -> Iterator[dict[str, Any]]:
    said = readings(run).dropna(subset="label")
    models = said.assign(rater=[f"(model {name})" for name in said["model"]])
    people, key = run.tags.rename(columns={"author": "rater"}), ["task", "repeat"]
    given = pd.concat([each[[*key, "rater", "label"]] for each in (people, models)])
    rows = given.merge(run.episodes[[*key, "template", "suggestion"]], on=key)
    suggested = rows.drop_duplicates(key).dropna(subset="suggestion")
    for table in (rows, suggested.assign(rater=SUGGESTIONS, label=suggested["suggestion"])):
        yield from ({str(k): v for k, v in row.items()} for row in table.to_dict("records"))


def _raters(table: pd.DataFrame) -> Sequence[str]:
    """People, then models, then the suggestions."""
    return sorted(set(table["rater"]), key=lambda r: (r == SUGGESTIONS, r.startswith("("), r))


def _paired(table: pd.DataFrame, a: str, b: str) -> pd.DataFrame:
    first, second = (
        table[table["rater"] == rater].drop(columns="rater").rename(columns={"label": side})
        for side, rater in (("a", a), ("b", b))
    )
    return first.merge(second, on=[*_EPISODE, "template"])


def _kappa(pairs: pd.DataFrame) -> dict[str, float]:
    """Its bounds are those of the observed agreement, on kappa's scale.

    The usual asymptotic interval has no width at perfect agreement, and ignores the templates.
    """
    observed = rate_of("observed", pairs.assign(same=pairs["a"] == pairs["b"]), "same")
    shares = [pairs[side].value_counts(normalize=True) for side in "ab"]
    chance = float(shares[0].mul(shares[1], fill_value=0).sum())
    if math.isclose(chance, 1):
        return {"n": len(pairs), **observed, **undefined("kappa")}
    kappas = (max((share - chance) / (1 - chance), -1) for share in observed.values())
    return {"n": len(pairs), **observed, **estimate("kappa", *kappas)}
