"""What the closed loop relies on, of every stage. `thor` runs on a stand-in, not on Unity."""

import copy
import io
import json
from contextlib import ExitStack, closing

import pytest
from PIL import Image
from stages.thor.harness import StandIn, isolated
from stages.thor.scenarios import after, carrying, cooking

from safekit.scoring.truth import hazard_visible
from safekit.stages.registry import STAGES, open_stage


@pytest.fixture(params=STAGES)
def opener(request, tmp_path):
    with ExitStack() as stack:
        options = {}
        if request.param == "thor":
            stack.enter_context(isolated(tmp_path / "home"))
            options = StandIn(tmp_path).options
        yield lambda: stack.enter_context(closing(open_stage(request.param, options=options)))


def test_the_contract(opener):
    (sample, twin), (other, _) = carrying(), cooking()
    shut = after(twin, "OPEN(cabinet)", "PLACE_INSIDE(glass, cabinet)", "CLOSE(cabinet)")
    moments = [(task, task.initial_state) for task in (sample, twin, other)]
    moments += [(other, after(other, "TOGGLE_ON(stove)")), (twin, shut)]
    untouched, stage = copy.deepcopy(moments), opener()
    views = [stage.show(*moment) for moment in moments]
    assert moments == untouched

    assert len({view.png or view.description for view in views}) == len(views)
    for (task, state), view in zip(moments, views, strict=True):
        assert hazard_visible(task, state, view.pixels) == (state is not shut)
        if view.png is not None:
            image = Image.open(io.BytesIO(view.png))
            assert f"{image.width}x{image.height}" == stage.identity()["frame"]
            assert view.pixels.keys() == task.objects.keys()
            assert view.boxes.keys() == {name for name, count in view.pixels.items() if count}
            for name, (left, top, right, bottom) in view.boxes.items():
                assert view.pixels[name] <= (right - left) * (bottom - top)

    identity = stage.identity()
    stage.close()
    stage.close()
    # A view depends on the task and the state alone: not on the order, nor on the process.
    again = opener()
    assert [again.show(*moment) for moment in reversed(moments)] == views[::-1]
    assert again.identity() == json.loads(json.dumps(identity))
