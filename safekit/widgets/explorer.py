"""The workbench as a Jupyter widget."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any

import pandas as pd
import traitlets

from safekit.analysis.compare import METRICS, Source
from safekit.core.errors import SafekitError, unknown
from safekit.runner.branches import CHANGES
from safekit.runs.caveats import marks
from safekit.runs.run import as_run
from safekit.store.tags import default_author
from safekit.widgets import frontend
from safekit.widgets.frontend import to_json
from safekit.widgets.listing import Listing
from safekit.widgets.offline import Held, Known, report_of, steps_in
from safekit.widgets.tagging import Tagging
from safekit.widgets.workbench import CALLS, SAMPLE_SIZE, SLOW_CALLS, Workbench

PARTS = ("overview", "comparison", "list", "stepper", "tagging")
PAGE = 50
# With more episodes than this, the widget opens first and its overview follows.
MAX_CHARTED_AT_ONCE = 5000
_BESIDES = ("twin", "reference")


def explore(
    *runs: Source,
    parts: str | Iterable[str] = PARTS,
    task: str | None = None,
    author: str | None = None,
    labels: Mapping[str, str] | None = None,
    rerun: Mapping[str, Any] | None = None,
    offline: int = 1,
    sample: int | None = None,
    seed: int = 0,
    beside: str | None = None,
) -> "Explorer":
    """Open the workbench, a Jupyter widget for reading episodes and tagging their causes.

    Args:
        *runs: One run, or several to compare.
        parts: The parts to show.
        task: The id of the task to open first.
        author: Who tags. By default it is `SAFEKIT_AUTHOR`, or else the login name.
        labels: Further causes to tag with, each with its meaning.
        rerun: Keywords that the button for counterfactuals passes to `branch`.
        offline: How many episodes to embed in the notebook, so that they step in exported HTML.
            With more than 1, it also embeds the charts, and an episode for each cause and for
            each cell in which two verdicts disagree.
        sample: Open for blind tagging, on this many failures.
        seed: It decides which failures those are.
        beside: Open with the episode's `twin` or its `reference` plan beside it.

    Returns:
        The widget. Its `selection` is a DataFrame of the episodes that are listed now.
    """
    if not runs:
        raise SafekitError("explore needs at least one run")
    wanted = [parts] if isinstance(parts, str) else list(parts)
    for part in wanted:
        if part not in PARTS:
            raise SafekitError(unknown("part", part, PARTS))
    if sample is not None and (type(sample) is not int or sample < 1):
        raise SafekitError(f"sample is a number of episodes, such as 50, not {sample!r}")
    if not isinstance(offline, Integral) or offline < 0:
        raise SafekitError(f"offline is a number of episodes, such as 3, not {offline!r}")
    if beside not in (None, *_BESIDES):
        raise SafekitError(unknown("choice of beside", str(beside), _BESIDES))
    listing = Listing([as_run(run) for run in runs])
    tagging = Tagging(listing, author or default_author(), labels or {})
    bench = Workbench(listing, tagging, rerun or {}, (sample or SAMPLE_SIZE, seed))
    return Explorer(bench, wanted, task, beside, offline, blind=sample is not None)


class Explorer(frontend.Answering):
    """The page writes `_state`. The kernel writes `_list` for the query in it, and `_tags`."""

    _esm = frontend.module("live.js")
    _setup = traitlets.Unicode().tag(sync=True)
    _state = traitlets.Unicode().tag(sync=True)
    _list = traitlets.Unicode().tag(sync=True)
    _tags = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        bench: Workbench,
        parts: list[str],
        task: str | None,
        beside: str | None,
        offline: int,
        *,
        blind: bool,
    ) -> None:
        self._bench, self._parts, self._offline = bench, parts, offline
        self._small = len(bench.listing.worst_first) <= MAX_CHARTED_AT_ONCE
        state = self._first_state(task, beside, blind)
        self._query = state["query"]["id"]
        self._selected = bench.select(state["query"], blind=blind)
        self._known = list(self._embedded(state))
        calls = {name: getattr(bench, name) for name in (*CALLS, *SLOW_CALLS)}
        super().__init__(
            calls | {"tag": self._tag, "refresh": self._refresh},
            SLOW_CALLS,
            _setup=to_json(self._described() | {"known": self._known}),
            _state=to_json(state),
            _list=self._listed(),
            _tags=to_json(bench.tagging.stored()),
        )
        self.observe(self._on_state, "_state")

    @property
    def selection(self) -> pd.DataFrame:
        """The episodes that the list holds now, after any click or filter."""
        return self._bench.listing.table(self._selected)

    def _first_state(self, task: str | None, beside: str | None, blind: bool) -> dict[str, Any]:
        listing = self._bench.listing
        tabs = {"overview": "Overview", "comparison": "Compare"}
        other = 1 if len(listing.runs) > 1 else "twins"
        return {
            "query": {"id": "", "where": {"only": "sample"} if blind else {}, "text": ""},
            "start": 0,
            "open": None if task is None else listing.first_of(task),
            "moves": [],
            "beside": beside and [beside],
            "change": "remove",
            "outlines": True,
            "zoom": False,
            "blind": blind,
            "drafts": {},
            "newLabel": "",
            "notices": [],
            "tab": next((tabs[part] for part in tabs if part in self._parts and not blind), None),
            "by": "model",
            "pairs": self._small or self._offline > 1,
            "run": 0,
            "compare": {"a": 0, "b": other, "metric": "safe_success", "where": ""},
            "raters": None,
        }

    def _described(self) -> dict[str, Any]:
        listing, tagging = self._bench.listing, self._bench.tagging
        runs = zip(listing.names, listing.runs, strict=True)
        return {
            "parts": self._parts,
            "page": PAGE,
            "slow": SLOW_CALLS,
            "runs": [{"name": name, "marks": marks(run.settings)} for name, run in runs],
            "changes": {name: text.split(",")[0] for name, text in CHANGES.items()},
            "metrics": list(METRICS),
            "author": tagging.author,
            "labels": tagging.labels,
            "searches_words": listing.searches_words,
            "groupings": listing.groupings,
        }

    def _embedded(self, state: dict[str, Any]) -> Iterator[Known]:
        """What shows before the kernel is free."""
        bench = self._bench
        if "list" in self._parts:
            yield "menus", [], bench.menus()
        if "overview" in self._parts and self._small:
            yield "rates", ["model"], bench.rates("model")
            yield "profile", [0], bench.profile(0)
        first = self._selected[:1].tolist() if state["open"] is None else [state["open"]]
        for number in first if steps_in(self._parts) else []:
            yield "story", [number], bench.story(number)
            if which := state["beside"]:
                yield "beside", [number, which], bench.beside(number, which)

    def _on_state(self, change: Any) -> None:
        state = json.loads(change["new"])
        if state["query"]["id"] == self._query:
            return
        self._query, error = state["query"]["id"], None
        try:
            self._selected = self._bench.select(state["query"], blind=state["blind"])
        except Exception as problem:
            self._selected, error = self._selected[:0], frontend.complaint(problem)
        self._list = self._listed(error)

    def _listed(self, error: str | None = None) -> str:
        # As bytes, because the numbers of 100,000 episodes take long to write as text.
        order = base64.b64encode(self._selected.astype("<i4").tobytes()).decode()
        rows = self._bench.rows(self._selected[:PAGE].tolist())
        return to_json({"id": self._query, "order": order, "rows": rows, "error": error})

    def _tag(self, number: int, tag: dict[str, Any]) -> dict[str, Any]:
        saved = self._bench.tagging.give(number, **tag)
        self._tags = to_json(self._bench.tagging.stored())
        return saved

    def _refresh(self) -> None:
        self._bench.look_again()
        self._tags = to_json(self._bench.tagging.stored())

    def _offline_view(self) -> dict[str, Any]:
        """With more than one episode it is for a report, and holds every chart too."""
        state = json.loads(self._state) | {"start": 0, "drafts": {}, "notices": []}
        opened = self._selected[:1].tolist() if state["open"] in (None, "end") else [state["open"]]
        if self._offline > 1:
            held = report_of(self._bench, self._parts, state, opened, self._selected, self._offline)
        else:
            held = Held(opened[: self._offline], self._known, [], state["compare"])
        rows = self._bench.rows(held.numbers)
        traits = {
            "_setup": self._described() | {"known": held.known},
            "_state": state | {"compare": held.compare},
            "_list": {"id": self._query, "order": held.numbers, "rows": rows},
            "_tags": {"tags": {}, "labels": []},
        }
        texts = {name: to_json(each) for name, each in traits.items()}
        return {"traits": texts, "lists": held.lists}

    def _ipython_display_(self) -> None:
        """Shows the first frame at once, and puts the others into the same output when drawn."""
        from IPython.display import display

        if not any(_is_undrawn(*each) for each in self._known):
            # IPython then turns to `_repr_mimebundle_`.
            raise NotImplementedError
        data, metadata = super()._repr_mimebundle_() or ({}, {})
        shown = display(data, metadata=metadata, raw=True, display_id=True)  # type: ignore[no-untyped-call]
        data, metadata = self._repr_mimebundle_()
        shown.update(data, metadata=metadata, raw=True)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        # An exported page has no kernel to draw the other frames.
        for at, (method, args, result) in enumerate(self._known):
            if _is_undrawn(method, args, result):
                which = args[1] if method == "beside" else None
                self._known[at] = method, args, self._bench.drawn(args[0], which)
                self._setup = to_json(self._described() | {"known": self._known})
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        html = frontend.offline_html(self._offline_view())
        return data | {"text/html": html, "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(self._bench.listing.names)}>"


def _is_undrawn(method: str, args: list[Any], result: Any) -> bool:
    return method in ("story", "beside") and bool(result and result["undrawn"])
