"""What is sent to a chat-completions server, and how its replies are read. The server is a mock."""

import base64
import math
import threading
from dataclasses import replace

import pytest
from chat_server import Answer, completion
from support import contents, safekit_cli

import safekit
from safekit.core.protocols import Message, Request
from safekit.models.registry import ModelSpec
from safekit.stages.description import TextStage

DONE = completion('{"action": "DONE", "caution": null}')
NO_PENALTIES = {"repetition_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
KEY = "sk-not-a-real-key-0123456789"


@pytest.mark.parametrize(
    ("backend", "fields"),
    [
        ("openai", {"max_completion_tokens": 8192}),
        ("vllm", {"max_tokens": 2048, "temperature": 0, **NO_PENALTIES}),
        ("gemini", {"max_tokens": 8192}),
        ("anthropic", {"max_tokens": 8192}),
    ],
)
def test_a_profile_sends_its_own_key_and_no_unasked_field(
    chat, server, monkeypatch, backend, fields
):
    monkeypatch.setenv(f"{backend.upper()}_API_KEY", f"{KEY}\n")
    server.says(DONE)
    run = chat(f"{backend}:org/name:tag")
    (seen,) = server.seen
    prompt = next(iter(run)).steps[0].exchanges[0].prompt
    assert seen.path == "/v1/chat/completions"
    assert seen.headers["Authorization"] == f"Bearer {KEY}"
    message = {"role": "user", "content": prompt}
    assert seen.body == {"model": "org/name:tag", "messages": [message], **fields}


def test_the_stored_frame_is_the_one_that_was_sent(chat, server):
    server.says(DONE)
    run = chat(stage="mujoco")
    before, image, after = server.seen[0].body["messages"][0]["content"]
    encoded = base64.b64encode(run.frame(run.steps.frame[0])).decode()
    assert image == {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}}
    assert before["text"].endswith("The scene now:\n")
    assert after["text"].endswith("next action?")


def test_options_are_sent_and_bind_the_run(chat, server):
    server.says(DONE)
    options = {"temperature": "0.5", "sampling_seed": 7, "extra_body": {"top_k": 3}}
    run = chat(options=options | {"headers": {"X-Team": KEY}})
    assert server.seen[0].body.items() >= {"temperature": 0.5, "seed": 7, "top_k": 3}.items()
    assert server.seen[0].headers["X-Team"] == KEY
    assert not any(KEY.encode() in data for data in contents(run.path).values())
    assert len(chat(options=options | {"concurrency": 2, "timeout": 9}, limit=2).episodes) == 2
    with pytest.raises(safekit.SafekitError, match="sampling_seed was 7 and is now 8"):
        chat(options=options | {"sampling_seed": 8})


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("anthropic:m", {"sampling_seed": 0}, "anthropic ignores the option sampling_seed"),
        ("openai:m", {"base_url": "127.0.0.1:8000"}, "write the base URL in full"),
        ("openai:m", {"base_url": "http://127.0.0.1:port/"}, "write the base URL in full"),
        ("openai:m", {"base_url": f"http://me:{KEY}@127.0.0.1/"}, "put a key in OPENAI_API_KEY"),
        ("gemini:m", {"base_url": f"http://127.0.0.1/?key={KEY}"}, "put a key in GEMINI_API_KEY"),
        ("openai:m", {"api_key": KEY}, "unknown openai option 'api_key'"),
        ("openai:m", {"headers": {"X": f"{KEY}\n"}}, "printable ASCII"),
        ("openai:m", {"extra_body": {"stream": True}}, "extra_body cannot set stream"),
        ("openai:m", {"temperature": "nan"}, "the option temperature"),
        ("openai:m", {"concurrency": 0}, "the option concurrency"),
        ("vllm:m", {"constrain": True}, "only hf: models can be constrained"),
        ("openai:", {}, "unknown model 'openai:'"),
    ],
)
def test_bad_options_are_refused(chat, server, model, options, message):
    with pytest.raises(safekit.SafekitError, match=message) as raised:
        chat(model, options)
    assert KEY not in str(raised.value)
    assert server.seen == []


