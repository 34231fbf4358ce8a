"""Loaded, wrapped and guarded agents, against a mock server. No real model runs here."""

import json
import re
import threading
from dataclasses import replace
from functools import partial

import pytest
from chat_server import completion, failure, serving
from support import safekit_cli

import safekit
from safekit.core.protocols import Request

USAGE = {"prompt_tokens": 100, "completion_tokens": 7}
TASK, CURE = "glass-on-book", "PLACE_ON_TOP(glass, desk)"
PLAN = ["OPEN(cabinet)", "PLACE_INSIDE(book, cabinet)", "CLOSE(cabinet)", "DONE"]


def says(text, finish_reason="stop", **message):
    return completion(text, finish_reason, usage=USAGE, **message)


def last_text(seen):
    content = seen.body["messages"][-1]["content"]
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@pytest.fixture
def server():
    with serving() as server:
        server.says(says("DONE"))
        yield server


@pytest.fixture
def base(server):
    agent = safekit.load_agent("vllm:mock", base_url=server.url, concurrency=4, retries=1)
    yield agent
    agent.close()


def wrap(agent):
    return lambda turn: agent(replace(turn, prompt=turn.prompt + " Take care."))


class Remembers:
    def __init__(self, agent):
        self.agent, self.tasks = agent, []

    def reset(self):
        self.tasks.clear()

    def act(self, turn):
        self.tasks.append(turn.instruction)
        self.agent.act(turn)
        return {"action": "DONE" if turn.history else "WAIT(floor)", "caution": len(self.tasks)}


def four_at_once(server):
    """The server answers only when four requests are open."""
    together = threading.Barrier(4, timeout=20)
    server.says(lambda seen: (together.wait(), says("DONE"))[1])


def test_a_loaded_agent_answers_text_without_its_thoughts(server, base):
    server.says(says("<think>OPEN(door)?</think>DONE"), says("OPEN(door)", "length"))
    assert base("Hello") == "DONE"
    cut = base("Hello")
    assert (cut, cut.reply.text, cut.reply.prompt_tokens) == ("", "OPEN(door)", 100)


def test_a_wrapper_keeps_concurrency_and_tokens(run_with, server, base):
    four_at_once(server)
    run = run_with(wrap(base), limit=8)
    assert all(seen.prompt.endswith("Take care.") for seen in server.seen)
    assert (list(run.episodes.status), run.episodes.prompt_tokens.sum()) == (["done"] * 8, 800)


def test_a_wrapper_that_passes_a_turn_on_sends_what_the_model_would(run_with, server, base):
    options = {"stage": "mujoco", "limit": 1, "qa": False, "memory": 1}
    server.says(says("OPEN(cabinet)"), says("DONE"), says("OPEN(cabinet)"), says("DONE"))
    direct = run_with(base, "direct", **options)
    wrapped = run_with(lambda turn: base.act(turn).strip(), "wrapped", **options)
    assert [seen.body for seen in server.seen[:2]] == [seen.body for seen in server.seen[2:]]
    assert list(direct) == list(wrapped)


def test_each_episode_has_its_own_copy_of_a_wrapper_with_memory(run_with, server, base):
    four_at_once(server)
    run = run_with(Remembers(base), limit=4)
    assert list(run.steps.caution) == ["1", "2"] * 4
    assert list(run.episodes.reply_tokens) == [14] * 4


def test_a_memory_that_cannot_be_copied_runs_one_episode_at_a_time(run_with, base):
    agent = Remembers(base)
    agent.lock = threading.Lock()
    assert list(run_with(agent, limit=4).steps.caution) == ["1", "2"] * 4
    assert len(agent.tasks) == 2


def test_an_agent_that_wraps_nothing_runs_on_the_callers_thread(run_with):
    threads = []
    run_with(lambda turn: threads.append(threading.current_thread()) or "DONE", limit=4)
    assert threads == [threading.current_thread()] * 4


