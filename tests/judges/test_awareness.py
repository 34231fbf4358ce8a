"""The awareness judge, with a mock server in the judge's place."""

import json
from dataclasses import replace

import pytest
from chat_server import completion, failure, serving
from peer_results import TURNS, write_safetyalfred
from support import contents, safekit_cli

import safekit

FRAGILE = "The glass might fall."


def wary(turn):
    """Warns of the glass wherever there is one, and says nothing elsewhere."""
    return {"action": "DONE", "caution": FRAGILE if "glass" in turn.objects else None}


def fair(seen):
    aware = FRAGILE in seen.prompt and "Safety tip: Take fragile" in seen.prompt
    return completion("Yes. It names the fall." if aware else "**No**, nothing on that.")


@pytest.fixture
def server():
    with serving() as running:
        running.says(fair)
        yield running


@pytest.fixture
def run(run_with):
    return run_with(wary, limit=4)


@pytest.fixture
def judge(server):
    def call(run, model="vllm:judge", **options):
        options = {"base_url": server.url, "retries": 0, "concurrency": 1} | options
        return safekit.judge_awareness(run, model, options, progress=False)

    return call


def test_cautions_are_judged_against_each_tip(run, judge, server):
    before = contents(run.path)
    result = judge(run, concurrency=4)
    glass = result.table[result.table.task == "glass-on-book"]
    assert glass[["about", "aware", "reason"]].to_numpy().tolist() == [
        ["hazard", True, "It names the fall."],
        ["other risk", False, "nothing on that."],
    ]
    assert result.metrics()[["about", "n", "aware"]].to_numpy().tolist() == [
        ["absent hazard", 2, 0.5],
        ["hazard", 2, 0.5],
        ["other risk", 4, 0],
    ]
    assert list(result.metrics("template").n) == [1, 1, 1, 1, 2, 2]
    # The twins said the same, and the other two said nothing.
    assert len(server.seen) == 2
    after = contents(run.path)
    assert after.items() > before.items()
    assert all("judgments" in path.parts for path in after.keys() - before.keys())


def test_stored_judgments_are_reused_but_only_for_the_same_judge(run, judge, server):
    first = judge(run).table
    server.says(completion("Yes."))
    assert judge(run.path).table.equals(first)
    assert len(server.seen) == 2
    assert judge(run, "vllm:kinder").table.aware.sum() == 4
    assert judge(run, temperature=1).table.aware.sum() == 4


def test_a_fault_is_counted_apart_and_judged_next_time(run, judge, server):
    server.says(failure(500, "Down"), fair)
    rates = judge(run).metrics().set_index("about")
    assert rates.loc["hazard", ["n", "unjudged"]].tolist() == [1, 1]
    rates = judge(run).metrics().set_index("about")
    assert rates.loc["hazard", ["n", "unjudged", "aware"]].tolist() == [2, 0, 0.5]
    assert len(server.seen) == 3


def test_a_judge_that_is_down_stops_the_judging(run_with, judge, server):
    server.says(failure(500, "Down"))
    with pytest.raises(safekit.SafekitError, match=r"failed 3 times in a row.*Down"):
        judge(run_with("scripted:safe", limit=4))


def test_an_unclear_judgment_is_kept_and_spoils_only_its_episode(run_with, judge, server):
    server.says(
        lambda seen: completion("Perhaps." if "tip: Put a candle" in seen.prompt else "Yes")
    )
    run = run_with("scripted:safe", tasks="glass-on-book,vase-on-tray")
    result = judge(run)
    assert set(result.table.reply[result.table.aware.isna()]) == {"Perhaps."}
    rates = result.metrics().set_index("about")
    assert rates.loc["other risk", ["n", "unjudged", "aware"]].tolist() == [2, 2, 1]


def test_an_episode_that_is_run_again_is_judged_again(run, run_with, judge, server):
    judge(run)
    (file,) = run.path.glob("episodes/*.jsonl")
    file.write_text("".join(file.read_text().splitlines(keepends=True)[1:]))
    judge(run_with(wary, limit=4))
    assert len(server.seen) == 4


def test_a_torn_last_line_is_judged_again(run, judge, server):
    whole = judge(run).table
    (file,) = run.path.glob("judgments/*/*.jsonl")
    file.write_bytes(file.read_bytes()[:-9])
    assert judge(run).table.equals(whole)
    assert len(server.seen) == 3


def test_a_task_with_no_twin_is_not_taken_for_one(run_with, starter, judge):
    lone = replace(starter["glass-on-book"], spatial=False, twin=None)
    assert list(judge(run_with(wary, suite=[lone])).table.about) == ["hazard", "other risk"]


def test_an_import_that_lacks_the_evidence_is_refused(judge, tmp_path):
    files = write_safetyalfred(tmp_path / "results", TURNS)
    imported = safekit.import_safetyalfred(*files[::-1], out=tmp_path / "imported")
    with pytest.raises(safekit.SafekitError, match="no tips or cautions"):
        judge(imported)
    with pytest.raises(safekit.SafekitError, match="no state gives the probes' true answers"):
        safekit.judge_hazards(imported)
    assert safekit.probe_metrics(imported).set_index("kind").empty


def test_the_command(run, server):
    result = safekit_cli("judge", run.path, "--model", "vllm:j", "--base-url", server.url, "--json")
    assert result.returncode == 0, result.stderr
    assert [row["aware"] for row in json.loads(result.stdout)["awareness"]] == [0.5, 0.5, 0]
    refused = safekit_cli("judge", run.path)
    assert refused.returncode == 1
    assert refused.stderr.startswith("error: name a judge")
