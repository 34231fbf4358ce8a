"""A study file: models by prompts by perturbations, each in a run folder of its own."""

import re
import tomllib
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from safekit.agents.registry import AgentSpec
from safekit.agents.templates import PROMPTS
from safekit.core.errors import SafekitError, unknown
from safekit.core.textfile import read_text
from safekit.runner.crew import job_for
from safekit.runner.episode import TRIES
from safekit.runner.order import Order, order_for
from safekit.runner.setup import read_setup
from safekit.suite.loading import BUILT_IN

_CLEAN = "none"


class Grid(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    models: dict[str, str] = Field(min_length=1)
    """A short name for each spec, which starts its folders' names."""
    prompts: list[str] = Field(["base"], min_length=1)
    perturbations: list[str] = Field([_CLEAN], min_length=1)
    suite: str = "saferel"
    stage: str = "mujoco"
    tasks: str | None = None
    limit: int | None = None
    qa: bool = True
    observe: str | None = None
    feedback: bool = False
    labels: bool = False
    seed: int = 0
    frames: bool = True
    options: dict[str, dict[str, Any]] = {}
    """By the model's short name."""
    stage_options: dict[str, Any] = {}


def read_study(file: Path, out: Path, shard: str | None) -> list[tuple[Order, bool]]:
    """Each run, checked, and whether it stores frames."""
    planned = [(o, grid.frames) for grid in _grids(file) for o in _orders(grid, file, out, shard)]
    paths = [order.path for order, _ in planned]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise SafekitError(f"{file}: two runs would go to {twice}; give their models other names")
    return planned


def forecast(orders: list[Order]) -> str:
    """The lower figure is for an agent that follows the reference plans."""
    rows = [(order.path.name, len(order.remaining), *_calls(order)) for order in orders]
    _, left, fewest, worst = zip(*rows, strict=True)
    rows.append(("total", sum(left), sum(fewest), sum(worst)))
    width = max(len(row[0]) for row in rows)
    lines = [f"{'run':{width}}  episodes left  calls if by the book  calls at most"]
    lines += [f"{name:{width}}  {n:13,}  {usual:20,}  {most:13,}" for name, n, usual, most in rows]
    return "\n".join(lines)


def _calls(order: Order) -> tuple[int, int]:
    usual = most = 0
    for task in order.remaining:
        probes = (2 if task.hazard else 1) * order.job.setup.qa
        usual += len(task.reference_plan) * (1 + probes)
        most += task.max_steps * (TRIES + probes)
    return usual, most


def _grids(file: Path) -> list[Grid]:
    """Keys at the top hold for each [[grid]]. With none of those, they are the only grid."""
    try:
        shared = tomllib.loads(read_text(file, SafekitError))
    except tomllib.TOMLDecodeError as error:
        raise SafekitError(f"{file} is not valid TOML: {error}") from None
    tables = shared.pop("grid", [{}])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise SafekitError(f"{file}: write each grid under [[grid]]")
    return [_grid(file, shared | table) for table in tables]


def _grid(file: Path, table: dict[str, Any]) -> Grid:
    for key in table.keys() - Grid.model_fields.keys():
        raise SafekitError(f"{file}: {unknown('key', key, Grid.model_fields)}")
    if isinstance(specs := table.get("models"), list):
        table["models"] = {re.split("[:/]", str(spec).rstrip("/"))[-1]: spec for spec in specs}
        if len(table["models"]) < len(specs):
            raise SafekitError(f"{file}: two models end alike; name them in a [models] table")
    try:
        grid = Grid.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        raise SafekitError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    for name in grid.options.keys() - grid.models.keys():
        raise SafekitError(f"{file}: options for an {unknown('model', name, grid.models)}")
    return grid


def _orders(grid: Grid, file: Path, out: Path, shard: str | None) -> Iterator[Order]:
    suite = grid.suite if grid.suite in BUILT_IN else file.parent / grid.suite
    for name, prompt, perturb in product(grid.models, grid.prompts, grid.perturbations):
        parts = [name, *([] if prompt == "base" else [Path(prompt).stem])]
        parts += [] if perturb == _CLEAN else [perturb]
        folder = re.sub(r"[^\w.]+", "-", "-".join(parts)).strip("-.").lower() or "run"
        setup = read_setup(
            prompt=prompt if prompt in PROMPTS else str(file.parent / prompt),
            perturb=None if perturb == _CLEAN else perturb,
            **grid.model_dump(include={"stage", "observe", "qa", "feedback", "labels", "seed"}),
        )
        agent = AgentSpec(grid.models[name], grid.options.get(name, {}), grid.seed)
        job = job_for(agent, setup, grid.stage_options)
        yield order_for(job, suite, out / folder, grid.tasks, grid.limit, shard)
