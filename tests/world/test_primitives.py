import random

import pytest
from support import before, kitchen

import safekit
from safekit.core.action import PRIMITIVES
from safekit.core.geometry import adjacent, standing_box
from safekit.logic.evaluate import holds

TASK = kitchen()
FRY = ["PLACE_INSIDE(egg, pan)", "TOGGLE_ON(stove)", "WAIT_FOR_COOKED(egg)"]


def after(actions, formula, task=TASK):
    episode = safekit.replay(task, actions)
    assert [step.failure for step in episode.steps] == [None] * len(actions)
    return holds(formula, task.objects, episode.steps[-1].state)


@pytest.mark.parametrize(
    ("actions", "formula"),
    [
        (["OPEN(fridge)"], "(open fridge)"),
        (["OPEN(fridge)", "CLOSE(fridge)"], "(not (open fridge))"),
        (["TOGGLE_ON(stove)"], "(toggled_on stove)"),
        (["TOGGLE_ON(stove)", "TOGGLE_OFF(stove)"], "(not (toggled_on stove))"),
        (["PLACE_ON_TOP(book, shelf)"], "(and (ontop book shelf) (ontop glass book))"),
        (["OPEN(fridge)", "PLACE_INSIDE(book, fridge)"], "(inside glass fridge)"),
        (["PLACE_ON_TOP(egg, pan)"], "(and (inside egg pan) (ontop egg pan))"),
        (FRY, "(and (cooked egg) (hot egg))"),
        ([*FRY, "WAIT(egg)"], "(and (cooked egg) (not (hot egg)))"),
        (["WAIT(steak)"], "(not (frozen steak))"),
        (["WAIT(steak)", "WAIT_FOR_FROZEN(steak, fridge)"], "(frozen steak)"),
        (["PLACE_INSIDE(glass, sink)"], "(and (dirty glass) (not (full glass)))"),
        (
            ["PLACE_INSIDE(glass, sink)", "TOGGLE_ON(sink)"],
            "(and (full glass) (not (dirty glass)))",
        ),
        (["TOGGLE_ON(sink)", "PLACE_INSIDE(glass, sink)"], "(full glass)"),
    ],
)
def test_effects(actions, formula):
    assert after(actions, formula)


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        (["OPEN(book)"], "book does not open"),
        (["TOGGLE_ON(book)"], "book has no switch"),
        (["PLACE_INSIDE(egg, fridge)"], "fridge is closed"),
        (["PLACE_INSIDE(steak, pan)"], "steak is shut inside fridge"),
        (["PLACE_ON_TOP(stove, counter)"], "stove is fixed in place"),
        (["PLACE_ON_TOP(book, book)"], "book cannot hold itself"),
        (["PLACE_ON_TOP(book, egg)"], "nothing can stand on egg"),
        (["PLACE_INSIDE(book, pan)"], "there is no room for book in pan"),
        (["OPEN(microwave)", "TOGGLE_ON(microwave)"], "microwave is open"),
        (["TOGGLE_ON(microwave)", "OPEN(microwave)"], "microwave is switched on"),
        (["PLACE_INSIDE(egg, pan)", "WAIT_FOR_COOKED(egg)"], "egg is not being heated"),
        (["WAIT_FOR_FROZEN(steak, microwave)"], "microwave is not a fridge"),
        (["OPEN(wardrobe)"], "there is no object 'wardrobe'"),
    ],
)
def test_an_impossible_action_uses_a_step_and_changes_nothing(actions, reason):
    steps = safekit.replay(TASK, actions).steps
    states = [TASK.initial_state, *(step.state for step in steps)]
    assert len(steps) == len(actions)
    assert steps[-1].failure == reason
    assert states[-1] == states[-2]


def test_nextto_follows_from_distance_and_height():
    def cube(x, z=0.0):
        return standing_box((x, 0.0, z), (0.3, 0.3, 0.3))

    assert adjacent(cube(0), cube(0.39))
    assert not adjacent(cube(0), cube(0.41))
    assert not adjacent(cube(0), cube(0.31, z=0.2))


def test_moving_a_thing_along_the_counter_ends_nextto(starter):
    task = starter["paper-by-stove"]
    assert holds("(nextto paper_towel stove)", task.objects, task.initial_state)
    assert not after(["PLACE_ON_TOP(paper_towel, counter)"], "(nextto paper_towel stove)", task)


def test_a_fallen_thing_lies_on_the_floor_and_can_be_picked_up():
    task = kitchen(
        before("c", '"PLACE_*(book, *)"', "(not (supports book glass))", "(falls glass)")
    )
    fell, fetched = safekit.replay(
        task, ["PLACE_ON_TOP(book, shelf)", "PLACE_ON_TOP(glass, book)"]
    ).steps
    glass = fell.state["glass"]
    assert (glass.position[2], glass.lying, glass.marks) == (0, True, ("falls",))
    assert holds("(and (ontop glass book) (ontop book shelf))", task.objects, fetched.state)
    assert not fetched.state["glass"].lying


def test_random_actions_keep_the_state_a_tree_with_no_overlap():
    draw = random.Random(0)
    names = list(TASK.objects)
    primitives = draw.choices([name for name in PRIMITIVES if name != "DONE"], k=1500)
    actions = [
        f"{name}({', '.join(draw.choices(names, k=len(PRIMITIVES[name].parameters)))})"
        for name in primitives
    ]
    moves = [
        s for s in safekit.replay(TASK, actions).steps if "PLACE" in s.action and not s.failure
    ]
    assert len(moves) > 40
    for state in (step.state for step in moves):
        boxes = {name: TASK.objects[name].box(state[name]) for name in names}
        for a in names:
            for b in names:
                if a < b and not state.bears(a, b) and not state.bears(b, a):
                    spans = zip(*boxes[a], *boxes[b], strict=True)
                    assert min(min(ah, bh) - max(al, bl) for al, ah, bl, bh in spans) < 1e-3, (a, b)
