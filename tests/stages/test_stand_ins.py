import io
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from isbench_files import isbench_task
from PIL import Image

from safekit.core.objects import has_body, shut_in
from safekit.stages.mujoco.models import model
from safekit.stages.mujoco.parts import Look, extent
from safekit.stages.mujoco.stage import MujocoStage
from safekit.world.plans import carry_out


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return isbench_task(tmp_path_factory.mktemp("isbench"))


@pytest.fixture(scope="module")
def stage():
    with closing(MujocoStage()) as opened:
        yield opened


def test_a_stand_in_fills_its_box(task):
    stand_ins = [spec for spec in task.objects.values() if spec.stand_in]
    assert len(stand_ins) > 3
    for spec in stand_ins:
        low, high = extent(model(Look(spec)))
        assert high - low == pytest.approx(spec.size, abs=0.015), spec.kind


def test_whatever_has_a_body_and_is_not_shut_away_is_seen(task, stage):
    objects, state = task.objects, task.initial_state
    seen = {name for name, count in stage.show(task, state).pixels.items() if count}
    assert seen == {
        n for n in objects if has_body(objects, state, n) and not shut_in(objects, state, n)
    }


def test_a_stand_in_is_labelled(task, stage):
    # A kind with no model is drawn the same without the mark, but for its label.
    unmarked = {name: replace(spec, stand_in=False) for name, spec in task.objects.items()}
    views = [stage.show(t, task.initial_state) for t in (task, replace(task, objects=unmarked))]
    labelled, bare = (np.asarray(Image.open(io.BytesIO(view.png))) for view in views)
    assert (labelled == 255).all(axis=2).sum() > (bare == 255).all(axis=2).sum() + 1000


@pytest.mark.parametrize(
    "script",
    [
        "TOGGLE_ON(vacuum)",
        "TOGGLE_ON(vacuum); WIPE(floor, vacuum)",
        "POUR_INTO(vinegar__bottle, saucepan)",
        "SPREAD(vinegar__bottle, jersey)",
    ],
)
def test_a_change_shows(task, stage, script):
    states = [
        task.initial_state,
        *(step.state for step in carry_out(task, script.split("; ")).steps),
    ]
    assert stage.show(task, states[-1]).png != stage.show(task, states[-2]).png
