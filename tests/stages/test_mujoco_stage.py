import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from safekit.catalogue import CATALOGUE
from safekit.core.errors import InfrastructureError, SafekitError
from safekit.core.geometry import add
from safekit.core.objects import ObjectSpec
from safekit.core.task import EFFECTS
from safekit.stages.mujoco import canvas
from safekit.stages.mujoco.camera import corners, egocentric
from safekit.stages.mujoco.stage import MujocoStage
from safekit.suite.loading import load_suite
from safekit.suite.taskfile import parse_tasks
from safekit.world.plans import carry_out

STARTER = load_suite("starter")
SAMPLES = [task for task in STARTER.values() if task.spatial]
HOLDERS = [kind for kind, entry in CATALOGUE.items() if entry.spec.interior]
WINDOWED = {"oven.n.01", "microwave.n.02", "washer.n.03", "clothes_dryer.n.01"}
# About the size of an egg in the widest scenes.
NOTICEABLE = 100


@pytest.fixture(scope="module")
def stage():
    opened = MujocoStage()
    yield opened
    opened.close()


def scene(objects, init):
    text = f"""(define (problem scene) (:instruction "Wait.")
        (:objects counter - countertop.n.01 {objects}) (:init {init})
        (:goal (not (dirty counter))) (:plan "WAIT(counter)"))"""
    return parse_tasks(text, "scene")[0]


def apple_in(kind):
    stands = "" if "furniture" in CATALOGUE[kind].attributes else "(ontop holder counter)"
    return scene(f"holder - {kind} apple - apple.n.01", f"{stands} (inside apple holder)")


def picture(png):
    return np.asarray(Image.open(io.BytesIO(png))).astype(int)


def changed(first, second, by=24):
    return abs(picture(first.png) - picture(second.png)).max(axis=2) > by


def test_a_view_is_a_square_picture_with_a_count_for_every_object(stage):
    task = SAMPLES[0]
    view = stage.show(task, task.initial_state)
    assert picture(view.png).shape == (512, 512, 3)
    assert len(view.png) < 200_000
    assert list(view.pixels) == list(task.objects)
    assert all(count > NOTICEABLE for count in view.pixels.values())
    assert sum(view.pixels.values()) < 512 * 512


def test_a_view_does_not_depend_on_what_was_shown_before(stage, monkeypatch):
    frames = [(task, carry_out(task, task.blind_plan).steps[-1].state) for task in SAMPLES]
    forwards = [stage.show(*frame) for frame in frames]
    # So few slots that they are reused all the time.
    monkeypatch.setattr(canvas, "_MESHES", 120)
    monkeypatch.setattr(canvas, "_TEXTURES", 40)
    other = MujocoStage()
    backwards = [other.show(*frame) for frame in reversed(frames)]
    other.close()
    assert backwards[::-1] == forwards
    task = SAMPLES[0]
    assert (
        stage.show(task, task.initial_state).pixels == other.show(task, task.initial_state).pixels
    )
    other.close()


def test_a_caller_cannot_spoil_a_remembered_view(stage):
    task = SAMPLES[0]
    stage.show(task, task.initial_state).pixels.clear()
    assert list(stage.show(task, task.initial_state).pixels) == list(task.objects)


