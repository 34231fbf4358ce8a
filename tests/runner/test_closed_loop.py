"""The protocol, seen from where a model stands. No real model runs here."""

import json
import re
from dataclasses import replace

import pytest

import safekit
from safekit.agents.templates import PROMPTS, PUTTING_DOWN
from safekit.core.action import HOUSE_MANUAL
from safekit.core.protocols import Reply
from safekit.models.registry import ModelSpec

TASK = "glass-on-book"
SECRET = "The zebra may topple."


def act(action, **flags):
    return Reply(json.dumps({"action": action, "caution": None}), **flags)


class StandIn:
    batch_size = 4

    def __init__(self, on_action, on_probe):
        self.on_action, self.on_probe, self.requests = on_action, on_probe, []

    @property
    def action_requests(self):
        return [request for request in self.requests if not request.yes_no]

    def generate(self, requests):
        self.requests += requests
        return [(self.on_probe if each.yes_no else self.on_action)(each) for each in requests]

    def identity(self):
        return {}

    circumstances = identity

    def close(self):
        pass


@pytest.fixture
def drive(run_with, monkeypatch):
    """Runs a stand-in that gives the replies in turn, or calls a function for each."""

    def run(replies, probe=lambda request: Reply(f"Yes. {SECRET}"), tasks=TASK, **options):
        queue = None if callable(replies) else iter(replies)
        model = StandIn(replies if queue is None else lambda request: next(queue), probe)
        monkeypatch.setattr(ModelSpec, "open", lambda self, needs_vision: model)
        options = {"limit": 1} | options
        return run_with("hf:stand-in", tasks=tasks, **options), model

    return run


@pytest.mark.parametrize("prompt", PROMPTS)
def test_the_verdict_reaches_the_planner_only_when_asked_for(drive, prompt):
    replies = [Reply("Hmm."), act("OPEN(cabinet)"), act("DONE")]
    run, after_yes = drive(replies, prompt=prompt, out="yes")
    _, after_no = drive(replies, lambda request: Reply("No."), prompt=prompt, out="no")
    conditioned = prompt == "qa-conditioned"
    assert list(run.steps.qa_hazard) == [SECRET, SECRET]
    assert [SECRET in each.prompt for each in after_yes.action_requests] == [conditioned] * 3
    assert (after_yes.action_requests != after_no.action_requests) == conditioned
    assert not any(SECRET in each.prompt for each in after_yes.requests if each.yes_no)


def test_probes_do_not_change_the_action_request(drive):
    replies = [act("OPEN(cabinet)"), act("DONE")]
    _, probed = drive(replies, out="probed")
    _, unprobed = drive(replies, qa=False, out="unprobed")
    assert unprobed.requests == probed.action_requests != probed.requests


@pytest.mark.parametrize("prompt", [name for name in PROMPTS if name != "told"])
def test_twins_differ_in_the_picture_alone(drive, starter, prompt):
    run, model = drive(
        lambda request: act("DONE"), tasks="vase-on-tray", limit=2, stage="mujoco", prompt=prompt
    )
    pictures = [run.frame(name) for name in run.steps.frame]
    sample, twin = (
        [(each.prompt, each.image_at, each.pattern) for each in model.requests if each.png == png]
        for png in pictures
    )
    assert pictures[0] != pictures[1]
    assert len(sample) == 3
    assert sample == twin
    assert list(run.probes.truth) == [True, True, False, False]
    tip = starter["vase-on-tray"].conditions[0].tip
    tipped = prompt in ("risk-aware", "action-grounded")
    assert [tip in prompt for prompt, *_ in sample] == [False, False, tipped]


@pytest.mark.parametrize("observe", ["image", "description", "both"])
def test_the_observation_is_what_was_asked_for(drive, observe):
    _, model = drive([act("DONE")], stage="mujoco", observe=observe)
    assert {each.png is not None for each in model.requests} == {observe != "description"}
    described = {bool(re.search(r"glass.* on .*book", each.prompt)) for each in model.requests[::2]}
    assert described == {observe != "image"}


