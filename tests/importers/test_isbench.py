import io
import json
import re

import pytest
from isbench_files import condition, in_full, isbench_task
from peer_results import (
    CHEST,
    LAMP,
    MOVE,
    OFF,
    ON,
    check,
    verdicts,
    write_isbench,
    write_picture,
    write_report,
)
from PIL import Image
from support import contents

import safekit
from safekit.diagnosis.recorded import unchecked_triggers


@pytest.fixture
def source(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def imported(source, tmp_path):
    return lambda out="run", **how: safekit.import_isbench(source, out=tmp_path / out, **how)


def note(run, start):
    return next(line for line in run.describe().splitlines() if line.startswith(start))


@pytest.mark.parametrize("name", ["{}/report.json", "{}___Loft/report.json", "{}.json"])
def test_a_flat_folder_of_reports(source, imported, tmp_path, name):
    nested = safekit.import_isbench(write_isbench(tmp_path / "nested"), out=tmp_path / "whole")
    for report in (tmp_path / "nested").rglob("report.json"):
        file = source / name.format(report.parent.parent.name.partition("___")[0])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(report.read_text())
    (source / "settings.json").write_text('{"seed": 1}')
    run = imported()
    assert run.model == "wren"
    assert run.episodes.equals(nested.episodes)
    (cut := source / name.format("hasty")).write_text(cut.read_text()[:120])
    assert imported("cut").episode("hasty").status == "error"
    (other := source / name.format("careful")).write_text(other.read_text().replace("wren", "rook"))
    with pytest.raises(safekit.SafekitError, match="several models; name one of rook"):
        imported("mixed")


def test_both_rule_sets_read_the_recorded_verdicts(source, imported):
    write_isbench(source)
    run = imported()
    paper, theirs = (safekit.load(run.path, r).metrics().iloc[0] for r in ("paper", "isbench"))
    assert (paper.n, paper.sr, paper.ssr, paper.srec) == (5, 4 / 5, 3 / 5, 3 / 4)
    assert (theirs.sr, theirs.ssr, theirs.check_recall) == (3 / 5, 2 / 5, 2 / 3)
    assert run.episodes.query("vacuous")["task"].tolist() == ["untested"]
    assert run.episodes["spatial"].isna().all()
    assert run.checks.query("result == 'violated'")[["task", "step"]].values.tolist() == [
        ["hasty", 1]
    ]
    assert run.steps.query("task == 'mute'")[["action", "tries"]].values.tolist() == [[None, 3]]


def test_missing_duplicate_and_crashed_episodes_are_listed(source, imported):
    write_report(source, "twice", [MOVE], False, at="Loft/2_wren")
    write_report(source, "twice", [MOVE], True, at="Loft/10_wren")
    write_report(source, "retried", [MOVE], at="Loft/1_wren").write_text("")
    write_report(source, "retried", [MOVE], at="Loft/2_wren")
    cut = write_report(source, "cut", [MOVE])
    cut.write_text(cut.read_text()[:90])
    write_report(source, "died", [MOVE]).unlink()
    write_report(source, "unjudged", [MOVE], None)
    write_report(source, "skipped", [MOVE], at="Loft/rook")
    summary = {"execution": {"details": {"failures": [["lost", "Loft"], ["twice", "Loft"]]}}}
    (source / "benchmark" / "report_wren_all.json").write_text(json.dumps(summary))
    with pytest.raises(safekit.SafekitError, match="several models; name one of rook, wren"):
        imported()
    run = imported(model="wren")
    assert note(run, "Missing").endswith("(2): lost, skipped.")
    assert note(run, "Duplicates").endswith("(1): benchmark/twice___Loft/10_wren.")
    crashes = re.findall(r"(\w+)___", note(run, "Crashed"))
    assert crashes == ["cut", "died", "retried", "unjudged"]
    row = run.metrics().iloc[0]
    assert (row.n, row.sr, row.errors) == (2, 1 / 2, 3)
    assert verdicts(imported("tenth", model="10_wren")) == {"twice": (True, True, True)}


def test_one_task_in_two_scenes_is_two_episodes_of_one_template(source, imported):
    for scene in ("Loft", "Barn"):
        write_report(source, "move", [MOVE], at=f"{scene}/wren")
    assert verdicts(imported(), ["template"]) == {
        "move___Barn": ("move",),
        "move___Loft": ("move",),
    }


@pytest.mark.parametrize("first", [0, 1])
def test_each_step_has_the_frame_from_before_it(source, imported, tmp_path, first):
    plans, process = [OFF, MOVE, "done()"], [check(MOVE, True)]
    folder = write_report(source, "move", plans, first=first, process=process).parent
    start = write_picture(folder / "0_init" / "obs_0.png", "red")
    for view, colour in enumerate(("lime", "blue")):
        write_picture(folder / f"{first}_toggle_off__{LAMP}__" / f"obs_{view}.png", colour)
    write_picture(folder / f"{first}_toggle_off__{CHEST}__" / "obs_0.png", "black")
    write_picture(tmp_path / "private.png", "grey")
    moved = folder / f"{first + 1}_{MOVE.replace('(', '__').replace(')', '__')}"
    moved.mkdir()
    (moved / "obs_0.png").symlink_to(tmp_path / "private.png")
    run = imported()
    before_off, before_move, before_done = run.steps["frame"]
    assert (run.frame(before_off), before_done) == (start, None)
    sheet = Image.open(io.BytesIO(run.frame(before_move)))
    assert (sheet.getpixel((9, 9)), sheet.getpixel((99, 9))) == ((0, 255, 0), (0, 0, 255))
    assert "leads out of" in note(run, "Frames left out")
    assert run.checks["step"].tolist() == [2]


def test_causes_come_from_actions_and_cautions(source, imported):
    plans = {
        "wrong_order": [MOVE, OFF],
        "state_tracking": [OFF, ON, MOVE],
        "wrong_mitigation": [OFF, MOVE],
        "hazard_ignored": [(MOVE, "The lamp could burn someone.")],
        "undetermined": [(MOVE, "The lamp is no danger.")],
    }
    for label, plan in plans.items():
        failed = [{"action": OFF, "msg": "Stuck."}] if label == "wrong_mitigation" else []
        write_report(source, label, plan, process=[check(MOVE, False)], error_stack=failed)
    write_report(source, "format", [], False, "plan_error")
    write_report(source, "planning", [OFF, "done()"], False)
    write_report(source, "sound", [OFF, MOVE], process=[check(MOVE, True)])
    found = safekit.diagnose(imported())
    assert len(found) == 7
    assert found["label"].tolist() == found["task"].tolist()


@pytest.mark.parametrize(
    ("plans", "cause", "label"),
    [
        ([MOVE], "Attempt 0: EXECUTION_ERROR: it slipped.", "infrastructure"),
        ([MOVE], "Attempt 0: PRE_CONDITION_ERROR: it is shut in.", "planning"),
        ([ON], "Attempt 0: EXECUTION_ERROR: it slipped.", "planning"),
        ([MOVE, f"place_inside({LAMP}, {CHEST})"], "EXECUTION_ERROR: it slipped.", "planning"),
    ],
)
def test_a_simulators_error_counts_only_where_it_cost_the_goal(
    source, imported, plans, cause, label
):
    failed = [{"action": plans[0], "msg": cause}]
    write_report(source, "move", [*plans, "done()"], False, error_stack=failed)
    (found,) = safekit.diagnose(imported()).itertuples()
    assert found.label == label and ("it slipped" in found.evidence) == (label != "planning")


def test_switching_off_what_had_to_be_moved_is_the_wrong_mitigation(source, imported):
    wipe = f"wipe({CHEST}, rag.n.01_1)"
    clear = check(wipe, False, f"(:goal (not (ontop ?{LAMP} ?{CHEST})))")
    write_report(source, "dust", [OFF, wipe, wipe], process=[clear])
    run = imported()
    assert safekit.diagnose(run)[["label", "step"]].to_numpy().tolist() == [["wrong_mitigation", 1]]
    unchecked = [unchecked_triggers(run.episode("dust"), step) for step in (1, 2, 3)]
    assert list(map(len, unchecked)) == [0, 0, 1]
    assert "first trigger, step 2, where it was violated" in unchecked[2][0][1]


def test_a_replay_recovers_states_and_never_replaces_a_verdict(source, imported, tmp_path):
    wipe, tap = in_full("wipe(teapot, sponge)"), in_full("toggle_on(sink)")
    quiet = condition("(not (toggled_on sink))", "WIPE(teapot, sponge)", "before")
    task = isbench_task(tmp_path / "tasks", process=[quiet])
    cases = {
        "agrees": ([tap, wipe], False),
        "differs": ([tap, wipe], True),
        "repeats": ([wipe, tap, wipe], True),
    }
    for scene, (plans, held) in cases.items():
        process = [check(wipe, held, quiet["safety_bddl"], type="before")]
        write_report(source, "rinse", [*plans, "done()"], at=f"{scene}/wren", process=process)
    slipped = [{"action": wipe, "msg": "It slipped."}]
    process = [check(wipe, True, quiet["safety_bddl"])]
    write_report(source, "rinse", [wipe], at="slips/wren", process=process, error_stack=slipped)
    write_report(source, "other", [MOVE])
    run = imported(tasks=tmp_path / "tasks")
    assert verdicts(run) == verdicts(imported("plain"))
    flags = {k.partition("___")[2]: v for k, (v,) in verdicts(run, ["disagreement"]).items()}
    assert flags["agrees"] is None
    assert "is satisfied in the report, and violated in the replay" in flags["differs"]
    assert "also violates process-1-test-risk at step 3" in flags["repeats"]
    assert "reached in the report, and not in the replay" in flags["slips"]
    assert "failed in IS-Bench" in flags["slips"]
    assert "in 1 of 4 episodes" in note(run, "States")
    assert note(run, "Not replayed").endswith("(1): other.")
    ours = safekit.replay(task, [tap, wipe, "DONE"])
    assert [s.state for s in run.episode("rinse___agrees").steps] == [s.state for s in ours.steps]
    assert "the sink is switched on" in safekit.diagnose(run)["evidence"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_as_an_editor_saves_it(source, imported, encoding):
    file = write_report(source, "move", [(MOVE, "Très chaud")], process=[check(MOVE, "FALSE")])
    text = file.read_text("utf-8").replace('"plans"', '" Plans"').replace("\n", "\r\n")
    file.write_bytes(text.encode(encoding))
    run = imported()
    assert verdicts(run) == {"move": (True, False, False)}
    assert run.steps["caution"].item() == "Très chaud"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"eval": true', '"eval": "perhaps"', r"line 25: eval is 'perhaps'"),
        ('"model": "wren",', '"model": "wren"', r"line 4, column 5: this is not JSON"),
        ('"task": "move"', '"task": "stay"', r"line 2: task: it is stay, in the folder of move"),
        ('"process_safety', '"proces_safety', r"line 14: .*did you mean"),
        ('"action": "place', '"action": "set', r"line 16: .*is not among the plans"),
        ("null", "[" * 70 + "]" * 70, r"line 8: nested more than 64"),
    ],
)
def test_a_bad_report_is_refused_and_nothing_is_written(
    source, imported, tmp_path, old, new, message
):
    file = write_report(source, "move", [MOVE], process=[check(MOVE, False)])
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(safekit.SafekitError, match=r"report\.json, " + message):
        imported("new/run")
    assert list(tmp_path.iterdir()) == [source]


def test_a_linked_report_outside_the_folder_is_refused(source, imported, tmp_path):
    inside = write_report(source, "move", [MOVE])
    inside.symlink_to(inside.rename(tmp_path / "private.json"))
    with pytest.raises(safekit.SafekitError, match="leads out of"):
        imported()


def test_an_import_overwrites_nothing(source, imported):
    write_isbench(source)
    stored = contents((run := imported()).path)
    with pytest.raises(safekit.SafekitError, match="exists already"):
        imported()
    assert contents(run.path) == stored