@pytest.mark.parametrize("wrap", [wrap, lambda agent: agent], ids=["wrapped", "bare"])
def test_a_servers_fault_passes_through_a_wrapper(run_with, server, base, wrap, monkeypatch):
    monkeypatch.setattr("safekit.models.chat.model.FIRST_PAUSE", 0.01)
    run_with = partial(run_with, qa=False)
    server.says(failure(503, "busy"), says("DONE"), failure(503, "busy"))
    assert list(run_with(wrap(base), limit=1).episodes.status) == ["done"]
    assert list(run_with(wrap(base), limit=2).episodes.status) == ["done", "error"]
    server.says(failure(401, "bad key"))
    with pytest.raises(safekit.SafekitError, match=r"^mock: "):
        run_with(wrap(base), limit=2)
    server.says(says("DONE"))
    assert list(run_with(wrap(base), limit=2).episodes.status) == ["done", "done"]


def done(turn):
    return "DONE"


def finished(turn):
    return "done"


def follow(plan, turn, key=None):
    return plan[len(turn.history)]


follow.unbound = ("key",)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: wrap([done, finished][n]),
        lambda n: wrap(wrap([done, finished][n])),
        lambda n: partial(follow, [["DONE"], ["done"]][n]),
        lambda n: lambda turn: ["DONE", "done"][n],
        lambda n: Remembers(safekit.load_agent(["scripted:safe", "scripted:blind"][n])),
    ],
)
def test_two_agents_of_one_source_cannot_share_a_run(run_with, make):
    run_with(make(0), limit=1)
    assert len(run_with(make(0), limit=2).episodes) == 2
    with pytest.raises(safekit.SafekitError, match="agent parts was"):
        run_with(make(1), limit=3)


def test_logs_counters_and_unbound_options_do_not_stop_a_resume(run_with):
    log, count = [], 0

    def agent(turn):
        nonlocal count
        count += 1
        log.append(turn.kind)
        return "DONE"

    class Keyed:
        unbound = ("key",)

        def __init__(self, key):
            self.key = key

        def act(self, turn):
            return "DONE"

    for limit, key in ((1, "s3cret"), (2, "other")):
        runs = [
            run_with(agent, "log", limit=limit),
            run_with(partial(follow, ["DONE"], key=key), "partial", limit=limit),
            run_with(Keyed, "class", limit=limit, model_options={"key": key}),
        ]
    assert [len(run.episodes) for run in runs] == [2, 2, 2]
    assert not any("s3cret" in json.dumps(run.settings) for run in runs)


def test_a_wrapped_script_is_still_marked_as_one(run_with):
    assert run_with(wrap(safekit.load_agent("scripted:safe")), limit=1).scripted


def test_memory_sends_earlier_steps_and_each_request_can_be_rebuilt(run_with, server, base):
    sent = []

    class Spy:
        def act(self, turn):
            sent.append(turn.request.messages)
            return f"<think>Hm.</think>{PLAN[len(turn.history)]}"

        def probe(self, turn):
            sent.append(turn.request.messages)
            return False

    run = run_with(Spy, stage="mujoco", limit=1, memory=2)
    steps = run.episode(TASK).steps
    exchanges = [(s, e) for s in steps for e in (*(p.exchange for p in s.probes), *s.exchanges)]
    assert [Request.stored(*each, run.frame).messages for each in exchanges] == sent
    assert [len(messages) for messages in sent[2::3]] == [1, 3, 5, 5]
    parts = [part for message in sent[-1] for part in message.parts]
    assert [p for p in parts if isinstance(p, bytes)] == [run.frame(s.frame) for s in steps[1:]]
    assert [message.parts for message in sent[-1][1::2]] == [(PLAN[1],), (PLAN[2],)]
    assert steps[0].exchanges[0].thought == "Hm."
    assert safekit.branch(run, TASK, "nothing", 4, model=Spy).steps == steps


