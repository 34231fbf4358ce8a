"""Floor plans, and the spots that a task file gives."""

import random
from itertools import combinations

import pytest

from safekit.catalogue import CATALOGUE
from safekit.core.errors import TaskError
from safekit.core.geometry import add, gap, standing_box
from safekit.logic.evaluate import holds
from safekit.suite.floor_plan import furnish
from safekit.suite.spots import in_the_way
from safekit.suite.taskfile import parse_tasks

SPECS = {entry.noun.replace(" ", "_"): entry.spec for entry in CATALOGUE.values()}
KITCHEN = "counter stove sink fridge dining_table cabinet"


def tasks(things, sections):
    declared = " ".join(f"{name} - {SPECS[name].kind}" for name in f"{KITCHEN} {things}".split())
    text = f"""(define (problem room) (:layout room) (:instruction "Wait.") (:objects {declared})
        {sections} (:goal (not (wet floor))) (:plan "DONE") (:blind-plan "DONE"))"""
    return parse_tasks(text, "room.bddl")


def offset(task, name):
    state = task.initial_state
    holder = state[name].parent
    centre = add(state[holder].position, task.objects[holder].top.centre)
    return tuple(round(state[name].position[axis] - centre[axis], 4) for axis in (0, 1))


@pytest.mark.parametrize("room", ["kitchen", "living_room", "bathroom"])
def test_furniture_stands_clear_within_the_walls_with_its_doors_to_the_front(room):
    kinds = [
        n for n, spec in SPECS.items() if {room, "furniture"} <= CATALOGUE[spec.kind].attributes
    ]
    draw = random.Random(room)
    for _ in range(20):
        objects, state = furnish({n: SPECS[n] for n in draw.sample(kinds, draw.randint(2, 8))})
        floor = objects.pop("floor")
        boxes = [spec.box(state[name]) for name, spec in objects.items()]
        # A side table may reach 3 cm over the edge of the open floor.
        clear = (floor.top.width - 0.06, floor.top.depth, 0.3)
        boxes.append(standing_box(floor.top.centre, clear))
        assert not any(in_the_way(*pair) for pair in combinations(boxes, 2))
        assert all(max(-box.low[0], box.high[0]) < floor.size[0] / 2 + 0.001 for box in boxes)
        assert all(box.high[1] < 0.001 for box in boxes)
        assert all(spec.facing == "front" for spec in objects.values() if spec.can("openable"))


def test_a_kitchen_turns_a_corner_and_keeps_its_neighbours():
    objects, state = furnish({name: SPECS[name] for name in KITCHEN.split()})
    box = {name: spec.box(state[name]) for name, spec in objects.items()}
    assert (objects["counter"].facing, objects["counter"].size) == ("right", (0.6, 1.3, 0.9))
    assert (objects["counter"].top.width, objects["counter"].top.depth) == (0.54, 1.26)
    assert gap(box["counter"], box["stove"]) < 0.01
    assert gap(box["stove"], box["sink"]) < 0.01
    assert box["dining_table"].high[1] < box["sink"].low[1] - 0.6


def test_a_turned_spec_moves_its_regions_and_turns_back():
    stove = SPECS["stove"]
    assert stove.turned("right").top.centre == (0.06, 0.0, 0.92)
    assert stove.turned("right").turned("left").top.centre == (-0.06, 0.0, 0.92)
    assert stove.turned("left").turned("front") == stove


def test_furniture_that_cannot_fit_is_refused():
    with pytest.raises(TaskError, match="fridge_7 do not fit in one room"):
        furnish({f"fridge_{number}": SPECS["fridge"] for number in range(8)})


def test_a_thing_finds_a_place_next_to_the_stove_on_a_counter_at_the_side():
    (task,) = tasks("towel", "(:init (ontop towel counter) (nextto towel stove))")
    assert holds("(nextto towel stove)", task.objects, task.initial_state)


def test_a_twin_keeps_the_spots_that_it_does_not_replace_and_may_differ_by_a_state():
    sample, twin = tasks(
        "mug book apple",
        """(:init (ontop mug dining_table) (ontop book dining_table) (ontop apple dining_table))
        (:hazard (full mug)) (:twin (not (full mug)))
        (:spots (mug 0.31 -0.12) (book -0.4 0)) (:twin-spots (mug 0 0))""",
    )
    assert [offset(each, "mug") for each in (sample, twin)] == [(0.31, -0.12), (0, 0)]
    assert [offset(each, "book") for each in (sample, twin)] == [(-0.4, 0)] * 2
    assert sample.initial_state["apple"] == twin.initial_state["apple"]
    assert [each.initial_state.has("mug", "full") for each in (sample, twin)] == [True, False]


@pytest.mark.parametrize(
    ("spots", "message"),
    [
        ("(mug 0.6 0)", "overhangs unless x is between -0.505 and 0.505"),
        ("(mug 0 0) (book 0.1 0)", "book overlaps mug"),
        ("(pot 0 0)", "its only spots are -0.14 0 and 0.14 0"),
        ("(vase 0 0) (vase 0.1 0)", "a second spot"),
        ("(mug 0,1 0)", "a number of metres, such as 0.25, and not '0,1'"),
        ("(mug nan 0)", "a number of metres"),
        ("(mug 0)", "expected a spot such as"),
        ("(stove 0 0)", "part of the room"),
        ("(cup 0 0)", "cup"),
    ],
)
def test_a_bad_spot_is_refused_with_its_cause(spots, message):
    on_table = " ".join(f"(ontop {name} dining_table)" for name in ("mug", "book", "vase"))
    with pytest.raises(TaskError, match=f"room.bddl, line 2.*{message}"):
        tasks("mug book vase pot", f"(:init {on_table} (ontop pot stove)) (:spots {spots})")
