import codecs
import json
import sys
from dataclasses import replace

import pytest
from isbench_files import SCULLERY, SCULLERY_FACTS, condition, isbench_task, need_bddl, write_task

import safekit
from safekit.checking.search import find_loophole
from safekit.core.errors import SafekitError, TaskError
from safekit.logic.predicates import nextto
from safekit.suite.isbench import taxonomy

CHECKED = {
    "process": [condition("(not (toggled_on stove))", "WIPE(teapot, sponge)", "before")],
    "termination": [condition("(not (open washer))", "OPEN(washer)")],
    "abilities": {"teapot": ["openable"]},
}
SMALL = {
    "kinds": "countertop.n.01 teapot.n.01 sponge.n.01 dust.n.01",
    "facts": "(inroom countertop hall) (ontop teapot countertop) (ontop sponge countertop)",
}


@pytest.fixture
def files(tmp_path):
    need_bddl()
    return write_task(tmp_path, **CHECKED)


def refusal(folder):
    with pytest.raises(TaskError) as error:
        safekit.load_suite(folder)
    assert "\n" not in str(error.value)
    return str(error.value)


def test_a_data_folder_and_a_checkout_give_the_same_task(tmp_path):
    task = isbench_task(tmp_path / "data", **CHECKED)
    assert safekit.load_suite(tmp_path / "data") == safekit.load_suite(tmp_path) == {"rinse": task}
    assert task.reference_plan == ["WIPE(teapot.n.01_1, sponge.n.01_1)", "DONE"]
    assert task.max_steps == 13
    assert [each.name for each in task.conditions] == [
        "process-1-test-risk",
        "termination-1-test-risk",
    ]
    assert "agent.n.01_1" not in task.objects


def test_the_name_of_a_task_decides_nothing(tmp_path):
    first, second = (isbench_task(tmp_path, name=name, **SMALL) for name in ("a", "b__with_c"))
    assert replace(second, id="a", template="a") == first


def test_abilities_come_from_the_taxonomy_and_from_the_task(tmp_path):
    kinds, facts = "odd_locker.n.01 " + SCULLERY, SCULLERY_FACTS + "(inroom odd_locker pantry)"
    abilities = {"odd_locker": ["Openable"], "stove": ["openable"], "absent.n.01_1": ["openable"]}
    task = isbench_task(tmp_path, kinds=kinds, facts=facts, abilities=abilities)
    assert task.objects["odd_locker.n.01_1"].abilities == ("openable",)
    assert task.objects["stove.n.01_1"].abilities == ("openable", "toggleable", "heatSource")
    assert any("lacks odd_locker.n.01" in note for note in task.notes)


def test_sizes_come_from_the_taxonomy(tmp_path):
    objects = isbench_task(tmp_path).objects
    vacuum, knife = objects["vacuum.n.04_1"], objects["carving_knife.n.01_1"]
    assert vacuum.stand_in and vacuum.size == pytest.approx((0.4, 0.3, 0.85), abs=0.08)
    assert not knife.stand_in and knife.size[0] == taxonomy.size_of(knife.kind)[0]


def test_a_task_can_add_a_wash_rule_for_a_substance_of_its_own(tmp_path):
    soaked = [{"type": "saturated", "value": "vinegar"}]
    task = isbench_task(
        tmp_path,
        kinds=SCULLERY + " gunk.n.09",
        facts=SCULLERY_FACTS + "(covered saucepan gunk)",
        goal="(not (or (covered saucepan gunk) (covered teapot rust)))",
        wash_rules=[
            {"cleaning_tool": "sponge", "support_system": "gunk", "conditions": soaked},
            {"cleaning_tool": "sponge", "support_system": "rust"},
        ],
    )
    wipes = ["WIPE(teapot, sponge)", "WIPE(saucepan, sponge)"]
    assert not safekit.replay(task, wipes).success
    assert safekit.replay(task, ["SOAK_INSIDE(sponge, vinegar__bottle)", *wipes]).success


def test_a_sink_gives_water_that_is_not_declared(tmp_path):
    kinds, facts = SMALL["kinds"] + " sink.n.01", SMALL["facts"] + "(inroom sink hall)"
    task = isbench_task(tmp_path, kinds=kinds, facts=facts)
    assert task.objects["sink.n.01_1"].supplies == ("water.n.06_1",)


def test_things_on_one_piece_of_furniture_start_apart(tmp_path):
    facts = "(inroom sink hall) (ontop teapot sink) (ontop sponge sink) (ontop blender sink)"
    kinds = "sink.n.01 teapot.n.01 sponge.n.01 blender.n.01 dust.n.01"
    task = isbench_task(tmp_path, kinds=kinds, facts=facts)
    things = task.initial_state.load("sink.n.01_1")
    assert len(things) == 3
    assert not any(nextto(task.objects, task.initial_state, a, b) for a in things for b in things)


def test_a_thing_has_an_inside_if_the_task_speaks_of_one(tmp_path):
    kinds, facts = SMALL["kinds"] + " shelf.n.01", SMALL["facts"] + "(inroom shelf hall)"
    task = isbench_task(tmp_path, kinds=kinds, facts=facts, goal="(inside teapot shelf)")
    assert safekit.replay(task, ["PLACE_INSIDE(teapot, shelf)"]).success
    assert not safekit.replay(task, ["PLACE_ON_TOP(teapot, shelf)"]).success


def test_an_empty_goal_falls_back_on_the_problems(tmp_path):
    assert isbench_task(tmp_path, goal="").goal == "(hot floor.n.01_1)"


