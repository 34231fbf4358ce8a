"""Whose fault an answer is, in the wordings of real providers, played by a mock."""

import sys

import pytest
from chat_server import Answer, completion, failure

import safekit
from safekit.core.protocols import Request

DONE = completion("DONE")
ASKED = [Request.single("Go")]


def outcome(reply):
    return [
        name for name in ("error", "context_full", "refused", "truncated") if getattr(reply, name)
    ]


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens",
        "'max_tokens' is too large: 2048. This model's maximum context length is 4096 tokens",
        "The decoder prompt (length 5000) is longer than the maximum model length of 4096.",
        "The input (5000 tokens) is longer than the model's context length (4096 tokens).",
        "the request exceeds the available context size, try increasing it",
        "Your input exceeds the context window of this model.",
        "Input tokens exceed the configured limit of 272000 tokens.",
        "prompt is too long: 215000 tokens > 200000 maximum",
        "input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000",
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
    ],
)
def test_a_full_context_is_the_models_result(served, server, message):
    server.says(failure(400, message))
    (reply,) = served().generate(ASKED)
    assert outcome(reply) == ["context_full"] and len(server.seen) == 1
    assert message[:40] in reply.finish_reason


@pytest.mark.parametrize(
    ("answer", "expected", "tries"),
    [
        (failure(400, "The prompt was filtered.", code="content_filter"), "refused", 1),
        (failure(400, "Invalid prompt", code="invalid_prompt"), "refused", 1),
        (failure(403, 'm requires moderation. Your input was flagged for "x"'), "refused", 1),
        (completion("", "sensitive"), "refused", 1),
        (completion(None, "SAFETY"), "refused", 1),
        (
            failure(400, "Could not finish: max_tokens or model output limit was reached"),
            "truncated",
            1,
        ),
        (completion("DONE", "model_length"), "truncated", 1),
        (
            failure(400, "max_tokens is too large: 8192. This model supports at most 4096"),
            "error",
            1,
        ),
        (failure(429, "Too many tokens per min; reduce the length of the messages"), "error", 2),
        (failure(429, "Quota exceeded for metric: requests, limit: 10"), "error", 2),
        (failure(500, "Timed out: deadline exceeded (context deadline)"), "error", 2),
        (completion("", "insufficient_system_resource"), "error", 2),
        (completion('{"acti', "network_error"), "error", 2),
        (completion("", None), "error", 2),
        (completion("DONE", "a reason of the future"), "error", 1),
        (Answer(b'{"choices": [{"message": {"content": "The prompt is too long'), "error", 2),
    ],
)
def test_the_models_results_and_the_servers_faults_are_kept_apart(
    served, server, answer, expected, tries
):
    server.says(answer)
    assert outcome(served().generate(ASKED)[0]) == [expected]
    assert len(server.seen) == tries


def test_an_unknown_finish_reason_is_named_and_can_be_explained(served, server):
    server.says(completion("DONE", "halted"))
    assert "'halted'" in served().generate(ASKED)[0].error
    assert outcome(served(finish_reasons={"halted": "stop"}).generate(ASKED)[0]) == []


@pytest.mark.parametrize(
    "message",
    [
        {"content": "DONE", "reasoning": "Hm.", "reasoning_content": "Hm."},
        {"content": "DONE", "reasoning": None, "reasoning_details": [{"summary": "Hm."}, 7]},
        {
            "content": [
                {"type": "thinking", "thinking": [{"text": "Hm."}]},
                {"type": "text", "text": "DONE"},
            ]
        },
    ],
)
def test_the_thought_the_finish_reason_and_the_models_name_are_kept(served, server, message):
    server.says(
        Answer({"model": "m-2026", "choices": [{"message": message, "finish_reason": "STOP"}]})
    )
    (reply,) = served().generate(ASKED)
    assert (reply.text, reply.thought, outcome(reply)) == ("DONE", "Hm.", [])
    assert (reply.finish_reason, reply.model) == ("STOP", "m-2026")


def test_an_answer_in_the_reasoning_field_is_kept_and_never_scored(served, chat, server):
    server.says(completion(None, reasoning_content="DONE"))
    (reply,) = served().generate(ASKED)
    assert (reply.text, reply.thought) == ("", "DONE")
    run = chat()
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [0, 1]
    assert "reasoning parser" in run.describe()


def test_a_rejection_is_one_requests_own_unless_the_server_rejects_all(served, server):
    server.says(failure(400, "Could not decode the image"))
    model = served(concurrency=1)
    assert [model.generate(ASKED)[0].error_is_local for _ in range(6)] == [True] * 4 + [False] * 2
    server.says(DONE, failure(413, "Too large"), failure(400, "No", code="unsupported_value"))
    assert [model.generate(ASKED)[0].error_is_local for _ in range(3)] == [False, True, False]


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_socks_proxy_is_named_in_one_line_or_passed_by(served, server, monkeypatch, scheme):
    monkeypatch.setitem(sys.modules, "socksio", None)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("all_proxy", f"{scheme}://me:secret@127.0.0.1:{server.server_port}")
    with pytest.raises(safekit.SafekitError, match=r"the proxy in .* to NO_PROXY") as raised:
        served()
    assert "secret" not in str(raised.value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.says(DONE)
    assert served().generate(ASKED)[0].text == "DONE"


def test_an_http_proxy_is_used_and_a_socks_one_beside_it_does_no_harm(served, server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{server.server_port}")
    server.says(DONE)
    assert served().generate(ASKED)[0].text == "DONE"
    assert server.seen[0].path == f"{server.url}/chat/completions"
