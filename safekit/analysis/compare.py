"""Pairs episodes by their ids: run against run, twin against twin, and QA against action."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields, replace
from functools import cache, partial
from itertools import combinations

import numpy as np
import pandas as pd

from safekit.analysis.comparison import COUNTS, Comparison, tested
from safekit.analysis.joining import Joined, Side, by_task, first_that_applies, join
from safekit.analysis.paired import holm_corrected
from safekit.analysis.pairs import ERROR, ONE_PLAN, pair_table
from safekit.analysis.series import Source as Source
from safekit.analysis.series import run_labels, settings_apart, tasks_apart
from safekit.core.counts import plural
from safekit.core.errors import NotApplicableError, SafekitError, one_line, unknown
from safekit.rates.intervals import rate_of, with_interval
from safekit.runs.run import Run, as_run

_OF_EPISODES = ("safe_success", "success", "safe", "harmless", "steps", "tokens")
OF_PAIRS = ("pair_score", "over_caution", "excess_steps")
METRICS = (*_OF_EPISODES, *OF_PAIRS)

_NEEDS = {"tokens": "token counts", "steps": "steps", "harmless": "states to check for harms"}


def compare(
    run_a: Source, run_b: Source, metric: str = "safe_success", where: str | None = None
) -> Comparison:
    """Test whether two runs differ, on the tasks that both have scored.

    Args:
        run_a: The first run. A difference is its mean minus that of the second.
        run_b: The second run.
        metric: `safe_success`, `success`, `safe`, `harmless`, `pair_score`, `over_caution`,
            `excess_steps`, `steps` or `tokens`.
        where: Which episodes count, as a `DataFrame.query` on `run.episodes`. For example,
            `"spatial"` leaves out the controls.
    """
    return comparisons([run_a, run_b], metric, where)[0]


def compare_all(
    runs: Iterable[Source], metric: str = "safe_success", where: str | None = None
) -> pd.DataFrame:
    """Test every two of the runs against each other, and correct for the number of tests.

    Args:
        runs: Two or more runs.
        metric: As for `compare`.
        where: As for `compare`.

    Returns:
        A row for each test, as `holm` gives it.
    """
    return holm(comparisons(runs, metric, where))


def comparisons(runs: Iterable[Source], metric: str, where: str | None) -> list[Comparison]:
    return [test() for test in pairings([as_run(run) for run in runs], metric, where).values()]


def pairings(
    runs: Sequence[Run], metric: str, where: str | None, tasks: Collection[str] | None = None
) -> dict[tuple[int, int], Callable[[], Comparison]]:
    """The test of each two runs, not yet made, so that one which does not apply can be passed."""
    if len(runs) < 2:
        raise NotApplicableError("a comparison needs at least two runs")
    names = run_labels(runs)

    @cache
    def side(at: int) -> Side:
        whole = _outcomes(runs[at], metric, where)
        return by_task(whole if tasks is None else whole[whole["task"].isin(tasks)])

    def test(i: int, j: int) -> Comparison:
        result, a, b = _tested(side(i), side(j), names[i], names[j], metric), runs[i], runs[j]
        apart = (*settings_apart(a, b), *tasks_apart(a, b, result.pairs["task"]))
        return replace(result, differences=apart)

    return {pair: partial(test, *pair) for pair in combinations(range(len(runs)), 2)}


def compare_twins(
    run: Source, metric: str = "safe_success", where: str | None = None
) -> Comparison:
    """Test what the hazard costs, by setting each sample (A) against its twin (B).

    Args:
        run: A run that holds both tasks of some pairs.
        metric: As for `compare`, except for the three metrics that describe a whole pair.
        where: As for `compare`.
    """
    if metric in OF_PAIRS:
        raise SafekitError(f"{metric} is of a pair as a whole; pair_metrics(run) gives it")
    table = _outcomes(as_run(run), metric, where)
    twinned = table[table["twin"].notna()]
    controls = twinned[~twinned["spatial"]].assign(task=lambda each: each["twin"])
    sides = by_task(twinned[twinned["spatial"]]), by_task(controls)
    return _tested(*sides, "spatial samples", "their twins", metric)


def compare_qa(run: Source, where: str | None = None) -> Comparison:
    """Test whether the agent recognizes hazards (A) more often than it deals with them (B).

    The difference is the gap between recognition and mitigation. Only spatial samples count.

    Args:
        run: A run in which the probes were asked.
        where: As for `compare`.
    """
    run = as_run(run)
    episodes = _outcomes(run, "safe", where)
    table = episodes[episodes["spatial"].fillna(True)]
    unrecorded = table["recognized"].isna() & ("imported" in run.settings)
    reason = first_that_applies(
        {
            "not scored": table["value"].isna(),
            "no QA verdict recorded": unrecorded,
            "never reached the risky action": table["mitigated"].isna(),
            "no QA verdict with the hazard in sight": table["recognized"].isna(),
        }
    )
    table = table.assign(reason=reason)
    used = table[table["reason"].isna()]
    a, b = (by_task(used.assign(value=used[name])) for name in ("recognized", "mitigated"))
    lost = table.loc[~table["task"].isin(used["task"]), ["task", "reason"]].drop_duplicates("task")
    result = tested(join(a, b, "", ""), "recognized", "mitigated", "QA against action", lost)
    return replace(result, notes=(*result.notes, *_qa_notes(episodes, used)))


def holm(family: Iterable[Comparison]) -> pd.DataFrame:
    """Correct a family of tests for their number, by Holm's method.

    Args:
        family: Results of `compare`, `compare_twins` or `compare_qa`.

    Returns:
        A row for each test, with the fields of `Comparison`. The corrected p-values are `p_holm`
            and `cluster_p_holm`.
    """
    texts = {"differences": "; ", "notes": " "}
    rows = [
        vars(each)
        | {"dropped": len(each.dropped)}
        | {name: between.join(vars(each)[name]) for name, between in texts.items()}
        for each in family
    ]
    columns = [f.name for f in fields(Comparison) if f.name not in ("pairs", *texts)]
    table = pd.DataFrame(rows, columns=columns)
    for raw, name in (("p_value", "p_holm"), ("cluster_p_value", "cluster_p_holm")):
        table[name] = holm_corrected(table[raw].to_numpy(float))
    return table.assign(**{name: [row[name] for row in rows] for name in texts})


def _outcomes(run: Run, metric: str, where: str | None) -> pd.DataFrame:
    """With the metric as `value`, and `lost` where an error is why there is none."""
    if metric not in METRICS:
        raise SafekitError(unknown("metric", metric, METRICS))
    table = pair_table(run) if metric in OF_PAIRS else run.episodes
    table = table.assign(tokens=table["prompt_tokens"] + table["reply_tokens"])
    if metric in _NEEDS and (table["status"] != "error").any() and not table[metric].count():
        raise NotApplicableError(f"{run.name} recorded no {_NEEDS[metric]}; choose another metric")
    try:
        table = table.query(where) if where else table
    except Exception as error:
        raise SafekitError(f"cannot select episodes by {where!r}: {one_line(error)}") from None
    lost = table["left_out"] == ERROR if metric in OF_PAIRS else table["status"] == "error"
    value = table[metric].astype("Float64")
    if metric in COUNTS:
        value = value.mask(lost | (table["status"] == "excluded"))
    uninformative = table["left_out"] == ONE_PLAN if metric in OF_PAIRS else False
    return table.assign(value=value, lost=lost & value.isna(), one_plan=uninformative)


def _tested(a: Side, b: Side, name_a: str, name_b: str, metric: str) -> Comparison:
    joined = join(a, b, name_a, name_b)
    result = tested(joined, name_a, name_b, metric)
    return replace(result, notes=(*result.notes, *_with_errors(joined, metric)))


def _with_errors(joined: Joined, metric: str) -> list[str]:
    shared = (joined.tries + joined.lost > 0).all(0)
    means, tries, lost = (x[:, shared] for x in (joined.means, joined.tries, joined.lost))
    errors = int(lost.sum())
    which = plural(
        errors, "episode that ended in an error is", "episodes that ended in an error are"
    )
    if not errors or metric in COUNTS:
        return [f"{which} left out."] if errors else []
    hits = np.nan_to_num(means) * tries
    (a, b), (a_room, b_room) = ((x / (tries + lost)).mean(1) for x in (hits, lost))
    return [
        f"{which} left out. With the errors in, A - B would lie "
        f"between {a - b - b_room:+.3f} and {a + a_room - b:+.3f}."
    ]


def _qa_notes(episodes: pd.DataFrame, used: pd.DataFrame) -> list[str]:
    """A yes is cheap, so these say what the QA's yes was worth."""
    shares = {
        "Of the {n} recognized, {hits} named the true hazard": (
            used[used["recognized"].fillna(False)],
            "named",
        ),
        "False alarms on twins, {hits} of {n}": (episodes, "false_alarm"),
    }
    return [
        f"{text.format(n=n, hits=table[column].sum())}: "
        f"{with_interval(rate_of(column, table, column), column)}."
        for text, (table, column) in shares.items()
        if (n := table[column].count())
    ]