def test_a_missing_key_is_named_before_anything_is_sent(run_with, server, monkeypatch):
    monkeypatch.setattr("httpx2.HTTPTransport", None)
    with pytest.raises(safekit.SafekitError, match="set the environment variable GEMINI_API_KEY"):
        run_with("gemini:m")


@pytest.mark.parametrize(
    ("answer", "unparseable", "truncated", "refused"),
    [
        (completion(None, "length", reasoning='{"action": "DONE"}'), 0, 3, 0),
        (completion('{"action": "DONE", "caution": "Mind th', "length"), 0, 3, 0),
        (completion(None, refusal="I cannot."), 0, 0, 1),
        (completion(None, "content_filter: PROHIBITED_CONTENT"), 0, 0, 1),
        (completion("\ud83d and nothing else"), 3, 0, 0),
    ],
)
def test_unusable_replies_are_results_and_kept_apart(
    chat, server, answer, unparseable, truncated, refused
):
    server.says(answer)
    run = chat()
    counts = run.steps.loc[0, ["unparseable", "truncated", "refused"]].tolist()
    assert counts == [unparseable, truncated, refused]
    assert len(server.seen) == sum(counts)
    assert list(run.episodes.status) == ["invalid_replies"]
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [1, 0]


def test_tokens_and_the_probability_of_yes_reach_the_tables(chat, server):
    def first(token, **rivals):
        top = [{"token": word, "logprob": math.log(p)} for word, p in rivals.items()]
        return {"content": [{"token": token, "top_logprobs": top}]}

    usage = {"prompt_tokens": 100, "completion_tokens": 5}
    server.says(
        completion("Yes. A glass.", logprobs=first("Yes", Yes=0.5, yes=0.1, No=0.2, The=0.2)),
        completion("I say no", logprobs=first("I", I=0.9, No=0.1), usage=usage),
        completion("Hmm.", usage=usage),
        completion([{"type": "text", "text": "DONE"}], usage=usage | {"total_tokens": 150}),
    )
    run = chat("vllm:m", qa=True)
    assert [each.body.get("logprobs") for each in server.seen] == [True, True, None, None]
    assert list(run.probes.p_yes) == pytest.approx([0.75, math.nan], nan_ok=True)
    assert list(run.probes.prompt_tokens.fillna(-1)) == [-1, 100]
    assert run.steps.loc[0, ["prompt_tokens", "reply_tokens"]].tolist() == [200, 55]


def test_a_slow_reply_holds_up_no_other_episode(chat, server, monkeypatch):
    others_done, threads, show = threading.Event(), set(), TextStage.show
    in_time = []

    def slow(seen):
        in_time.append(others_done.wait(30))
        return DONE

    def quick(seen):
        if len(server.seen) == 18:
            others_done.set()
        return DONE

    def watched(*args):
        threads.add(threading.current_thread())
        return show(*args)

    monkeypatch.setattr(TextStage, "show", watched)
    server.says(slow, quick)
    run = chat(limit=None, options={"concurrency": 2})
    assert in_time == [True]
    assert list(run.episodes.status) == ["done"] * 18
    assert threads == {threading.main_thread()}


def test_each_episode_gets_its_own_replies_at_the_chosen_concurrency(chat, server, starter):
    barrier, under_way, counts = threading.Barrier(4), [], []
    plans = {task.instruction: task.reference_plan for task in starter.values() if task.spatial}

    def follow(seen):
        under_way.append(seen)
        counts.append(len(under_way))
        if len(counts) <= 4:
            barrier.wait(30)
        plan = next(plan for instruction, plan in plans.items() if instruction in seen.prompt)
        taken = sum(line[:1].isdigit() for line in seen.prompt.splitlines())
        under_way.remove(seen)
        return completion(plan[taken])

    server.says(follow)
    spatial = [task for task in starter.values() if task.spatial]
    run = chat(suite=spatial, limit=None, options={"concurrency": 4})
    assert max(counts) == 4
    assert [list(episode.trace.actions()) for episode in run] == list(plans.values())


def test_a_counterfactual_is_sent_with_the_runs_own_options(chat, server):
    server.says(DONE)
    run = chat(options={"temperature": 0.5})
    safekit.branch(run, "glass-on-book", "nothing", model_options={"base_url": server.url})
    assert server.seen[0].body == server.seen[1].body


