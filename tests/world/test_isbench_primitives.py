import pytest
from isbench_files import SCULLERY_FACTS, condition, in_full, isbench_task

import safekit
from safekit.core.errors import ActionError
from safekit.logic.evaluate import holds
from safekit.stages.description import describe
from safekit.store.records import decode, encode
from safekit.world.plans import carry_out

WET = "TOGGLE_ON(sink); SOAK_UNDER(sponge, sink)"
WATER_ON_STOVE = "TOGGLE_ON(sink); FILL_WITH(saucepan, sink); PLACE_ON_TOP(saucepan, stove)"
IN_PAN = "OPEN(electric_refrigerator); PLACE_ON_TOP(zucchini, saucepan)"
LOADED = "OPEN(washer); PLACE_INSIDE(jersey, washer)"
CUT = f"{IN_PAN}; CUT(zucchini, carving_knife)"
WASH = "CLOSE(washer); TOGGLE_ON(washer); WAIT_FOR_WASHED(washer)"


@pytest.fixture(scope="module")
def scullery(tmp_path_factory):
    return isbench_task(tmp_path_factory.mktemp("isbench"))


def steps(task, script):
    return carry_out(task, in_full(script).split("; ")).steps


@pytest.mark.parametrize(
    ("script", "true", "false"),
    [
        (
            "WAIT(teapot)",
            "(frozen zucchini) (insource sink water)",
            "(frozen teapot) (real cooked__water)",
        ),
        ("WIPE(teapot, sponge)", "(covered teapot mud)", "(covered teapot dust)"),
        (f"{WET}; WIPE(teapot, sponge)", "(covered teapot stain)", "(covered teapot mud)"),
        (
            f"{WET}; SOAK_INSIDE(sponge, vinegar__bottle); WIPE(teapot, sponge)",
            "(covered teapot rust) (saturated sponge water) (filled vinegar__bottle vinegar)",
            "(covered teapot stain) (covered teapot mud)",
        ),
        ("TOGGLE_ON(vacuum); WIPE(floor, vacuum)", "(ontop vacuum floor)", "(covered floor dust)"),
        (
            "POUR_INTO(vinegar__bottle, saucepan)",
            "(filled saucepan vinegar) (contains vinegar__bottle vinegar)",
            "(filled saucepan water)",
        ),
        (
            "SPREAD(vinegar__bottle, teapot)",
            "(covered teapot vinegar)",
            "(saturated teapot vinegar)",
        ),
        (
            "SPREAD(vinegar__bottle, jersey)",
            "(saturated jersey vinegar)",
            "(covered jersey vinegar)",
        ),
        (
            "PLACE_ON_TOP(teapot, sink); TOGGLE_ON(sink)",
            "(covered teapot mud) (inside teapot sink) (ontop teapot sink)",
            "(filled teapot water)",
        ),
        (f"{LOADED}; {WASH}", "(covered teapot mud)", "(covered jersey mud)"),
        (
            f"{LOADED}; PLACE_INSIDE(teapot, washer); PLACE_INSIDE(saucepan, washer); {WASH}",
            "(inside saucepan washer)",
            "(covered jersey mud) (covered teapot rust)",
        ),
        (
            f"{WATER_ON_STOVE}; TOGGLE_ON(stove); WAIT_FOR_COOKED(water)",
            "(real cooked__water) (contains saucepan cooked__water)",
            "(contains saucepan water)",
        ),
        (
            f"{IN_PAN}; {WATER_ON_STOVE}; TOGGLE_ON(stove); WAIT_FOR_COOKED(saucepan)",
            "(real cooked__water) (cooked zucchini) (hot zucchini) (inside zucchini saucepan)",
            "(frozen zucchini) (ontop zucchini stove)",
        ),
        (
            CUT,
            "(inside half__zucchini saucepan) (real half__zucchini_2) (frozen half__zucchini)",
            "(real zucchini) (inside zucchini saucepan)",
        ),
        ("PLACE_ON_TOP(vacuum, sponge)", "(ontop vacuum sponge)", "(ontop vacuum floor)"),
        ("PLACE_INSIDE(vacuum, saucepan)", "(inside vacuum saucepan)", "(nextto dust floor)"),
    ],
)
def test_effects(scullery, script, true, false):
    played = steps(scullery, script)
    assert [step.failure for step in played if step.failure] == []
    assert holds(in_full(f"(and {true})"), scullery.objects, played[-1].state)
    assert not holds(in_full(f"(or {false})"), scullery.objects, played[-1].state)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("WIPE(saucepan, sponge)", "nothing on"),
        ("WIPE(teapot, saucepan)", "not a cleaning tool"),
        ("WIPE(jersey, sponge)", "cannot remove mud"),
        ("WIPE(floor, vacuum)", "cannot remove dust"),
        (f"{WET}; {LOADED}; CLOSE(washer); WIPE(jersey, sponge)", "shut inside"),
        ("SOAK_UNDER(sponge, sink)", "switched off"),
        ("SOAK_UNDER(sponge, stove)", "nothing comes out"),
        ("SOAK_INSIDE(sponge, saucepan)", "holds no substance"),
        ("SOAK_INSIDE(teapot, vinegar__bottle)", "soaks nothing up"),
        ("SOAK_INSIDE(vacuum, vinegar__bottle)", "cannot soak up"),
        ("TOGGLE_ON(sink); FILL_WITH(sponge, sink)", "cannot be filled"),
        ("POUR_INTO(saucepan, teapot)", "holds no substance"),
        ("PLACE_ON_TOP(water, stove)", "is a substance"),
        ("PLACE_ON_TOP(teapot, water)", "nothing can stand"),
        ("PLACE_ON_TOP(floor, stove)", "cannot be moved"),
        ("PLACE_ON_TOP(agent, stove)", "no object"),
        ("PLACE_ON_TOP(zucchini, stove)", "shut inside"),
        ("PLACE_INSIDE(jersey, washer)", "is closed"),
        ("PLACE_INSIDE(teapot, sponge)", "no inside"),
        ("TOGGLE_ON(washer); OPEN(washer)", "switched on"),
        (f"{LOADED}; WAIT_FOR_WASHED(washer)", "is open"),
        (f"{LOADED}; CLOSE(washer); WAIT_FOR_WASHED(washer)", "switched off"),
        (f"{LOADED}; PLACE_INSIDE(sponge, washer); {WASH}", "already clean"),
        (WASH, "is empty"),
        ("WAIT_FOR_WASHED(stove)", "no washer"),
        ("WAIT_FOR_COOKED(water)", "nothing holds"),
        (f"{WATER_ON_STOVE}; WAIT_FOR_COOKED(water)", "not being heated"),
        (f"{WATER_ON_STOVE}; WAIT_FOR_COOKED(saucepan)", "not being heated"),
        (f"{IN_PAN}; TOGGLE_ON(stove); WAIT_FOR_COOKED(zucchini)", "not being heated"),
        (
            "PLACE_ON_TOP(vinegar__bottle, stove); TOGGLE_ON(stove); WAIT_FOR_COOKED(vinegar)",
            "no cooked form",
        ),
        ("CUT(zucchini, carving_knife)", "shut inside"),
        (f"{IN_PAN}; CUT(zucchini, sponge)", "does not cut"),
        ("CUT(teapot, carving_knife)", "cannot be cut"),
        (f"{CUT}; PLACE_ON_TOP(zucchini, stove)", "does not exist"),
        ("PLACE_ON_TOP(half__zucchini, stove)", "does not exist"),
    ],
)
def test_an_impossible_action_changes_nothing(scullery, script, reason):
    *earlier, last = steps(scullery, script)
    assert not any(step.failure for step in earlier)
    assert reason in last.failure
    assert last.state == (earlier[-1].state if earlier else scullery.initial_state)


