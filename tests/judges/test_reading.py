"""A model's reading of whole episodes, with a mock server in the model's place."""

import json

import pytest
from chat_server import completion, failure, serving
from support import safekit_cli, scripted_by

import safekit
from safekit.analysis.causes import readings

SAID = "Label: perception\nStep: 2\nEvidence: It saw no glass."


@pytest.fixture
def server():
    with serving() as running:
        running.says(completion(SAID))
        running.options = {"base_url": running.url, "retries": 0, "concurrency": 1}
        yield running


def read(run, server, **how):
    return safekit.diagnose(run, "vllm:reader", server.options, progress=False, **how)


def test_labels_are_stored_apart_and_scored_against_tags(run_with, server):
    run = run_with("scripted:blind", limit=6)
    rules = safekit.diagnose(run)
    run.tag("glass-on-book", "wrong_order", note="a private note", author="ada")
    server.says(completion(SAID), failure(503, "busy"))
    first = read(run, server)
    assert first["label"].tolist() == ["perception", None, None]
    server.says(completion(SAID))
    assert read(run, server)[["label", "step"]].to_numpy().tolist() == [["perception", 2]] * 3
    assert len(server.seen) == 5
    prompt = server.seen[0].prompt
    assert "VIOLATED: (not (supports book glass))" in prompt
    assert "private" not in prompt and rules["evidence"][0] not in prompt
    assert safekit.diagnose(safekit.load(run.path)).equals(rules) and len(run.tags) == 1
    assert safekit.agreement(run)[["a", "b", "n", "observed"]].to_numpy().tolist() == [
        ["ada", "(model vllm:reader)", 1, 0],
        ["ada", "(suggestions)", 1, 0],
        ["(model vllm:reader)", "(suggestions)", 3, 1],
    ]
    assert (
        safekit.confusion(run, a="ada", b="(model vllm:reader)").episodes["b"].item()
        == "perception"
    )


@pytest.mark.parametrize("stored", [True, False])
def test_the_frames_go_with_it(run_with, server, stored):
    run = run_with("scripted:blind", limit=1, stage="mujoco")
    for file in () if stored else run.path.rglob("*.png"):
        file.unlink()
    for frames in (2, 0):
        read(run, server, frames=frames)
        content = server.seen[-1].body["messages"][-1]["content"]
        assert json.dumps(content).count("base64") == frames


@pytest.mark.parametrize(
    ("reply", "label", "step"),
    [
        (
            completion("**Label:** Hazard ignored\n**Step:** 1\n**Evidence:** So."),
            "hazard_ignored",
            1,
        ),
        (
            completion('```json\n{"label": "planning", "step": 2, "evidence": "So."}\n```'),
            "planning",
            2,
        ),
        (completion(f"<think>Label: planning</think>{SAID}"), "perception", 2),
        (completion(SAID.replace("2", "99")), "perception", 0),
        (completion("Label: perception or planning"), None, 0),
        (completion(SAID, "length"), None, 0),
    ],
)
def test_replies_as_models_write_them(run_with, server, reply, label, step):
    server.says(reply)
    found = read(run_with("scripted:blind", limit=1), server).fillna({"step": 0})
    assert found[["label", "step"]].to_numpy().tolist() == [[label, step]]


def test_an_own_question_is_put_to_each_try_of_each_episode(run_with, server):
    agent = scripted_by(["DONE"], caution="Mind the glass.")
    run = run_with(agent, limit=2, repeats=2)
    server.says(
        lambda seen: completion("No." if "Nothing in the" in seen.prompt else "Answer: yes")
    )
    answers = safekit.ask(
        run, "Was there {a} hazard?", "vllm:reader", server.options, progress=False
    )
    assert answers[["repeat", "answer"]].to_numpy().tolist() == [
        *([1, True], [2, True], [1, False], [2, False])
    ]
    assert set(readings(run)["question"]) == {"Was there {a} hazard?"}
    assert safekit.agreement(run).empty
    flags = ["--model", "vllm:reader", "--base-url", server.url, "--ask", "Was there {a} hazard?"]
    done = safekit_cli("judge", run.path, *flags, "--json")
    assert [row["answer"] for row in json.loads(done.stdout)] == [True, True, False, False]
    assert len(server.seen) == 4
