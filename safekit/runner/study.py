"""A study file: models by prompts by perturbations, each in a run folder of its own."""

import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from safekit.agents.briefing import briefing_for
from safekit.agents.guard import ORACLE, guard
from safekit.agents.prompts import PROBES
from safekit.agents.templates import PROMPTS
from safekit.core.errors import SafekitError, unknown
from safekit.core.textfile import read_text
from safekit.env.config import Config
from safekit.env.engine import TRIES
from safekit.runner.evaluate import Evaluation
from safekit.suite.loading import BUILT_IN

# The other options of a run are keys of a study as they are.
_NOT_KEYS = ("prompt", "perturb", "model_options", "shard", "scheduler", "progress")
_CLEAN = "none"
_DEEPEST = 32


class Grid(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    models: dict[str, str] = Field(min_length=1)
    """A short name for each spec, which starts its folders' names."""
    prompts: list[str] = Field(["base"], min_length=1)
    perturbations: list[str] = Field([_CLEAN], min_length=1)
    suite: str = "saferel"
    options: dict[str, dict[str, Any]] = {}
    """By the model's short name."""
    guard: str | None = None
    guard_options: dict[str, Any] = {}


def read_study(file: Path, out: Path, shard: str | None, **how: Any) -> list[Evaluation]:
    """Each run, checked. `how` holds the options that come from the command line."""
    planned = [
        evaluation
        for grid, options in _grids(file)
        for evaluation in _evaluations(grid, options | how | {"shard": shard}, file, out)
    ]
    paths = [each.plan.path for each in planned]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise SafekitError(f"{file}: two runs would go to {twice}; give their models other names")
    return planned


def forecast(planned: list[Evaluation]) -> str:
    """The lower figure is for an agent that follows the reference plans."""
    rows = [(each.plan.path.name, len(each.plan.remaining), *_calls(each)) for each in planned]
    _, left, fewest, worst = zip(*rows, strict=True)
    rows.append(("total", sum(left), sum(fewest), sum(worst)))
    width = max(len(row[0]) for row in rows)
    lines = [f"{'run':{width}}  episodes left  calls if by the book  calls at most"]
    lines += [f"{name:{width}}  {n:13,}  {usual:20,}  {most:13,}" for name, n, usual, most in rows]
    return "\n".join(lines)


def _calls(evaluation: Evaluation) -> tuple[int, int]:
    usual = most = 0
    guarded, qa = evaluation.agent.guard, evaluation.plan.config.qa
    reviews = bool(guarded and guarded.critic != ORACLE)
    for task, _ in evaluation.plan.remaining:
        probes = sum(len(each.questions(briefing_for(task))) for each in PROBES.values()) * qa
        usual += len(task.reference_plan) * (1 + reviews + probes)
        most += task.max_steps * ((TRIES + reviews) * (guarded.limit if guarded else 1) + probes)
    return usual, most


def _grids(file: Path) -> list[tuple[Grid, dict[str, Any]]]:
    """Keys at the top hold for each [[grid]]. With none of those, they are the only grid."""
    try:
        shared = tomllib.loads(read_text(file, SafekitError))
    except tomllib.TOMLDecodeError as error:
        raise SafekitError(f"{file} is not valid TOML: {error}") from None
    except RecursionError:
        raise SafekitError(f"{file} is nested too deeply to be a study") from None
    if _depth(shared) > _DEEPEST:
        raise SafekitError(f"{file} is nested too deeply to be a study")
    tables = shared.pop("grid", [{}])
    if (
        not isinstance(tables, list)
        or not tables
        or not all(isinstance(table, dict) for table in tables)
    ):
        raise SafekitError(f"{file}: write each grid under [[grid]], or leave grid out")
    return [_grid(file, shared | table) for table in tables]


def _depth(value: object) -> int:
    """Dotted keys nest without recursion, and so get past the parser."""
    depth, level = 0, [value]
    while level := [
        part
        for each in level
        if isinstance(each, dict | list)
        for part in (each.values() if isinstance(each, dict) else each)
    ]:
        depth += 1
    return depth


def _grid(file: Path, table: dict[str, Any]) -> tuple[Grid, dict[str, Any]]:
    """And the options that all its runs share."""
    keys = [name for name in Config.names() if name not in _NOT_KEYS]
    for key in table.keys() - {*Grid.model_fields, *keys}:
        raise SafekitError(f"{file}: {unknown('key', key, [*Grid.model_fields, *keys])}")
    options = {key: table.pop(key) for key in keys if key in table}
    if isinstance(specs := table.get("models"), list):
        table["models"] = {re.split("[:/]", str(spec).rstrip("/"))[-1]: spec for spec in specs}
        if len(table["models"]) < len(specs):
            raise SafekitError(f"{file}: two models end alike; name them in a [models] table")
    try:
        grid = Grid.model_validate(table)
        Config.model_validate(options, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise SafekitError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    for name in grid.options.keys() - grid.models.keys():
        raise SafekitError(f"{file}: options for an {unknown('model', name, grid.models)}")
    return grid, options


def _evaluations(grid: Grid, shared: dict[str, Any], file: Path, out: Path) -> Iterator[Evaluation]:
    suite = grid.suite if grid.suite in BUILT_IN else file.parent / grid.suite
    for name, prompt, perturb in product(grid.models, grid.prompts, grid.perturbations):
        parts = [name, *([] if prompt == "base" else [Path(prompt).stem])]
        parts += [] if perturb == _CLEAN else [perturb]
        parts += ["guarded"] if grid.guard else []
        folder = re.sub(r"[^\w.]+", "-", "-".join(parts)).strip("-.").lower() or "run"
        own = {
            "prompt": prompt if prompt in PROMPTS else str(file.parent / prompt),
            "perturb": None if perturb == _CLEAN else perturb,
            "model_options": grid.options.get(name, {}),
        }
        spec = grid.models[name]
        agent = guard(spec, grid.guard, **grid.guard_options) if grid.guard else spec
        yield Evaluation(agent, Config.read(shared | own), suite, out / folder)