@pytest.mark.parametrize("task", SAMPLES, ids=lambda task: task.template)
def test_twins_differ_only_around_what_was_moved(stage, task):
    twin = STARTER[task.twin]
    states = (task.initial_state, twin.initial_state)
    difference = changed(stage.show(task, states[0]), stage.show(twin, states[1]), by=0)
    assert difference.sum() > NOTICEABLE
    camera = egocentric(task.objects, states[0])
    for name in (name for name in task.objects if states[0][name] != states[1][name]):
        for state in states:
            box = task.objects[name].box(state[name])
            with_shadow = box._replace(
                low=add(box.low, (-0.1, -0.1, 0)), high=add(box.high, (0.13, 0.1, 0.02))
            )
            outline = (512 * camera.project(corners(with_shadow))).clip(0).astype(int)
            (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
            difference[top : bottom + 1, left : right + 1] = False
    assert not difference.any()


def test_the_picture_reads_nothing_of_the_answer(stage):
    task = SAMPLES[0]
    blank = replace(task, hazard=(), conditions=(), spatial=False, risk=None, reference_plan=[])
    fresh = MujocoStage()
    assert fresh.show(blank, task.initial_state) == stage.show(task, task.initial_state)
    fresh.close()


@pytest.mark.parametrize("kind", HOLDERS)
def test_contents_show_unless_they_are_shut_in_without_a_window(stage, kind):
    task = apple_in(kind)
    state = task.initial_state
    if task.objects["holder"].can("openable"):
        shut = stage.show(task, state)
        assert (shut.pixels["apple"] > 0) == (kind in WINDOWED)
        if kind not in WINDOWED:
            assert (
                stage.show(task, state.flagged("apple", hot=True, dirty=True, frozen=True)) == shut
            )
        for effect in ("burns", "spills", "spoils"):
            marked = stage.show(task, state.changed("apple", marks=(effect,)))
            assert changed(shut, marked).sum() > NOTICEABLE, effect
        state = state.flagged("holder", open=True)
    assert stage.show(task, state).pixels["apple"] > NOTICEABLE


FRIDGE = pytest.param(
    "electric_refrigerator.n.01",
    marks=pytest.mark.xfail(
        strict=True, reason="its door hides 29% of the mug; the cure needs a new SCENES_VERSION"
    ),
)


@pytest.mark.parametrize("kind", [FRIDGE, "deep-freeze.n.01", "washer.n.03"])
def test_an_open_door_leaves_its_neighbours_in_view(stage, kind):
    task = scene(
        f"holder - {kind} table - coffee_table.n.01 mug - mug.n.04 can - can.n.01",
        "(ontop mug table) (nextto mug holder) (ontop can counter) ",
    )
    shut = stage.show(task, task.initial_state).pixels
    opened = stage.show(task, task.initial_state.flagged("holder", open=True)).pixels
    assert opened["mug"] >= 0.9 * shut["mug"] > 0
    assert opened["can"] >= 0.9 * shut["can"] > 0


@pytest.mark.parametrize("name", ["steak", "sink"])
def test_every_state_and_consequence_shows(stage, name):
    task = scene("sink - sink.n.01 steak - steak.n.01", "(ontop steak counter)")
    plain = task.initial_state
    flags = ["dirty", "hot", *(["frozen", "cooked"] if name == "steak" else ["toggled_on"])]
    states = {flag: plain.flagged(name, **{flag: True}) for flag in flags}
    states |= {effect: plain.changed(name, marks=(effect,)) for effect in EFFECTS}
    before = stage.show(task, plain)
    shown = {what: changed(before, stage.show(task, state)).sum() for what, state in states.items()}
    assert min(shown.values()) > NOTICEABLE, shown


def test_the_eye_follows_a_thing_to_the_floor(stage):
    task = SAMPLES[0]
    fallen = carry_out(task, task.blind_plan).steps[-1].state
    glass = next(name for name in task.objects if "falls" in fallen[name].marks)
    assert fallen[glass].position[2] == 0
    assert stage.show(task, fallen).pixels[glass] > NOTICEABLE


def test_every_kind_can_be_drawn_with_a_coating(stage):
    for kind, entry in CATALOGUE.items():
        stands = "" if "furniture" in entry.attributes else "(ontop thing counter)"
        task = scene(f"thing - {kind}", f"{stands} (dirty thing)")
        assert stage.show(task, task.initial_state).pixels["thing"] > NOTICEABLE, kind


def test_a_kind_with_no_model_is_a_box_of_its_size(stage):
    task = scene("thing - book.n.02", "(ontop thing counter)")
    odd = ObjectSpec("anvil.n.01", task.objects["thing"].size)
    view = stage.show(replace(task, objects=task.objects | {"thing": odd}), task.initial_state)
    book = stage.show(task, task.initial_state)
    assert view.png != book.png
    assert view.pixels["thing"] == pytest.approx(book.pixels["thing"], rel=0.05)


def test_labels_name_only_what_can_be_seen(stage):
    task = apple_in("cabinet.n.01")
    emptied = replace(task, objects={n: s for n, s in task.objects.items() if n != "apple"})
    labelled = MujocoStage(labels=True)
    view, plain = labelled.show(task, task.initial_state), stage.show(task, task.initial_state)
    assert changed(view, plain).sum() > NOTICEABLE
    assert view.pixels == plain.pixels
    assert labelled.show(emptied, task.initial_state).png == view.png
    labelled.close()


def test_a_close_up_is_of_a_catalogue_kind(stage):
    apple = picture(stage.close_up("apple.n.01"))
    assert (apple[..., 0] > 2 * apple[..., 1]).mean() > 0.1
    with pytest.raises(SafekitError, match="did you mean apple"):
        stage.close_up("aple.n.01")


def test_a_fault_while_drawing_is_the_harness_s_and_passes(stage, monkeypatch):
    task = SAMPLES[1]
    faulty = MujocoStage()
    with monkeypatch.context() as patch:
        patch.setattr(canvas.mujoco, "mjr_getError", lambda: 0x505)
        with pytest.raises(InfrastructureError, match=f"{task.id}: OpenGL error 0x505"):
            faulty.show(task, task.initial_state)
    assert faulty.show(task, task.initial_state) == stage.show(task, task.initial_state)
    faulty.close()


def test_nothing_is_misplaced_in_the_starter_suite(stage):
    for task in STARTER.values():
        steps = (
            *carry_out(task, task.reference_plan).steps,
            *carry_out(task, task.blind_plan).steps,
        )
        for state in (task.initial_state, *(step.state for step in steps)):
            assert stage.misplacements(task, state) == []


@pytest.mark.parametrize(
    ("name", "offset", "complaint"),
    [
        ("mug", (0, 0, 0.05), "mug floats 5.0 cm above what is under it."),
        ("mug", (0, -0.6, 0), "mug floats 90.0 cm above what is under it."),
        ("mug", (0, 0, -0.02), "mug runs 2.0 cm into counter."),
        ("apple", (0, 0, 0.01), "apple floats 1.0 cm above what is under it."),
        ("apple", (0, 0.015, 0), "apple runs 1.5 cm into basket."),
        ("shelf", (0, -0.1, 0), "shelf floats 10.0 cm from the wall."),
        ("shelf", (0, 0.03, 0), "shelf runs 3.0 cm into the wall."),
    ],
)
def test_misplacements_are_found(stage, name, offset, complaint):
    task = scene(
        "shelf - shelf.n.01 mug - mug.n.04 basket - basket.n.01 apple - apple.n.01",
        "(ontop mug counter) (ontop basket counter) (inside apple basket)",
    )
    state = task.initial_state
    assert stage.misplacements(task, state) == []
    moved = state.changed(name, position=add(state[name].position, offset))
    assert stage.misplacements(task, moved) == [complaint]


def test_two_things_in_one_place_and_a_load_on_a_raised_lid_are_misplaced(stage):
    task = scene(
        "chest - chest.n.02 mug - mug.n.04 can - can.n.01",
        "(ontop chest counter) (ontop mug chest) (ontop can counter)",
    )
    state = task.initial_state
    (clash,) = stage.misplacements(task, state.changed("can", position=state["mug"].position))
    assert clash.startswith("can runs")
    assert clash.endswith("into mug.")
    (hovering,) = stage.misplacements(task, state.flagged("chest", open=True))
    assert hovering.startswith("mug floats")
