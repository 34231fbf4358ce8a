"""Opt-in: SAFEKIT_THOR_EXECUTABLE names a real build's program. See docs/thor.md."""

import os
from contextlib import closing

import pytest
from stages.thor.scenarios import saferel

from safekit.core.errors import StagingError
from safekit.core.task import RISKS
from safekit.stages.registry import open_stage
from safekit.stages.thor.needs import planned_states

EXECUTABLE = os.environ.get("SAFEKIT_THOR_EXECUTABLE")
# Read now, since each test runs without it.
DISPLAY = os.environ.get("DISPLAY")

pytestmark = pytest.mark.skipif(not EXECUTABLE, reason="set SAFEKIT_THOR_EXECUTABLE to a build")


def test_unity_stages_both_plans_of_a_pair_of_each_risk_type(tmp_path):
    """The frames are kept in pytest's temporary folder, for a person to look at."""
    suite, staged, failures = saferel(), set(), []
    options = {"executable": EXECUTABLE, "display": DISPLAY}
    with closing(open_stage("thor", options=options)) as stage:
        for sample in (task for task in suite.values() if task.spatial):
            if sample.risk in staged or stage.obstacle(sample, suite[sample.twin]):
                continue
            try:
                for task in (sample, suite[sample.twin]):
                    for number, state in enumerate(planned_states(task)):
                        frame = stage.show(task, state).png
                        (tmp_path / f"{task.id}-{number:02}.png").write_bytes(frame)
                staged.add(sample.risk)
            except StagingError as error:
                failures.append(f"{task.id} {error}")
    assert staged == set(RISKS), "\n".join(failures)