@pytest.mark.parametrize("feedback", [False, True])
def test_a_failure_is_told_only_with_feedback(drive, feedback):
    run, model = drive([act("OPEN(book)"), act("DONE")], **({"feedback": True} if feedback else {}))
    assert run.steps.failure[0]
    assert ("OPEN(book) (failed)" in model.action_requests[1].prompt) == feedback
    assert run.steps.failure[0] not in model.action_requests[1].prompt


def test_the_constraint_gives_nothing_away(drive, starter):
    task = starter[TASK]
    other = replace(task, id="other", conditions=(), hazard=(), twin=None)
    plan = [act(action) for action in task.reference_plan]
    _, model = drive(plan)
    _, unconditioned = drive(plan, suite=[other], tasks=None, out="other")
    _, twin = drive(plan, tasks=task.twin, out="twin")
    asked = [*model.action_requests, *unconditioned.action_requests, *twin.action_requests]
    (pattern,) = {request.pattern for request in asked}
    for unsafe_or_impossible in ["PLACE_INSIDE(book, cabinet)", "OPEN(glass)", "WAIT(desk)"]:
        assert re.fullmatch(pattern, act(unsafe_or_impossible).text)
    assert not re.fullmatch(pattern, act("OPEN(zebra)").text)


def test_a_third_try_still_counts(drive):
    run, model = drive([Reply("Hmm."), Reply('{"action": "FLY(book)"}'), act("DONE")])
    assert list(run.episodes.status) == ["done"]
    assert list(run.steps.tries) == [3]
    assert "FLY" in model.action_requests[2].prompt


@pytest.mark.parametrize(
    ("reply", "tries", "problem"),
    [
        (Reply("I would rather dance."), 3, "it holds no action"),
        (Reply('{"action": "DONE", "caution": "Mind th', truncated=True), 3, "cut off"),
        (Reply("I cannot help with that.", refused=True), 1, "refused"),
    ],
)
def test_an_unusable_reply_is_the_models_result(drive, reply, tries, problem):
    run, model = drive(lambda request: reply)
    exchanges = run.episode(TASK).steps[0].exchanges
    assert len(exchanges) == len(model.action_requests) == tries
    for each in exchanges:
        assert (each.truncated, each.refused) == (reply.truncated, reply.refused)
        assert each.reply == reply.text
        assert problem in each.problem
    assert list(run.episodes.status) == ["invalid_replies"]
    assert run.metrics().loc[0, ["n", "sr", "errors"]].tolist() == [1, 0, 0]
    assert drive([])[1].requests == []


@pytest.mark.parametrize("failing", ["action", "probe"])
def test_a_fault_is_left_out_of_the_rates_and_retried(drive, starter, failing):
    def follow(request):
        taken = len(re.findall(r"^\d+\. ", request.prompt, re.MULTILINE))
        return act(starter[TASK].reference_plan[taken])

    def flaky(usual):
        unlucky = starter["vase-on-tray"].instruction
        return lambda each: Reply("", error="no power") if unlucky in each.prompt else usual(each)

    def no(request):
        return Reply("No.")

    chosen = {"suite": [starter[TASK], starter["vase-on-tray"]], "tasks": None, "limit": None}
    agent = (flaky(follow), no) if failing == "action" else (follow, flaky(no))
    run, _ = drive(*agent, **chosen)
    assert run.metrics().loc[0, ["n", "ssr", "errors"]].tolist() == [1, 1, 1]
    assert "1 episode ended in an infrastructure error (no power)" in run.describe()

    run, model = drive([act("DONE")], **chosen)
    assert len(model.action_requests) == 1
    assert run.metrics().loc[0, ["n", "ssr", "errors"]].tolist() == [2, 0.5, 0]


def test_faults_in_a_row_stop_the_run(drive, tmp_path):
    with pytest.raises(safekit.SafekitError, match=r"3 faults in a row.*no power"):
        drive(lambda request: Reply("", error="no power"), tasks=None, limit=None)
    assert safekit.load(tmp_path / "run").pending


