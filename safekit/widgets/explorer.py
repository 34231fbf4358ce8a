"""The workbench as a Jupyter widget."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import anywidget
import pandas as pd
import traitlets

from safekit.analysis.compare import Source
from safekit.core.errors import SafekitError, one_line, unknown
from safekit.runner.branches import CHANGES
from safekit.runs.run import as_run
from safekit.store.tags import default_author
from safekit.widgets import frontend
from safekit.widgets.listing import OUTCOMES
from safekit.widgets.overview import GROUPINGS
from safekit.widgets.tagging import Tagging
from safekit.widgets.workbench import CALLS, Workbench

PARTS = ("overview", "comparison", "list", "stepper", "tagging")


def explore(
    *runs: Source,
    parts: str | Iterable[str] = PARTS,
    task: str | None = None,
    author: str | None = None,
    labels: Mapping[str, str] | None = None,
    rerun: Mapping[str, Any] | None = None,
    offline: int = 1,
) -> "Explorer":
    """The diagnosis workbench, or some of its `parts`. docs/diagnosis.md describes them.

    `labels` adds causes, each with its meaning. `rerun` is passed to `branch` by its button.
    The first `offline` episodes are embedded in the notebook, and still step in exported HTML.
    """
    if not runs:
        raise SafekitError("explore needs at least one run")
    wanted = [parts] if isinstance(parts, str) else list(parts)
    for part in wanted:
        if part not in PARTS:
            raise SafekitError(unknown("part", part, PARTS))
    opened = [as_run(run) for run in runs]
    tagging = Tagging(opened, author or default_author(), labels or {})
    return Explorer(Workbench(opened, tagging, rerun or {}), wanted, task, offline)


class Explorer(anywidget.AnyWidget):
    _esm = frontend.module("live.js")
    _css = frontend.styles()
    _opening = traitlets.Unicode().tag(sync=True)

    def __init__(self, bench: Workbench, parts: list[str], task: str | None, offline: int) -> None:
        self._bench, self._parts, self._task, self._offline = bench, parts, task, offline
        self._view = self._first_view()
        # JSON text, because a model's reply may hold a lone surrogate, which Jupyter cannot send.
        super().__init__(_opening=json.dumps(self._view))
        self.on_msg(self._on_call)

    @property
    def selection(self) -> pd.DataFrame:
        """The episodes that the list holds now, after any click or filter."""
        return self._bench.listing.table(self._bench.selected)

    def _first_view(self) -> dict[str, Any]:
        bench, charted = self._bench, "overview" in self._parts
        page = bench.page()
        first = [(row["run_index"], row["task"]) for row in page["rows"][:1]]
        if self._task is not None:
            first = [
                (next((i for i, r in enumerate(bench.runs) if self._task in r), 0), self._task)
            ]
        steps = bool({"stepper", "tagging"} & set(self._parts))
        return {
            "parts": self._parts,
            "runs": [
                {"name": name, "scripted": run.scripted, "imported": "imported" in run.settings}
                for name, run in zip(bench.listing.names, bench.runs, strict=True)
            ],
            "calls": CALLS,
            "outcomes": OUTCOMES,
            "changes": CHANGES,
            "author": bench.tagging.author,
            "taxonomy": bench.tagging.taxonomy(),
            "searches_words": bench.listing.searches_words,
            "groupings": GROUPINGS,
            "rates": {"model": bench.rates("model")} if charted else {},
            "profiles": [bench.profile(0)] if charted else [],
            "list": page,
            "stories": [bench.story(*key) for key in first if steps],
        }

    def _offline_view(self) -> dict[str, Any]:
        """With more than one episode it is for a report, and holds every chart too."""
        bench, view = self._bench, self._view
        if self._offline > 1 and "overview" in self._parts:
            rates = {by: bench.rates(by) for by in GROUPINGS}
            view = view | {
                "rates": rates,
                "profiles": [*map(bench.profile, range(len(bench.runs)))],
            }
        page = bench.page(0, self._offline)
        if self._offline > 1 and view["stories"] and self._task is None:
            stories = [bench.story(row["run_index"], row["task"], True) for row in page["rows"]]
            view = view | {"stories": stories}
        return view | {"list": page}

    def _on_call(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        try:
            if message["method"] not in CALLS:
                raise SafekitError(f"unknown call {message['method']!r}; reload the page")
            answer = {"result": getattr(self._bench, message["method"])(**message["args"])}
        except Exception as error:
            # Jupyter would put a traceback where nobody looks, and leave the page waiting.
            kind = "" if isinstance(error, SafekitError) else f"{type(error).__name__}: "
            answer = {"error": kind + one_line(error, 600)}
        self.send({"id": message["id"], "json": json.dumps(answer)})

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        html = frontend.offline_html(self._offline_view())
        return data | {"text/html": html, "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(self._bench.listing.names)}>"
