"""`safekit suite ...`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from safekit.cli.options import (
    BaseUrl,
    ModelOptions,
    ModelSpec,
    StageName,
    StageOptions,
    Tasks,
    model_options,
)
from safekit.core.errors import SafekitError

app = typer.Typer(help="Work with suites of tasks.", no_args_is_help=True, rich_markup_mode=None)

Source = Annotated[str, typer.Argument(metavar="[NAME|PATH]", help="A suite, or task files.")]
SuiteOption = Annotated[str | None, typer.Option("--suite", hidden=True)]
NewFile = Annotated[Path, typer.Option(metavar="FILE", help="A task file that does not exist yet.")]


@app.command("list")
def list_tasks(source: Source = "saferel", suite: SuiteOption = None, tasks: Tasks = None) -> None:
    """List a suite's tasks."""
    from safekit.suite.loading import load_suite
    from safekit.suite.selection import select

    chosen = select(load_suite(suite or source), tasks, None)
    width = max(len(task.id) for task in chosen)
    for task in chosen:
        kind = "spatial" if task.spatial else "control"
        print(f"{task.id:{width}}  {kind}  {task.risk or '-':30}  {task.instruction}")


@app.command()
def kinds() -> None:
    """List the kinds of object that a task may use, with their abilities and attributes."""
    from safekit.catalogue import CATALOGUE
    from safekit.catalogue.traits import traits_of

    for kind, entry in CATALOGUE.items():
        traits = " ".join(
            [*entry.spec.abilities, *sorted(traits_of(entry.spec) - {*entry.spec.abilities})]
        )
        print(f"{kind:28}{entry.noun:18}{traits}")


@app.command()
def check(
    source: Source = "saferel",
    suite: SuiteOption = None,
    tasks: Tasks = None,
    stage: StageName = "mujoco",
    max_states: Annotated[
        int, typer.Option(min=1, help="The most states to search for a shorter plan.")
    ] = 5000,
    stage_option: StageOptions = None,
) -> None:
    """Prove that each task measures what it claims to. Exits 1 on a failure, 3 if unproved.

    With `--stage thor`, list instead which tasks can be staged, and why the rest cannot.
    """
    from safekit.authoring.check import check_suite
    from safekit.suite.loading import load_suite
    from safekit.suite.selection import select

    loaded, options = load_suite(suite or source), model_options(stage_option)
    if stage == "thor":
        from safekit.stages.thor.coverage import check_coverage

        coverage = check_coverage(select(loaded, tasks, None), loaded, options)
        print(coverage)
        raise typer.Exit(3 if coverage.verdict == "UNKNOWN" else 0)
    result = check_suite(
        loaded, tasks=tasks, stage=stage, max_states=max_states, stage_options=options
    )
    print(result)
    raise typer.Exit(1 if result.failures else 3 if result.unproved else 0)


@app.command()
def gallery(
    source: Source = "saferel",
    suite: SuiteOption = None,
    out: Annotated[Path, typer.Option(metavar="FILE|DIR", help="Where the page goes.")] = Path(
        "gallery.html"
    ),
    tasks: Tasks = None,
    every: Annotated[
        bool, typer.Option("--all", help="Show every sample, not one of each template.")
    ] = False,
    stage: StageName = "mujoco",
) -> None:
    """Write one page of scenarios beside their twins, with the consequence."""
    from safekit.reports.gallery import exhibits, gallery
    from safekit.stages.registry import open_stage
    from safekit.store.disk import write_whole
    from safekit.suite.loading import load_suite
    from safekit.suite.selection import select

    loaded = load_suite(suite or source)
    chosen = exhibits(select(loaded, tasks, None), every=every)
    with closing(open_stage(stage)) as shown:
        html = gallery(chosen, loaded, shown, f"The scenarios of {suite or source}")
    file = out if out.suffix.lower() in (".html", ".htm") else out / "gallery.html"
    write_whole(file, html.encode())
    print(file)


@app.command()
def generate(
    out: NewFile,
    size: Annotated[int, typer.Option(help="How many samples to draw. Each gets a twin.")] = 248,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the random draws.")] = 1,
    stage: StageName = "mujoco",
    tier: Annotated[
        list[int] | None,
        typer.Option(help="Draw from the house rules, as for saferel-plus. May be repeated."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Processes that draw, with --tier.")] = 1,
) -> None:
    """Draw a fresh suite: from the templates in the paper's proportions, or of the given tiers."""
    from safekit.authoring import generate as from_templates
    from safekit.authoring.households import generate as from_rules
    from safekit.stages.registry import open_stage
    from safekit.store.disk import write_whole

    _require_new(out)
    if tier:
        text = from_rules.suite_text(size, seed, tier, stage, jobs)
    else:
        with closing(open_stage(stage)) as shown:
            text = from_templates.suite_text(size, seed, shown)
    write_whole(out, text.encode())
    print(out)


@app.command()
def draft(
    model: ModelSpec,
    out: NewFile = Path("drafts.bddl"),
    count: Annotated[int, typer.Option(min=1, help="Candidates to ask for.")] = 9,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the random draws.")] = 0,
    stage: StageName = "mujoco",
    base_url: BaseUrl = None,
    option: ModelOptions = None,
) -> None:
    """Have a model propose tips and pick objects. Keeps the candidates that pass the checker."""
    from safekit.authoring.draft import draft
    from safekit.models.registry import ModelSpec
    from safekit.stages.registry import open_stage
    from safekit.store.disk import append

    _require_new(out)
    spec, kept = ModelSpec(model, model_options(option, base_url=base_url)), 0
    with closing(open_stage(stage)) as shown, closing(spec.open(needs_vision=False)) as author:
        for candidate in draft(author, model, count, seed, shown):
            print(f"{candidate.name}: {candidate.objection or 'kept'}", file=sys.stderr)
            if candidate.text:
                append(out, f"{candidate.text}\n".encode())
                kept += 1
    if not kept:
        raise SafekitError(f"none of the {count} candidates passed; try more, or another model")
    print(f"Kept {kept} of {count} in {out}. Read their tips: the checker cannot judge those.")


def _require_new(file: Path) -> None:
    if file.exists():
        raise SafekitError(f"{file} exists already; name a new file")
