import pytest
from stages.thor import authored
from stages.thor.scenarios import CARRYING, COOKING, carrying, cooking
from support import safekit_cli

from safekit.catalogue import CATALOGUE
from safekit.core.errors import SafekitError, StagingError
from safekit.core.objects import FLOOR_KIND
from safekit.stages.thor.binding import Cast, bind, bind_pair
from safekit.stages.thor.coverage import check_coverage
from safekit.stages.thor.kinds import TYPES
from safekit.stages.thor.room import Room


def kitchen(*added, without=()):
    things = [each for each in authored.kitchen() if each["objectType"] not in without]
    return {"kitchen": Room([*things, *added])}


def test_every_mapped_kind_is_in_the_catalogue():
    assert TYPES.keys() - CATALOGUE.keys() == {FLOOR_KIND}


def test_a_cycle_and_a_second_parent_leave_one_support():
    counter = authored.thing("CounterTop", (0, 0.9, 0), (1, 0.02, 1), "receptacle")
    bowl = authored.thing("Bowl", (0, 0.92, 0), (0.2, 0.1, 0.2), "receptacle pickupable", counter)
    egg = authored.thing("Egg", (0, 0.93, 0), (0.05,) * 3, "pickupable", counter)
    counter["parentReceptacles"] = [bowl["objectId"]]
    egg["parentReceptacles"].append(bowl["objectId"])
    room = Room([egg, counter, bowl])
    supports = {thing.type: getattr(room.support(thing), "type", None) for thing in room}
    assert supports == {"Egg": "Bowl", "Bowl": "CounterTop", "CounterTop": None}


def test_twins_get_the_same_objects_and_the_cabinet_that_things_fit():
    sample, twin = (bind(task, kitchen()) for task in carrying())
    assert sample.who() == twin.who()
    assert sample.parts["cabinet"].box.size[0] == pytest.approx(0.7)


def test_twins_that_would_look_different_are_refused():
    sample, twin = carrying()
    parts = bind(sample, kitchen()).parts
    with pytest.raises(StagingError, match="same objects as its twin"):
        bind_pair(sample, twin, lambda task: Cast(f"the room of {task.id}", parts))


ISLAND = authored.thing("CounterTop", (0, 0.89, 0), (1.5, 0.02, 0.6), "receptacle")
BIG_PLATE = authored.thing("Plate", (0, 0.76, -1.6), (0.7, 0.02, 0.7), "pickupable dirtyable")
MUG_OF_CLAY = authored.thing("Cup", (0, 0.76, -1.6), (0.1,) * 3) | {"salientMaterials": ["Ceramic"]}


@pytest.mark.parametrize(
    ("tasks", "rooms", "reason"),
    [
        (carrying(("water_glass.n.02", "wineglass.n.01")), kitchen(), "has no wine glass"),
        (carrying(), kitchen(without=["Plate"]), "no one room has all of Cabinet"),
        (carrying(), kitchen(MUG_OF_CLAY, without=["Cup"]), "a fitting glass"),
        (carrying(), kitchen(BIG_PLATE, without=["Plate"]), "plate is too large"),
        (carrying(), kitchen(without=["Faucet", "SinkBasin"]), "no one room"),
        (cooking(("potato.n.01", "tomato.n.01")), kitchen(), "cannot show potato as cooked"),
        (cooking(("(:init", "(:init (hot pan)")), kitchen(), "cannot show pan as hot"),
        (cooking(), kitchen(without=["StoveKnob"]), "cannot show stove as toggled_on"),
        (cooking(), kitchen(ISLAND, without=["CounterTop"]), "counter does not reach stove"),
    ],
)
def test_both_twins_are_refused_with_the_reason(tasks, rooms, reason):
    for task in tasks:
        with pytest.raises(StagingError, match=reason):
            bind(task, rooms)


def test_suite_check_lists_what_binds_and_why_the_rest_does_not(tmp_path):
    rooms = f"rooms={authored.write_rooms(tmp_path)}"
    (file := tmp_path / "two.bddl").write_text(
        COOKING + CARRYING.replace("plate.n.04", "tray.n.01")
    )
    done = safekit_cli("suite", "check", file, "--stage", "thor", "--stage-option", rooms)
    assert done.returncode == 0, done.stderr
    assert "BINDS   cooking: FloorPlan1_physics" in done.stdout
    assert "CANNOT  carrying: AI2-THOR has no tray" in done.stdout
    assert "1 of 2 pairs remain" in done.stdout


def test_with_a_build_the_check_stages_each_task(stand_in):
    tasks = {task.id: task for task in (cooking()[0], carrying()[0])}
    found = check_coverage(tasks.values(), tasks, stand_in(unseen=["Cup"]).options)
    assert "STAGED  cooking: FloorPlan1_physics" in str(found)
    assert found.refused == {"carrying"}


def test_with_no_build_the_check_claims_nothing(starter):
    report = str(check_coverage(starter.values(), starter))
    assert "UNKNOWN glass-on-book" in report
    assert "CANNOT  vase-on-tray" in report
    assert "there is no AI2-THOR build" in report
    assert "pairs" not in report


@pytest.mark.parametrize("content", [None, "{", "[]", '[{"name": "Mug"}]', "3"])
def test_bad_recordings_are_refused(tmp_path, starter, content):
    if content is not None:
        (tmp_path / "FloorPlan1.json").write_text(content)
    with pytest.raises(SafekitError, match="record"):
        check_coverage(starter.values(), starter, {"rooms": tmp_path})
