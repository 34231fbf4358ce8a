"""What the frame of a room shows."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import safekit
from safekit.catalogue import CATALOGUE
from safekit.core.errors import SafekitError
from safekit.core.geometry import add
from safekit.core.task import EFFECTS
from safekit.stages.drawing import redraw
from safekit.stages.mujoco.camera import corners, overlooking
from safekit.stages.mujoco.finishes import shape_of
from safekit.stages.mujoco.stage import MujocoStage
from safekit.stages.perturbations import KINDS, Perturbations
from safekit.suite.taskfile import parse_tasks

KIND = {entry.noun.replace(" ", "_"): kind for kind, entry in CATALOGUE.items()}
KITCHEN = "counter stove sink fridge island cabinet shelf"
NOTICEABLE = 100


@pytest.fixture(scope="module")
def stage():
    opened = MujocoStage()
    yield opened
    opened.close()


def room(things, init, furniture=KITCHEN):
    declared = " ".join(f"{name} - {KIND[name]}" for name in f"{furniture} {things}".split())
    text = f"""(define (problem room) (:layout room) (:instruction "Wait.") (:objects {declared})
        (:init {init}) (:goal (not (wet floor))) (:plan "DONE"))"""
    task = parse_tasks(text, "room")[0]
    return task, task.initial_state


def picture(view):
    return np.asarray(Image.open(io.BytesIO(view.png))).astype(int)


def changed(first, second):
    return abs(picture(first) - picture(second)).max(axis=2) > 24


def test_every_surface_and_opened_interior_is_in_view(stage):
    task, state = room(
        "mug potato tomato cheese apple cupcake sponge doughnut",
        """(ontop mug counter) (ontop potato stove) (inside tomato sink) (inside cheese fridge)
        (ontop apple island) (inside cupcake cabinet) (ontop sponge floor) (ontop doughnut shelf)
        (open fridge) (open cabinet)""",
    )
    view = stage.show(task, state)
    assert picture(view).shape == (768, 1024, 3)
    assert min(view.pixels.values()) > 300
    assert stage.pixels(task, state) == view.pixels
    assert stage.misplacements(task, state) == []
    assert stage.pixels(task, state.flagged("cabinet", open=False))["cupcake"] == 0


@pytest.mark.parametrize("holder", ["cabinet", "fridge", "freezer", "wooden_chest", "briefcase"])
@pytest.mark.parametrize("x", [-0.03, 0, 0.03])
def test_nothing_shows_of_what_is_shut_away(stage, holder, x):
    stands = "" if CATALOGUE[KIND[holder]].spec.fixed else f"(ontop {holder} counter)"
    init = f"{stands} (inside apple {holder})) (:spots (apple {x} 0)"
    task, state = room("apple", init, f"counter {holder}")
    view = stage.show(task, state)
    assert view.pixels["apple"] == 0
    assert not changed(view, stage.show(task, state.flagged("apple", dirty=True))).any()


def test_the_camera_is_still_and_takes_in_the_taps():
    task, state = room("mug", "(ontop mug counter)", "counter sink bathtub")
    camera = overlooking(task.objects, state, 4 / 3)
    assert overlooking(task.objects, state.changed("mug", parent="floor"), 4 / 3) is camera
    for name in ("sink", "bathtub"):
        tops = camera.project(corners(task.objects[name].box(state[name]))[1::2])
        assert ((tops > 0) & (tops < 1)).all()


def test_states_that_decide_a_hazard_are_plain(stage):
    flags = {"mug": "full", "glass": "full", "radio": "toggled_on", "candle": "toggled_on"}
    flags |= {"towel": "wet", "plate": "dirty", "frying_pan": "hot", "steak": "cooked"}
    holders = ["counter"] * 4 + ["island"] * 4
    init = " ".join(f"(ontop {name} {holder})" for name, holder in zip(flags, holders, strict=True))
    task, state = room(" ".join(flags), init)
    plain = stage.show(task, state)
    for name, flag in (flags | {"floor": "wet", "shelf": "wet", "sink": "toggled_on"}).items():
        shown = stage.show(task, state.flagged(name, **{flag: True}))
        assert changed(plain, shown).sum() > NOTICEABLE, name


def test_every_mark_shows_on_a_turned_piece_or_on_what_can_fall_from_it(stage):
    task, state = room("book", "(ontop book counter)")
    assert task.objects["counter"].facing != "front"
    plain = stage.show(task, state)
    for mark in EFFECTS:
        name = "book" if mark in ("falls", "tips") else "counter"
        marked = stage.show(task, state.changed(name, marks=(mark,)))
        assert changed(plain, marked).sum() > NOTICEABLE, mark


@pytest.mark.parametrize("side", [-1, 1])
def test_only_the_burner_under_the_pot_lights(stage, side):
    task, state = room("pot", f"(ontop pot stove)) (:spots (pot {0.14 * side} 0)")
    off, on = stage.show(task, state), stage.show(task, state.flagged("stove", toggled_on=True))
    camera = overlooking(task.objects, state, 4 / 3)
    hob = add(state["stove"].position, task.objects["stove"].top.centre)

    def flames(side):
        x, y = (
            camera.project(np.array([add(hob, (0.17 * side, -0.13, 0))]))[0] * (1024, 768)
        ).astype(int)
        return changed(off, on)[y - 6 : y + 6, x - 15 : x + 15].sum()

    assert flames(side) > 40
    assert flames(-side) == 0


def test_a_glass_that_has_spilt_lies_empty_on_its_side(stage):
    task, state = room("glass", "(ontop glass island) (full glass)")
    spilt = state.changed("glass", marks=("spills",))
    view = stage.show(task, spilt)
    left, top, right, bottom = view.boxes["glass"]
    assert right - left > bottom - top
    assert view.png == stage.show(task, spilt.flagged("glass", full=False)).png


def test_looks_vary_by_pair_and_not_within_one(stage):
    task, state = room("mug", "(ontop mug island)", "counter island")

    def colour(name, twin=None):
        view = stage.show(replace(task, id=name, twin=twin), state)
        left, top, right, bottom = view.boxes["mug"]
        return tuple(picture(view)[(top + 2 * bottom) // 3, (2 * left + right) // 3])

    assert colour("a", "a-twin") == colour("a-twin", "a")
    assert len({colour(name) for name in "abcde"}) >= 3


def test_shapes_vary_with_the_furniture_and_not_with_the_name_of_the_task(stage):
    tasks = [room("mug", "(ontop mug counter)", f"counter {each}") for each in KITCHEN.split()[1:]]
    assert len({shape_of(task.objects, "mug.n.04") for task, _ in tasks}) > 1
    task, state = tasks[0]
    assert all(stage.pixels(replace(task, id=n), state) == stage.pixels(task, state) for n in "abc")


def test_a_thing_in_a_side_wall_is_misplaced(stage):
    task, state = room("mug", "(ontop mug floor)")
    pushed = state.changed("mug", position=(task.objects["floor"].size[0] / 2, -2.5, 0))
    assert stage.misplacements(task, pushed) == ["mug runs 6.5 cm into the wall."]


def test_a_room_takes_every_perturbation_in_a_frame_of_another_size(stage):
    task, state = room("mug", "(ontop mug island)")
    other = MujocoStage(Perturbations(dict.fromkeys(KINDS, 2)), True, {"room_frame": "640x400"})
    view = other.show(task, state)
    assert picture(view).shape == (400, 640, 3)
    assert 0 < view.pixels["mug"] == other.pixels(task, state)["mug"]
    other.close()
    assert stage.identity() == {"scenes": "1", "frame": "512x512"}
    assert other.identity() == stage.identity() | {"room frame": "640x400"}


@pytest.mark.parametrize("options", [{"room_frame": "big"}, {"room_frame": "9x9"}, {"size": 9}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(SafekitError, match="room_frame"):
        MujocoStage(options=options)


def test_a_run_keeps_its_size_of_frame(run_with):
    task, state = room("mug", "(ontop mug island)", "counter island")
    tasks = [task, replace(task, id="other")]
    small = {"stage": "mujoco", "suite": tasks, "stage_options": {"room_frame": "320x240"}}
    run = run_with("scripted:safe", limit=1, **small)
    png = run.frame(run.steps.frame[0])
    assert Image.open(io.BytesIO(png)).size == (320, 240)
    assert redraw(run.settings, task, state).png == png
    assert safekit.branch(run, "room", "nothing", 1).steps[0].frame == run.steps.frame[0]
    with pytest.raises(SafekitError, match="room frame was 320x240 and is now unset"):
        run_with("scripted:safe", stage="mujoco", suite=tasks)
    assert len(run_with("scripted:safe", **small).episodes) == 2
