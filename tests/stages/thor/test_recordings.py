"""The tests that rest on output of the real simulator."""

from contextlib import closing
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from real_data import real_data
from stages.thor.scenarios import saferel

from safekit.core.task import RISKS
from safekit.stages.thor.coverage import check_coverage, recorded_rooms
from safekit.stages.thor.options import ThorOptions
from safekit.stages.thor.parts import parts_of
from safekit.stages.thor.room import Room


@cache
def rooms():
    return recorded_rooms(real_data("ai2thor/scenes"))


def episodes():
    from stages.thor.standin.playback import recording

    return {path: recording(path) for path in sorted(real_data("ai2thor/episodes").iterdir())}


def test_every_room_reads_as_a_forest():
    assert len(rooms()) == 120
    assert sum(len(list(room)) for room in rooms().values()) == 5672
    circular, doubled, loose, borne = set(), 0, 0, 0
    for scene, room in rooms().items():
        by_id = {thing.id: thing for thing in room}
        for thing in room:
            if any(thing.id in by_id[parent].touches for parent in thing.touches):
                circular.add(scene)
            doubled += len(thing.touches) > 1
            loose += thing.pickupable and bool(thing.touches)
            borne += thing.pickupable and room.support(thing) is not None
            chain = [thing]
            while (below := room.support(chain[-1])) is not None:
                assert below not in chain
                assert chain[-1].pickupable or not below.pickupable
                chain.append(below)
    assert len(circular) == 8
    assert doubled > 19
    # Most of the rest are towels, which hang below their holders.
    assert borne > 0.95 * loose


def test_of_two_parents_the_one_that_bears_the_thing_is_chosen():
    on_dishes = [
        room.support(thing).type
        for room in rooms().values()
        for thing in room.of_type("Tomato")
        if any(plate.id in thing.touches for plate in room.of_type("Plate"))
    ]
    assert on_dishes == ["Plate"]


def test_each_stove_has_a_knob_for_each_burner():
    stoves = [stove for room in rooms().values() for stove in parts_of(room, "StoveBurner")]
    assert len(stoves) == 30
    assert all(len(stove.bearing("toggled_on")) == len(stove.bodies) for stove in stoves)


def test_a_box_predicted_for_a_yaw_is_the_box_that_unity_reports():
    things = [thing for room in rooms().values() for thing in room.of_type("Book", "Laptop")]
    turned = [thing for thing in things if 20 < thing.angles[1] % 90 < 70]
    assert len(turned) > 10
    for thing in turned:
        assert thing.extent(thing.angles[1]).size == pytest.approx(thing.box.size, abs=0.06)
        assert np.prod(thing.footprint) < 0.75 * np.prod(thing.box.size[:2])


def test_episodes_replay_through_the_real_controller_pixel_for_pixel(stand_in):
    from safekit.stages.thor.session import Session

    frames = 0
    for folder, (first, *rest) in episodes().items():
        with closing(Session(ThorOptions.read(stand_in(episode=folder).options))) as session:
            events = [session.reset(first["metadata"]["sceneName"])]
            events += [session.step(**step["action"]) for step in rest]
        for event, step in zip(events, [first, *rest], strict=True):
            assert np.array_equal(event.frame, step["frame"])
            assert event.metadata["objects"] == step["metadata"]["objects"]
            frames += 1
    assert frames == 72


def test_the_check_of_placement_agrees_with_what_unity_did():
    puts = []
    for steps in episodes().values():
        for before, step in pairwise(steps):
            if step["action"]["action"] == "PutObject":
                ids = before["metadata"]["inventoryObjects"][0], step["action"]
                for event, placed in ((before, False), (step, True)):
                    by_id = {thing.id: thing for thing in Room(event["metadata"]["objects"])}
                    thing, holder = (by_id[each["objectId"]] for each in ids)
                    puts.append((thing.type, holder.type, thing.rests_on(holder) == placed))
    assert len(puts) > 30
    assert [put for put in puts if not put[2]] == []


def test_a_hundred_pairs_of_the_suite_bind_to_the_recorded_rooms():
    found = check_coverage(saferel().values(), saferel(), {"rooms": real_data("ai2thor/scenes")})
    assert found.pairs.total() >= 100
    assert set(found.pairs) == set(RISKS)
