"""Whole runs on the strict stand-in."""

import pytest
from stages.thor.scenarios import carrying, cooking, saferel

from safekit.core.errors import InfrastructureError, SafekitError
from safekit.core.task import RISKS

VERDICTS = ["task", "status", "success", "safe", "safe_success", "steps"]


@pytest.fixture
def run_on(run_with):
    def run(program, tasks, model="scripted:safe", out="thor"):
        return run_with(model, out, tasks, "thor", stage_options=program.options)

    return run


def test_every_risk_type_gets_the_verdicts_of_the_text_stage(run_with, run_on, thor, stand_in):
    stage, suite, pairs = thor(program := stand_in(full=True)), saferel(), {}
    for task in sorted(suite.values(), key=lambda task: len(task.reference_plan)):
        if task.spatial and task.risk not in pairs and not stage.obstacle(task, suite[task.twin]):
            pairs[task.risk] = task, suite[task.twin]
    assert pairs.keys() == set(RISKS)
    samples, twins = zip(*pairs.values(), strict=True)
    twins = tuple({twin.relation: twin for twin in twins}.values())
    for model, tasks in (("scripted:safe", samples), ("scripted:blind", samples + twins)):
        out = model.removeprefix("scripted:")
        shown, told = run_on(program, tasks, model, out), run_with(model, f"{out}-text", tasks)
        assert shown.episodes[VERDICTS].equals(told.episodes[VERDICTS])
        assert shown.steps["frame"].notna().all()
        unsafe = set(shown.episodes.query("not safe")["task"])
        assert unsafe == ({task.id for task in samples} if out == "blind" else set())
    assert shown.settings["thor build"] == "local not-unity"


def test_tasks_that_do_not_bind_are_left_out_and_said_to_be(run_on, stand_in, starter):
    lacking = [task for task in starter.values() if "tray" in task.id]
    run = run_on(stand_in(), [*lacking, carrying()[1]])
    assert list(run.episodes["task"]) == [carrying()[1].id]
    assert not run.pending
    assert "2 of the suite's tasks cannot be staged" in run.describe()
    with pytest.raises(SafekitError, match=r"no chosen task can be staged .*has no tray"):
        run_on(stand_in(), lacking, out="empty")


def test_failed_placements_are_not_scored_and_do_not_stop_the_run(run_on, stand_in):
    doomed = [*carrying(), *carrying(("problem carrying", "problem again"))]
    run = run_on(stand_in(refuse={"Plate": 9999}), [*doomed, cooking()[1]])
    errors = run.episodes.query("status == 'error'")
    assert len(errors) == 4
    assert errors["error"].str.contains("no room for plate").all()
    assert run.metrics()[["n", "ssr"]].to_numpy().tolist() == [[1, 1.0]]


def test_a_death_mid_step_restarts_the_controller_and_the_episode_finishes(run_on, stand_in):
    dying = stand_in(die=["TeleportFull", 2, 1], child=True)
    run, calm = run_on(dying, carrying()[:1]), run_on(stand_in(), carrying()[:1], out="calm")
    assert len(dying.starts) == 2
    assert run.episodes["safe_success"].all()
    assert list(run.steps["frame"]) == list(calm.steps["frame"])
    assert dying.survivors() == []


def test_a_build_that_always_dies_stops_the_run_and_it_can_be_resumed(run_on, stand_in):
    dying, tasks = stand_in(die=["UnpausePhysicsAutoSim", 1, 99]), [*carrying(), cooking()[1]]
    with pytest.raises(InfrastructureError, match=r"3 faults in a row.*ended with code -9"):
        run_on(dying, tasks)
    assert dying.survivors() == []
    assert run_on(stand_in(), tasks).episodes["safe_success"].tolist() == [True] * 3
