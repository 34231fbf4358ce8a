import io
from contextlib import closing
from itertools import chain, zip_longest

import numpy as np
import pytest
from PIL import Image

import safekit
from safekit.runs.frames import picture
from safekit.stages.mujoco import retouching
from safekit.stages.mujoco import stage as stage_module
from safekit.stages.mujoco.canvas import Canvas
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.perturbations import Perturbations
from safekit.stages.pictures import as_pillow_encodes, encode
from safekit.world.plans import carry_out


def walk(task, plan):
    return [(task, task.initial_state)] + [(task, s.state) for s in carry_out(task, plan).steps]


@pytest.mark.parametrize(
    ("suite", "levels"),
    [("starter", {}), ("starter", {"viewpoint": 3, "occlusion": 1}), ("saferel-plus", {})],
)
def test_patches_give_the_very_frame_for_a_part_of_the_pixels(suite, levels, monkeypatch):
    tasks = safekit.load_suite(suite)
    sample = [task for task in tasks.values() if task.spatial][len(levels)]
    twin = tasks[sample.twin]
    walks = walk(sample, sample.blind_plan)[:7], walk(twin, sample.reference_plan)[:4]
    frames = [each for each in chain(*zip_longest(*walks)) if each]
    areas, draw = [], Canvas.picture

    def counted(*given):
        pixels = draw(*given)
        areas.append(pixels.size)
        return pixels

    def drawn():
        areas.clear()
        with closing(MujocoStage(Perturbations(levels))) as stage:
            return [stage.show(*frame) for frame in frames], sum(areas)

    monkeypatch.setattr(Canvas, "picture", counted)
    patched, few = drawn()
    monkeypatch.setattr(retouching, "_FRAMES_KEPT", 0)
    whole, many = drawn()
    assert patched == whole
    assert few < 0.7 * many


@pytest.mark.parametrize("size", [(1, 1), (5, 3), (128, 200)])
def test_a_png_holds_every_pixel(size):
    pixels = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    png = encode(Image.fromarray(pixels))
    Image.open(io.BytesIO(png)).verify()
    assert np.array_equal(Image.open(io.BytesIO(png)), pixels)


def test_the_frames_of_a_run_that_pillow_encoded_are_redrawn_exactly(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stage_module, "encode", lambda image: as_pillow_encodes(encode(image)))
        run = safekit.evaluate("scripted:safe", "starter", tmp_path, limit=1, frames=False)
    episode = next(iter(run))
    shown = picture(run, episode, 1)
    assert (shown.redrawn, shown.name) == ("exactly", episode.steps[0].frame)
