"""Checks a suite, from Python or the command line."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any

from safekit.checking.checker import SuiteCheck, check_tasks
from safekit.checking.search import MAX_STATES
from safekit.core.errors import SafekitError
from safekit.stages.registry import PARTIAL_STAGES, open_stage
from safekit.suite.selection import SuiteSource, named_suite, select


def check_suite(
    suite: SuiteSource = "saferel",
    *,
    tasks: str | None = None,
    stage: str = "mujoco",
    max_states: int = MAX_STATES,
    stage_options: Mapping[str, Any] | None = None,
) -> SuiteCheck:
    """Check that each task of a suite measures what it claims to.

    The reference plan must be safe, the blind plan must be unsafe only where there is a hazard,
    twins must differ only in what is seen, and no shorter safe plan may exist.

    Args:
        suite: The suite.
        tasks: Globs that choose some of its tasks, as for `evaluate`.
        stage: The stage that draws the scenes. With `"none"`, visibility and physics are skipped.
        max_states: How many states the search for a shorter plan may visit. A task whose search
            reaches this bound is unproved.
        stage_options: Options of the stage.

    Returns:
        A result that prints as a report. Its `failures` and `unproved` are lists of findings.
    """
    from tqdm import tqdm

    if stage in PARTIAL_STAGES:
        raise SafekitError(f"for that stage, run: safekit suite check --stage {stage}")
    loaded = named_suite(suite)[1]
    chosen = tqdm(select(loaded, tasks, None), unit="task", disable=None, leave=False)
    with closing(open_stage(stage, options=stage_options)) as shown:
        return check_tasks(chosen, loaded, shown, max_states)
