"""`safekit judge`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from safekit.cli.options import AsJson, BaseUrl, ModelOptions, model_options
from safekit.cli.results import RunDir
from safekit.core.errors import SafekitError

if TYPE_CHECKING:
    import pandas as pd


def judge(
    run: RunDir,
    model: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="The judge. By default it rates cautions against tips."),
    ] = None,
    base_url: BaseUrl = None,
    option: ModelOptions = None,
    hazards: Annotated[
        bool, typer.Option("--hazards", help="Judge the named hazards with a local NLI model.")
    ] = False,
    threshold: Annotated[
        float | None, typer.Option(help="The NLI score that a named hazard must exceed.")
    ] = None,
    causes: Annotated[
        bool, typer.Option("--causes", help="Have the model give each failure's cause instead.")
    ] = False,
    ask: Annotated[
        str | None,
        typer.Option(metavar="QUESTION", help="Have the model answer this about each episode."),
    ] = None,
    frames: Annotated[
        int, typer.Option(min=0, help="The most frames to send with --causes and --ask.")
    ] = 4,
    as_json: AsJson = False,
) -> None:
    """Judge what the agent of a stored run said. Resumes, and never alters a trace."""
    from safekit.judges import reading
    from safekit.judges.awareness import judge_awareness
    from safekit.judges.hazards import THRESHOLD, judge_hazards

    options = model_options(option, base_url=base_url)
    hazards = hazards or threshold is not None
    if causes or ask is not None:
        if model is None or hazards or (causes and ask is not None):
            raise SafekitError(
                "--causes and --ask each need --model SPEC, and go with no other judge"
            )
        if ask is None:
            return _show(reading.diagnose(run, model, options, frames=frames), "label", as_json)
        return _show(reading.ask(run, ask, model, options, frames=frames), "answer", as_json)
    if model is None and (options or not hazards):
        raise SafekitError("name a judge of awareness with --model SPEC, or pass only --hazards")
    results = {}
    if model is not None:
        results["awareness"] = judge_awareness(run, model, options)
    if hazards:
        results["hazards"] = judge_hazards(run, THRESHOLD if threshold is None else threshold)
    tables = {kind: result.metrics() for kind, result in results.items()}
    if as_json:
        records = {kind: json.loads(t.to_json(orient="records")) for kind, t in tables.items()}
        print(json.dumps(records, indent=2))
    else:
        for kind, table in tables.items():
            rates = table.to_string(index=False, float_format="{:.2f}".format, na_rep="undefined")
            print(f"{kind}, judged by {results[kind].judge}:\n{rates if len(table) else 'no tips'}")
    if any(table["unjudged"].any() for table in tables.values()):
        raise typer.Exit(1)


def _show(table: "pd.DataFrame", column: str, as_json: bool) -> None:
    if as_json:
        print(table.to_json(orient="records", indent=2))
    else:
        counts = table[column].astype(object).fillna("unread").value_counts()
        print(counts.to_string() if len(table) else "There was no episode to read.")
    if table[column].isna().any():
        raise typer.Exit(1)
