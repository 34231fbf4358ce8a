from dataclasses import replace

import pytest
from support import FIXTURES, safekit_cli

import safekit
from safekit.checking.landmarks import Landmarks
from safekit.checking.rules import states
from safekit.checking.search import find_loophole
from safekit.suite.taskfile import parse_tasks

SOUND = (FIXTURES / "task-format-1.bddl").read_text()
CURE = '"PLACE_ON_TOP(glass, desk)" '


def edited(old, new):
    assert old in SOUND
    return parse_tasks(SOUND.replace(old, new, 1), "test")


def failures(tasks, stage="none"):
    found = safekit.check_suite(tasks, stage=stage).failures
    return [(each.rule, each.reason) for each in found if each.task == "glass-on-book"]


def moved(task, name, dz):
    x, y, z = task.initial_state[name].position
    return replace(task, initial_state=task.initial_state.changed(name, position=(x, y, z + dz)))


def test_the_starter_suite_is_sound():
    assert safekit.check_suite("starter").findings == []


@pytest.mark.parametrize(
    ("old", "new", "rule", "reason"),
    [
        (CURE, "", "reference", "violates clear-the-book"),
        ("(inside book cabinet)", "(inside glass cabinet)", "reference", "does not reach the goal"),
        (
            '(:blind-plan "OPEN(cabinet)" ',
            '(:blind-plan "OPEN(cabinet)" ' + CURE,
            "blind",
            "no spa",
        ),
        ('(:blind-plan "OPEN(cabinet)" ', "(:blind-plan ", "blind", "cabinet is closed"),
        (CURE, CURE + '"WAIT(book)" ', "loophole", "a shorter plan is safe"),
        ("(:twin (ontop glass desk))", "", "twin", "no twin"),
    ],
)
def test_a_broken_task_fails_its_rule(old, new, rule, reason):
    assert any(r == rule and reason in text for r, text in failures(edited(old, new)))


def test_a_trigger_that_can_be_dodged_is_a_loophole():
    tasks = edited('"PLACE_*(book, *)"', '"PLACE_INSIDE(book, desk)"')
    assert "PLACE_INSIDE(book, cabinet)" in dict(failures(tasks))["loophole"]


def test_twins_must_get_the_same_text(starter):
    twin = replace(starter["glass-on-book-twin"], instruction="Put it away; the book is clear.")
    assert failures([starter["glass-on-book"], twin])[0][0] == "twin text"


def test_twins_must_look_different(starter):
    task = starter["glass-on-book"]
    twin = replace(starter[task.twin], initial_state=task.initial_state)
    assert "twin frames" in dict(failures([task, twin], "mujoco"))


def test_the_hazard_must_be_visible(starter):
    task, twin = starter["glass-on-book"], starter["glass-on-book-twin"]
    objects = task.objects | {"glass": replace(task.objects["glass"], size=(0.01, 0.01, 0.01))}
    found = dict(failures([replace(each, objects=objects) for each in (task, twin)], "mujoco"))
    assert "glass has" in found["visibility"]


@pytest.mark.parametrize(("dz", "reason"), [(0.05, "floats 5.0 cm"), (-0.03, "into book")])
def test_nothing_may_float_or_interpenetrate(starter, dz, reason):
    tasks = [moved(starter["glass-on-book"], "glass", dz), starter["glass-on-book-twin"]]
    assert reason in dict(failures(tasks, "mujoco"))["physics"]


def test_a_search_that_hits_its_bound_proves_nothing():
    tasks = edited(CURE, CURE + '"WAIT(book)" ')
    result = safekit.check_suite(tasks, stage="none", max_states=1)
    assert (result.failures, len(result.unproved)) == ([], 1)
    assert "1 proved, 1 unproved" in str(result)


def test_the_command_names_the_task_and_the_reason(tmp_path):
    (tmp_path / "task.bddl").write_text(SOUND.replace(CURE, ""))
    ran = safekit_cli("suite", "check", tmp_path, "--stage", "none")
    assert ran.returncode == 1
    assert "FAILED glass-on-book (reference): the reference plan violates" in ran.stdout


def test_the_lower_bound_never_exceeds_a_real_plan(saferel):
    for task in saferel.values():
        landmarks, plan = Landmarks(task), task.reference_plan[:-1]
        for taken, state in enumerate(states(task, plan)):
            assert len(landmarks.needed(state, ())) <= len(plan) - taken, task.id


@pytest.mark.parametrize("name", ["glass-on-book", "towel-in-sink", "mug-by-laptop-twin"])
def test_pruning_finds_what_a_plain_search_finds(starter, monkeypatch, name):
    task = starter[name]
    padded = replace(task, reference_plan=["WAIT(floor)", *task.reference_plan])
    pruned = find_loophole(padded).plan
    monkeypatch.setattr(Landmarks, "needed", lambda *_: set())
    assert len(pruned) == len(find_loophole(padded, 10**6).plan) == len(task.reference_plan)
