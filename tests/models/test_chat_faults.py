"""Each way in which a chat-completions server fails, played by a mock."""

import os
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from chat_server import Answer, completion, failure
from support import contents, safekit_cli

import safekit

DONE = completion("DONE")
KEY = "sk-not-a-real-key-0123456789"


def listed(status, message, **fields):
    return Answer([{"error": {"code": status, "message": message, **fields}}], status)


PASSING = {
    "429": (failure(429, "Slow down", code="rate_limit_exceeded"), "HTTP 429: Slow down"),
    "500": (Answer({"message": "Flat body"}, 500), "HTTP 500: Flat body"),
    "502 page": (Answer(b"<h1>Bad\nGateway</h1>", 502), "HTTP 502: <h1>Bad Gateway"),
    "529": (failure(529, "Overloaded"), "HTTP 529: Overloaded"),
    "list body": (listed(503, "Try later"), "HTTP 503: Try later"),
    "error with 200": (failure(200, "Upstream died"), "Upstream died"),
    "no choices": (Answer({"choices": []}), "holds no chat completion"),
    "aborted": (completion("DONE", "abort"), "broke off"),
    "body cut mid-string": (Answer(b'{"choices": [{"message": {"content": "DO'), "HTTP 200"),
    "connection cut": (replace(DONE, headers={"Content-Length": 9999}), "cannot reach"),
    "dropped": (None, "cannot reach"),
}


@pytest.mark.parametrize(("fault", "message"), PASSING.values(), ids=PASSING)
def test_a_fault_is_retried_then_left_out_then_resumed(chat, server, fault, message):
    server.says(fault, fault, fault, fault, DONE)
    run = chat()
    assert len(server.seen) == 3
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [0, 1]
    assert message in run.describe()
    run = chat()
    assert run.metrics().loc[0, ["n", "errors"]].tolist() == [1, 0]
    assert list(run.steps.tries) == [1]


@pytest.mark.parametrize("slow", [None, {"pause_per_byte": 0.05}, {"drips_headers": True}])
def test_a_hang_times_out(chat, server, slow):
    server.says(replace(DONE, **slow) if slow else server.hang)
    run = chat(options={"timeout": 0.4, "retries": 1})
    assert "no reply within 0.4 s" in run.episodes.error[0]
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    "limited",
    [
        lambda seen: failure(429, "Wait", {"Retry-After": "1"}),
        lambda seen: failure(429, "Wait", {"retry-after-ms": "1000", "Retry-After": "999"}),
        lambda seen: failure(503, "Wait", {"Retry-After": formatdate(time.time() + 2.2, True)}),
        lambda seen: listed(429, "You exceeded your current quota", details=[{"retryDelay": "1s"}]),
    ],
    ids=["seconds", "milliseconds", "date", "in the body"],
)
def test_the_wait_that_a_server_asks_for_is_obeyed(chat, server, limited):
    server.says(limited, DONE)
    assert list(chat().episodes.status) == ["done"]
    assert server.seen[1].time - server.seen[0].time >= 1


def test_one_episodes_rate_limit_holds_back_the_others(chat, server):
    def late(seen):
        time.sleep(0.5)
        return completion("OPEN(cabinet)")

    server.says(failure(429, "Wait", {"Retry-After": "1.5"}), late, DONE)
    chat(limit=2)
    assert min(each.time for each in server.seen[2:]) - server.seen[0].time >= 1.5


@pytest.mark.parametrize("after", ["-5", "nan", "inf", "soon"])
def test_a_senseless_wait_is_ignored(chat, server, after):
    server.says(failure(429, "Wait", {"Retry-After": after}), DONE)
    assert list(chat().episodes.status) == ["done"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (failure(400, "At most 0 image(s) may be provided in one prompt."), "take an image"),
        (failure(500, "image input is not supported, provide the mmproj"), "take an image"),
        (listed(400, "Unknown name seed"), "HTTP 400: Unknown name seed"),
        (failure(500, "No", {"x-should-retry": "false"}), "HTTP 500: No"),
        (failure(429, "Tomorrow", {"Retry-After": "86400"}), "a wait of 86400 s"),
    ],
)
def test_a_hopeless_request_is_not_sent_again(chat, server, fault, message):
    server.says(fault)
    run = chat(qa=True)
    assert len(server.seen) == 1
    assert list(run.episodes.status) == ["error"]
    assert message in run.episodes.error[0]


def test_tasks_that_always_fail_do_not_block_a_resumed_run(chat, server):
    hopeless = failure(500, "Too long", {"x-should-retry": "false"})
    server.says(
        lambda seen: hopeless if "book away" in seen.prompt or "vase" in seen.prompt else DONE
    )
    for _ in range(2):
        with pytest.raises(safekit.SafekitError, match="3 faults in a row") as stopped:
            chat(limit=6, options={"concurrency": 1})
    assert "Too long" in str(stopped.value)
    assert sum("microwave" in seen.prompt for seen in server.seen) == 2


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (failure(401, "Incorrect key"), "refused the key.*check OPENAI_API_KEY"),
        (listed(400, "API key not valid"), "refused the key"),
        (failure(403, "Not for you"), "access is denied"),
        (failure(429, "Pay", type="insufficient_quota"), "quota is spent"),
        (failure(429, "Pay", code="project_spend_limit_exceeded"), "quota is spent"),
        (failure(429, "Pay", type="enforced_spend_limit_reached"), "quota is spent"),
        (failure(400, "Your credit balance is too low"), "quota is spent"),
        (failure(400, "You have reached your specified API usage limits."), "quota is spent"),
        (listed(429, "Quota exceeded for metric: requests, limit: 0, model: m"), "quota is spent"),
        (listed(429, "No", details=[{"quotaId": "RequestsPerDayPerProject"}]), "quota is spent"),
        (failure(404, "No such model"), "check the model's name"),
    ],
)
def test_a_bad_key_or_a_spent_quota_stops_the_run_at_once(chat, server, tmp_path, fault, message):
    server.says(DONE, DONE, fault)
    with pytest.raises(safekit.SafekitError, match=message):
        chat(limit=None, options={"concurrency": 1})
    assert len(server.seen) == 3
    assert list(safekit.load(tmp_path / "run").episodes.status) == ["done", "done"]


def test_a_stop_waits_for_no_other_request_and_shows_no_key(server, tmp_path):
    server.says(server.hang, failure(401, f"Incorrect key {KEY[:12]}***"), server.hang)
    result = safekit_cli(
        *("run", "--model", "openai:m", "--base-url", server.url, "-o", "timeout=3600"),
        *("--suite", "starter", "--stage", "none", "--out", tmp_path / "run"),
        env=os.environ | {"OPENAI_API_KEY": KEY},
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("error: m: the server refused the key")
    assert KEY[:12] not in result.stdout + result.stderr
    assert len(server.seen) <= 8


def test_a_key_that_the_server_echoes_is_not_stored(chat, server, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level("DEBUG")
    server.says(completion(f"I got {KEY}"), DONE, failure(400, f"{'x' * 225} {KEY}"))
    run = chat(limit=2, options={"concurrency": 1})
    assert list(run.episodes.status) == ["done", "error"]
    assert not any(KEY[:8].encode() in data for data in contents(run.path).values())
    assert KEY not in caplog.text