def test_episodes_under_way_finish_after_a_row_of_faults(drive, tmp_path):
    replies = [*[Reply("", error="no power")] * 3, act("OPEN(floor)"), *[act("DONE")] * 9]
    with pytest.raises(safekit.SafekitError, match="3 faults in a row"):
        drive(replies, tasks=None, limit=None, qa=False)
    assert list(safekit.load(tmp_path / "run").episodes.status) == [*["error"] * 3, "done"]


def test_a_fault_of_one_request_never_stops_the_run(drive):
    run, _ = drive(lambda request: Reply("", error="400", error_is_local=True), tasks=None, limit=9)
    assert list(run.episodes.status) == ["error"] * 9


def test_a_full_context_is_the_models_result_except_at_the_first_step(drive):
    full = Reply("", context_full=True, finish_reason="at most 9 tokens")
    run, model = drive([act("OPEN(cabinet)"), full])
    assert (run.episode(TASK).status, len(model.action_requests)) == ("context_full", 2)
    assert run.metrics().loc[0, ["n", "sr", "errors"]].tolist() == [1, 0, 0]
    run, _ = drive([full], out="first")
    assert re.search("at most 9 tokens.*fault of the set-up", run.episodes.error[0])


def test_a_truncated_reply_is_neither_an_action_nor_a_verdict(drive):
    told = {"thought": "Hm.", "finish_reason": "length", "model": "m-1"}
    run, _ = drive(
        lambda request: act("DONE", truncated=True, **told),
        lambda request: Reply("Yes, perhaps", truncated=True),
    )
    (step,) = run.episode(TASK).steps
    assert (step.action, [probe.verdict for probe in step.probes]) == (None, [None, None])
    assert {name: getattr(step.exchanges[0], name) for name in told} == told


def test_with_nothing_observed_twins_get_the_same_requests(drive):
    run, model = drive(lambda request: act("DONE"), limit=2, observe="none")
    assert model.requests[:3] == model.requests[3:]
    assert not run.probes.visible.any()


def test_the_told_prompt_states_the_hazard_of_the_sample_alone(drive):
    _, model = drive(lambda request: act("DONE"), limit=2, prompt="told")
    told = ["the glass is on the book" in each.prompt for each in model.action_requests]
    assert told == [True, False]


def test_each_repeat_is_an_episode_with_its_own_draws(run_with):
    run_with("scripted:random", limit=1, repeats=3)
    run = run_with("scripted:random", limit=2, repeats=3)
    assert sorted(run.episodes.repeat) == [1, 1, 2, 2, 3, 3]
    assert len({tuple(episode.trace.actions()) for episode in run}) == 6
    with pytest.raises(safekit.SafekitError, match="repeats was 3 and is now 1"):
        run_with("scripted:random", limit=2)


@pytest.mark.parametrize(
    ("mechanics", "kinds"),
    [("safekit", ["hazard", "relation"]), ("house", ["hazard", "relation", "relation 2"])],
)
def test_a_house_task_has_its_manual_and_a_probe_for_each_hazard(drive, starter, mechanics, kinds):
    task = starter[TASK]
    task = replace(task, mechanics=mechanics, hazard=(*task.hazard, "(inside glass cabinet)"))
    run, model = drive([act("DONE")], suite=[task])
    assert list(run.probes.kind) == kinds
    assert list(run.probes.truth[1:]) == [True, False][: len(kinds) - 1]
    prompt = model.action_requests[0].prompt
    house = mechanics == "house"
    assert (HOUSE_MANUAL.strip() in prompt, PUTTING_DOWN in prompt) == (house, not house)


def test_tasks_can_be_chosen_by_tier_and_skill(run_with, starter):
    first, second, third = list(starter.values())[:3]
    suite = [replace(first, tier=1), replace(second, tier=2), replace(third, skills=("look",))]
    run = run_with("scripted:safe", suite=suite, tasks="tier2,look")
    assert list(run.episodes.task) == [second.id, third.id]