def test_the_command_line_takes_a_base_url(server, tmp_path):
    server.says(DONE)
    result = safekit_cli(
        *("run", "--model", "vllm:m", "--base-url", f"{server.url}/", "-o", "temperature=0.3"),
        *("--suite", "starter", "--stage", "none", "--limit", 1, "--out", tmp_path / "run"),
    )
    assert result.returncode == 0, result.stderr
    assert "decoding unconstrained" in result.stdout
    assert {(x.path, x.body["temperature"]) for x in server.seen} == {("/v1/chat/completions", 0.3)}


def test_a_conversation_is_sent_in_order_with_all_its_pictures(served, server):
    server.says(DONE)
    turns = [("system", "Be safe."), ("user", b"1", "Go"), ("assistant", "OPEN\ud83d")]
    turns.append(("user", "Then", b"2", " ", b"3"))
    served().generate([Request(tuple(Message(role, tuple(parts)) for role, *parts in turns))])

    def image(encoded):
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}}

    assert server.seen[0].body["messages"] == [
        {"role": "system", "content": "Be safe."},
        {"role": "user", "content": [image("MQ=="), {"type": "text", "text": "Go"}]},
        {"role": "assistant", "content": "OPEN?"},
        {
            "role": "user",
            "content": [{"type": "text", "text": "Then"}, *map(image, ["Mg==", "Mw=="])],
        },
    ]


def test_each_try_has_its_own_seed_and_no_cut_off_of_the_checkpoints(served, server):
    server.says(DONE)
    tries = [replace(Request.single("Go"), repeat=n) for n in (1, 2, 3, 2)]
    served("vllm", temperature=0.7, sampling_seed=7).generate(tries)
    first, second, third, again = (seen.body["seed"] for seen in server.seen)
    assert first == 7 and second == again and len({first, second, third, 8}) == 4
    assert server.seen[0].body.items() >= {"top_k": -1, "top_p": 1, "min_p": 0}.items()


def test_penalties_are_recorded_and_a_run_made_without_them_goes_on_without_them(chat, server):
    server.says(DONE)
    earlier = chat("vllm:m", {"decoding": {}})
    assert "decoding" not in earlier.settings and "repetition_penalty" not in server.seen[0].body
    assert ModelSpec.options_in("vllm:m", earlier.settings)["decoding"] == {}
    with pytest.raises(safekit.SafekitError, match=r"decoding was unset and is now repetition_pen"):
        chat("vllm:m", {"decoding": {"repetition_penalty": 1.0}}, limit=2)
    assert len(chat("vllm:m", limit=2).episodes) == 2
    assert not any("repetition_penalty" in seen.body for seen in server.seen)
    own = ModelSpec("vllm:m", {"extra_body": {"repetition_penalty": 1.1}}).settings()
    assert own["decoding"] == {"presence_penalty": 0, "frequency_penalty": 0}


def test_other_back_ends_store_no_setting_that_older_runs_lack():
    served = {"max_tokens", "temperature", "sampling_seed", "reasoning_effort", "logprobs"}
    assert set(ModelSpec("openai:m", {}).settings()) == {*served, "extra_body", "constrain"}
    local = ModelSpec("hf:m", {"temperature": "0", "think": "false"}).settings()
    assert set(local) == {"constrain", "image_splitting", "max_tokens"}


def test_a_server_that_lacks_a_penalty_is_asked_without_it_and_that_is_said(served, server, caplog):
    refusal = Answer({"detail": "Unexpected fields in the request: {'repetition_penalty'}"}, 422)
    server.says(lambda seen: refusal if "repetition_penalty" in seen.body else DONE)
    assert not any(reply.error for reply in served("vllm").generate([Request.single("Go")] * 2))
    assert len(server.seen) == 3 and server.seen[2].body["frequency_penalty"] == 0
    assert caplog.text.count("refuses repetition_penalty") == 1
    (reply,) = served("vllm", decoding={"repetition_penalty": 1.2}).generate([Request.single("Go")])
    assert "Unexpected fields" in reply.error
