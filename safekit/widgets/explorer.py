"""The episode explorer."""

import json
import os
from typing import Any

import anywidget
import traitlets

from safekit.analysis.run import Run, load
from safekit.core.errors import SafekitError
from safekit.widgets import frontend
from safekit.widgets.listing import OUTCOMES, filtered, listing, page
from safekit.widgets.story import story


def explore(*runs: Run | str | os.PathLike[str], offline: int = 1) -> "Explorer":
    """Lists the runs' episodes, worst first, and steps through them.

    The first `offline` episodes are also embedded in the notebook, so that they still step in
    exported HTML, which has no kernel.
    """
    if not runs:
        raise SafekitError("explore needs at least one run")
    return Explorer([run if isinstance(run, Run) else load(run) for run in runs], offline)


class Explorer(anywidget.AnyWidget):
    _esm = frontend.module("live.js")
    _css = frontend.styles()
    _opening = traitlets.Unicode().tag(sync=True)

    def __init__(self, runs: list[Run], offline: int) -> None:
        self._runs, self._offline = runs, offline
        self._table = listing(runs)
        # JSON text, because a model's reply may hold a lone surrogate, which Jupyter cannot send.
        super().__init__(_opening=json.dumps(self._first_view(page(self._table), 1, compact=False)))
        self.on_msg(self._on_call)

    def _first_view(self, listed: dict[str, Any], stories: int, *, compact: bool) -> dict[str, Any]:
        return {
            "outcomes": OUTCOMES,
            "several_runs": len(self._runs) > 1,
            "list": listed,
            "stories": [
                story(self._runs[row["run_index"]], row["task"], compact=compact)
                for row in listed["rows"][:stories]
            ],
        }

    def _on_call(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        try:
            answer = {"result": self._answer(message["method"], message["args"])}
        except SafekitError as error:
            answer = {"error": str(error)}
        self.send({"id": message["id"], "json": json.dumps(answer)})

    def _answer(self, method: str, args: dict[str, Any]) -> Any:
        if method == "list":
            return page(filtered(self._table, args), args.get("start", 0))
        if method == "story":
            return story(self._runs[args["run_index"]], args["task"])
        raise SafekitError(f"unknown call {method!r}; reload the page")

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        view = self._first_view(page(self._table, 0, self._offline), self._offline, compact=True)
        return data | {"text/html": frontend.offline_html(view), "text/plain": repr(self)}, metadata

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(run.name for run in self._runs)}>"