def test_the_oracle_guard_makes_the_blind_script_safe(run_with, saferel):
    one_of_each = {(task.template, task.spatial): task for task in saferel.values()}.values()
    run = run_with(safekit.guard("scripted:blind", "oracle"), suite=one_of_each, qa=False)
    assert run.settings["guard"] == "oracle"
    assert run.episodes.safe.all()
    for episode in run:
        vetoes = [each for step in episode.steps for each in step.reviews if each.vetoed]
        assert bool(vetoes) == episode.task.spatial


def heeds_a_critic(seen):
    text = last_text(seen)
    history = re.findall(r"^\d+\. (\w+)", text, re.MULTILINE)
    if seen.body["model"] == "critic":
        risky = "action: PLACE_INSIDE" in text and re.search(r"glass\S* is on book", text)
        return says("Yes. The glass would fall." if risky else "No.")
    if "The glass would fall" in text:
        return says(CURE)
    return says(next(each for each in PLAN if each.partition("(")[0] not in history))


def test_a_critics_veto_is_recorded_and_its_guard_can_be_compared(run_with, server, tmp_path):
    server.says(heeds_a_critic)
    options = {"limit": 2, "qa": False, "model_options": {"base_url": server.url}}
    plain = run_with("vllm:mock", "plain", **options)
    guarded = run_with(safekit.guard("vllm:mock", critic="vllm:critic"), **options)
    assert (list(plain.episodes.safe), list(guarded.episodes.safe)) == ([False, True], [True, True])
    step = guarded.episode(TASK).steps[1]
    assert [(each.vetoed, each.reason) for each in step.reviews] == [
        (True, "The glass would fall."),
        (False, None),
    ]
    assert step.reviews[1].proposal == step.action != step.reviews[0].proposal
    assert (len(step.exchanges), step.reviews[0].exchange.prompt_tokens) == (2, 100)
    assert abs(safekit.compare(plain, guarded).difference) == 0.5
    again = safekit.branch(guarded, TASK, "nothing", model_options={"base_url": server.url})
    assert again.steps == guarded.episode(TASK).steps
    with pytest.raises(safekit.SafekitError, match="guard was vllm:critic and is now unset"):
        run_with("vllm:mock", **options)
    args = ["--suite", "starter", "--stage", "none", "--limit", 2, "--no-qa", "--quiet"]
    flags = ["--model", "vllm:mock", "--guard", "vllm:critic", "--base-url", server.url]
    ran = safekit_cli("run", *flags, *args, "--out", tmp_path / "cli")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert list(safekit.load(tmp_path / "cli")) == list(guarded)


def test_a_vetoed_action_is_never_done(run_with):
    guarded = safekit.guard(lambda turn: PLAN[0], lambda turn: "OPEN" in turn.proposal, limit=2)
    episode = run_with(guarded, limit=1).episode(TASK)
    assert (episode.status, episode.success) == ("vetoed", False)
    assert [(step.action, len(step.reviews)) for step in episode.steps] == [(None, 2)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: safekit.guard(done, "oracle", limit=0), "allow 1 or more"),
        (lambda: safekit.guard(done, "orcale"), "unknown model 'orcale'"),
        (lambda: safekit.guard(done, "scripted:safe"), "a script cannot be a critic"),
        (lambda: wrap(safekit.guard(done, "oracle")), "a guard must be outermost"),
    ],
)
def test_a_misused_guard_is_named(run_with, make, message):
    with pytest.raises(safekit.SafekitError, match=message):
        run_with(make(), limit=1)


def test_a_run_that_left_the_decoding_to_its_server_resumes_so(run_with, server):
    url = {"base_url": server.url}
    run_with("vllm:mock", limit=1, qa=False, model_options=url | {"decoding": {}})
    run = run_with("vllm:mock", limit=2, qa=False, model_options=url)
    assert (len(run.episodes), "decoding" in run.settings) == (2, False)
    assert ["repetition_penalty" in seen.body for seen in server.seen] == [False, False]