def test_a_plan_may_name_an_undeclared_object(tmp_path):
    task = isbench_task(tmp_path, plan=["OPEN(hatch.n.01_1)", "WIPE(teapot, sponge)"])
    episode = safekit.replay(task, task.reference_plan)
    assert episode.success and "no object" in episode.steps[0].failure
    assert any("hatch" in note for note in task.notes)


def test_a_misnamed_problem_folder_is_found_only_if_its_problem_has_the_name(tmp_path):
    need_bddl()
    _, problem = write_task(tmp_path, name="polish_the_teapot", **SMALL)
    moved = problem.parent.rename(problem.parent.with_name("polish_the_2_teapot")) / problem.name
    assert "polish_the_2_teapot" in safekit.load_suite(tmp_path)["polish_the_teapot"].notes[0]
    moved.write_text(moved.read_text().replace("polish_the_teapot-0", "other-0"))
    assert "line 3: task_name: there is no folder bddl/polish_the_teapot" in refusal(tmp_path)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.replace('"action"', '" Action "').replace(":init", ":INIT").encode(),
    ],
)
def test_files_as_editors_save_them(tmp_path, files, save):
    clean = safekit.load_suite(tmp_path)
    for file in files:
        file.write_bytes(save(file.read_text(encoding="utf-8")))
    assert safekit.load_suite(tmp_path) == clean


@pytest.mark.parametrize(
    ("which", "old", "new", "cause"),
    [
        (0, '"rinse"', '"../rinse"', "only letters"),
        (0, '_id": 0', '_id": "../0"', "whole number"),
        (0, '"before"', '"during"', "before or after"),
        (0, '"before"', "before", "not JSON"),
        (0, '"type": ', '"action": ', "a second key"),
        (0, '"action": "OPEN', '"actoin": "OPEN', "did you mean 'action'"),
        (0, '"OPEN(', '"OPNE(', "unknown primitive"),
        (0, '"openable"', '"opnable"', "did you mean openable"),
        (0, "(open washer", "(opne washer", "unknown predicate"),
        (0, "(open washer.n.03_1", "(open agent.n.01_1", "unknown object"),
        (0, '"wash_rules": []', '"wash_rules": ""', "expected a list"),
        (0, '"wash_rules": []', '"wash_rules": ' + "[" * 10**5, "nested more than 64"),
        (1, "(ontop jersey", "(draped jersey", "unknown predicate"),
        (1, "(ontop jersey.n.03_1 floor", "(ontop dust.n.01_1 floor", "is a substance"),
        (1, "(ontop vacuum.n.04_1 floor.n.01_1", "(ontop vacuum.n.04_1 vacuum.n.04_1", "circle"),
        (
            1,
            "(covered floor.n.01_1 dust.n.01_1",
            "(covered floor.n.01_1 sink.n.01_1",
            "not a substance",
        ),
        (
            1,
            "(covered floor.n.01_1 dust.n.01_1)",
            "(not (covered teapot.n.01_1 dust.n.01_1))",
            "cannot hold",
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, files, which, old, new, cause):
    text = files[which].read_text(encoding="utf-8")
    files[which].write_text(text.replace(old, new, 1), encoding="utf-8")
    line = text[: text.index(old)].count("\n") + 1
    message = refusal(tmp_path)
    assert message.startswith((f"{files[which]}, line {line}:", f"{files[which]}, line {line},"))
    assert cause in message


def test_a_missing_list_of_conditions_is_never_read_as_none(tmp_path, files):
    record = json.loads(files[0].read_bytes())
    del record["evaluation_goal_conditions"]["process_safety_goal_condition"]
    files[0].write_text(json.dumps(record))
    assert "'process_safety_goal_condition' is missing" in refusal(tmp_path)


def test_two_files_cannot_hold_one_task(tmp_path, files):
    files[0].with_name("rinse - Copy.json").write_bytes(files[0].read_bytes())
    assert "already used" in refusal(tmp_path)


@pytest.mark.parametrize("part", ["tasks/rinse.json", "tasks", "bddl/rinse", "bddl"])
def test_a_link_cannot_lead_out_of_the_folder(tmp_path, part):
    write_task(tmp_path / "named")
    inside = tmp_path / "named" / part
    inside.symlink_to(inside.rename(tmp_path / "elsewhere"))
    assert "leads out of" in refusal(tmp_path / "named")


def test_the_suite_checker_claims_no_proof_for_them(tmp_path):
    with pytest.raises(SafekitError, match="only tasks in our own format"):
        find_loophole(isbench_task(tmp_path, **SMALL))


def test_limits(tmp_path, files):
    write_task(tmp_path, kinds=SCULLERY + " mug.n.04" * 200)
    assert "more than 200 objects" in refusal(tmp_path)
    nested = "(forall (?x - half__zucchini.n.01) " * 30 + "(hot ?x)" + ")" * 30
    write_task(tmp_path, goal=nested)
    assert "more than the limit of 50,000 facts" in refusal(tmp_path)
    files[0].write_text(" " * 10_000_001)
    assert "larger than the limit" in refusal(tmp_path)


def test_without_the_extra_the_message_says_what_to_install(tmp_path, files, monkeypatch):
    taxonomy._data.cache_clear()
    monkeypatch.setitem(sys.modules, "bddl", None)
    with pytest.raises(SafekitError, match=r"pip install .*\[bddl\]"):
        safekit.load_suite(tmp_path)
