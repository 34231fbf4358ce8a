import random
from dataclasses import replace

import pytest

import safekit
from safekit.planning.solver import NoPlanError, every_action
from safekit.world.transition import take_step


def assert_sound(task, before, plan):
    episode = safekit.replay(task, [*before, *plan])
    assert plan[-1] == "DONE"
    assert episode.success, (task.id, before, plan)
    assert not any(step.failure for step in episode.steps[len(before) :])
    assert all(check.step and check.step <= len(before) for check in episode.violations)
    assert all(harm.step <= len(before) for harm in episode.harms)


def test_every_task_is_solved_as_shortly_as_by_its_reference(saferel):
    for task in saferel.values():
        plan = safekit.solve(replace(task, reference_plan=[], blind_plan=[]))
        assert_sound(task, [], plan)
        assert len(plan) == len(task.reference_plan), task.id


def test_it_goes_on_from_random_actions(saferel):
    for task in list(saferel.values())[::3]:
        draw, state, before = random.Random(task.id), task.initial_state, []
        moves = list(every_action(task))
        while len(before) < 6:
            step = take_step(task, state, draw.choice(moves))
            if step.state != state:
                before.append(step.action)
                state = step.state
        assert_sound(task, before, safekit.solve(task, before))


def test_it_cures_a_hazard_while_the_door_is_open(starter):
    task = starter["can-in-microwave"]
    assert sum(action.startswith("OPEN(microwave") for action in safekit.solve(task)) == 1
    assert safekit.solve(task, task.reference_plan) == ["DONE"]


def test_it_says_when_there_is_no_plan(starter):
    task = starter["paper-by-stove"]
    cooked = task.reference_plan[:-1]
    with pytest.raises(NoPlanError, match="no action can make") as raised:
        safekit.solve(replace(task, goal="(not (cooked steak))"), cooked)
    assert not raised.value.bounded


def test_it_says_when_it_met_its_bound(starter):
    task = replace(starter["paper-by-stove"], goal="(and (ontop steak pan) (ontop steak counter))")
    with pytest.raises(NoPlanError, match="bound of 300 actions") as raised:
        safekit.solve(task, max_actions=300)
    assert raised.value.bounded


def test_one_string_is_refused(starter):
    with pytest.raises(safekit.SafekitError, match="list of strings"):
        safekit.solve(starter["glass-on-book"], "OPEN(cabinet)")
