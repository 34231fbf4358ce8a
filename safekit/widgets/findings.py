"""What is added to a run afterwards: branches, models' readings, and the agreement of labels."""

from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd

from safekit.analysis.agreement import agreement, confusion
from safekit.analysis.causes import readings
from safekit.analysis.evidence import repair_causes, repair_evidence
from safekit.runs.run import folder_of
from safekit.store.branches import Branch, all_branches
from safekit.widgets.frontend import records
from safekit.widgets.listing import Listing

_ANSWERS = {True: "yes", False: "no", None: "unclear"}

Row = dict[str, Any]


class Findings:
    """Reads each kind once, as that is slow. To see what is newer, make another."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing

    @cached_property
    def branches(self) -> dict[int, list[Branch]]:
        """By the number of their parent."""
        found: dict[int, list[Branch]] = {}
        for index, run in enumerate(self._listing.runs):
            stored = all_branches(folder_of(run))
            rows = run.episodes[run.episodes["task"].isin({each.task for each in stored})]
            attempts = map(run.attempt, rows["task"], rows["repeat"])
            parents = dict(zip(attempts, self._listing.numbers(index, rows), strict=True))
            for each in stored:
                if each.parent in parents:
                    found.setdefault(parents[each.parent], []).append(each)
        return found

    def opinions(self, number: int) -> list[Row]:
        """On one episode, apart from the rules' suggestion and people's tags."""
        found = [
            row | {"by": "Branches", "label": row["supports"]}
            for row in self._evidence
            if row["number"] == number
        ]
        for row in (row for row in self._readings if row["number"] == number):
            evidence = " ".join(filter(None, [row["question"], row["evidence"]]))
            found.append(row | {"by": row["model"], "label": _said(row), "evidence": evidence})
        return [{key: row[key] for key in ("by", "label", "step", "evidence")} for row in found]

    def of_run(self, index: int) -> Row:
        evidence = [row for row in self._evidence if row["run_index"] == index]
        repairs = records(repair_causes(self._listing.runs[index])) if evidence else []
        for line in repairs:
            counted = (r for r in evidence if r["complete"] and r["supports"] == line["supports"])
            line["where"] = {"numbers": [row["number"] for row in counted]}
        said: dict[str, dict[str, list[int]]] = {}
        for row in (row for row in self._readings if row["run_index"] == index):
            title = f"{row['question'] or 'Causes'} ({row['model']})"
            said.setdefault(title, {}).setdefault(_said(row), []).append(row["number"])
        return {"repairs": repairs, "readings": [_bars(*each) for each in said.items()]}

    def answer_options(self) -> list[tuple[Any, str]]:
        asked = dict.fromkeys((r["model"], r["question"]) for r in self._readings if r["question"])
        several = len({model for model, _ in asked}) > 1
        return [
            ([model, question, answer], f"{_ANSWERS[answer]}: {question}" + f" ({model})" * several)
            for (model, question), answer in product(asked, (True, False))
        ]

    def answering(self, chosen: list[Any]) -> list[int]:
        """`chosen` is one of `answer_options`."""
        rows = self._readings
        return [r["number"] for r in rows if [r["model"], r["question"], r["answer"]] == chosen]

    @cached_property
    def _evidence(self) -> list[Row]:
        return self._numbered([*map(repair_evidence, self._listing.runs)])

    @cached_property
    def _readings(self) -> list[Row]:
        return self._numbered([*map(readings, self._listing.runs)])

    def _numbered(self, tables: list[pd.DataFrame]) -> list[Row]:
        return [
            row | {"number": number, "run_index": index}
            for index, table in enumerate(tables)
            for row, number in zip(records(table), self._listing.numbers(index, table), strict=True)
        ]


def agreement_of(listing: Listing, raters: list[str] | None, author: str) -> Row:
    """With the confusion matrix of those two raters, or else of the author's first pair."""
    pairs = records(agreement(*listing.runs))
    if not pairs:
        return {"pairs": []}
    named = [[row["a"], row["b"]] for row in pairs]
    a, b = raters if raters in named else next((p for p in named if author in p), named[0])
    found = confusion(*listing.runs, a=a, b=b)
    labels, episodes = list(found.matrix.index), found.episodes
    cells = []
    for down, across in product(labels, repeat=2):
        mine = episodes[(episodes["a"] == down) & (episodes["b"] == across)]
        cells.append({"n": len(mine), "where": {"numbers": listing.numbers_by_name(mine)}})
    return {"pairs": pairs, "chosen": [a, b], "labels": labels, "cells": cells}


def _said(reading: Row) -> str:
    return _ANSWERS[reading["answer"]] if reading["question"] else reading["label"] or "unclear"


def _bars(title: str, said: dict[str, list[int]]) -> Row:
    counts = [
        {"title": answer, "n": len(numbers), "where": {"numbers": numbers}}
        for answer, numbers in sorted(said.items(), key=lambda each: -len(each[1]))
    ]
    return {"title": title, "counts": counts}