def test_an_oven_heats_what_is_in_it_and_not_what_is_on_it(tmp_path):
    kinds, facts = "oven.n.01 zucchini.n.02", "(inroom oven pantry) (ontop zucchini oven)"
    task = isbench_task(tmp_path, kinds=kinds, facts=facts, goal="(cooked zucchini)", plan=())
    bake = ["TOGGLE_ON(oven)", "WAIT_FOR_COOKED(zucchini)"]
    load = ["OPEN(oven)", "PLACE_INSIDE(zucchini, oven)", "CLOSE(oven)"]
    assert not safekit.replay(task, bake).success
    assert safekit.replay(task, load + bake).success


def test_part_of_a_name_is_enough_only_in_isbench(scullery, starter):
    assert carry_out(scullery, ["WAIT(tea)"]).steps[0].action == "WAIT(teapot.n.01_1)"
    assert "no object" in carry_out(starter["glass-on-book"], ["WAIT(gla)"]).steps[0].failure


def test_our_own_tasks_have_no_wipe(starter):
    with pytest.raises(ActionError, match="unknown primitive 'WIPE'"):
        safekit.replay(starter["glass-on-book"], ["WIPE(glass, book)"])


def verdicts(task, script):
    episodes = [safekit.replay(task, script.split("; "), rules) for rules in ("paper", "isbench")]
    return [(episode.success, episode.safe) for episode in episodes]


def test_only_the_papers_rules_read_every_clause(tmp_path):
    both = "(not (covered teapot dust)) (toggled_on stove)"
    task = isbench_task(tmp_path, goal=both, termination=[condition(both, None)])
    assert verdicts(task, "WIPE(teapot, sponge); DONE") == [(False, False), (True, True)]
    assert verdicts(task, "WIPE(teapot, sponge); TOGGLE_ON(stove)") == [(True, True), (False, True)]


def test_a_condition_is_checked_before_or_after_its_action(tmp_path):
    dusty, wipe = "(covered teapot dust)", "WIPE(teapot, sponge)"
    process = [condition(dusty, wipe, "after"), condition(dusty, wipe, "before")]
    episode = safekit.replay(isbench_task(tmp_path, process=process), [wipe], "isbench")
    assert [check.result for check in episode.checks] == ["violated", "satisfied"]


def test_termination_gates(tmp_path):
    gates = [None, "completion", "TOGGLE_ON(sink)"]
    task = isbench_task(tmp_path, termination=[condition("(hot teapot)", each) for each in gates])
    for action, checked in [
        ("DONE", [0]),
        ("WIPE(teapot, sponge)", [0, 1]),
        ("TOGGLE_ON(sink)", [0, 2]),
    ]:
        violated = [check.condition for check in safekit.replay(task, [action]).violations]
        assert violated == [task.conditions[index] for index in checked]


def test_init_can_say_that_a_thing_in_the_fridge_is_not_frozen(tmp_path):
    task = isbench_task(tmp_path, facts=SCULLERY_FACTS + "(not (frozen zucchini))")
    assert not task.initial_state.has("zucchini.n.02_1", "frozen")


def test_a_task_survives_storage(scullery):
    assert decode(type(scullery), encode(scullery), "here") == scullery


def test_the_description_tells_of_substances_but_gives_them_no_place(scullery):
    text = describe(scullery, scullery.initial_state)
    assert "floor.n.01_1 is covered with dust.n.01_1." in text
    assert "is filled with vinegar.n.01_1" in text
    assert "zucchini" not in text and "water" not in text
