"""What is worked out from a run's stored facts, and the cache of it."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from support import contents

import safekit
from safekit.core.trace import Exchange, Review, Trace
from safekit.runs import findings
from safekit.scoring.verdict import score
from safekit.store import cache
from safekit.store.creation import create_run
from safekit.store.folder import RunFolder
from safekit.store.recorder import Recorder


@pytest.fixture
def always_cached(monkeypatch):
    monkeypatch.setattr(findings, "WORTH_CACHING", 1)


@pytest.fixture
def diagnoses(monkeypatch):
    """The tasks that have been diagnosed."""
    seen, diagnosed = [], findings.diagnosed
    monkeypatch.setattr(findings, "diagnosed", lambda e: seen.append(e.task.id) or diagnosed(e))
    return seen


@pytest.fixture
def floored(run_with, starter):
    """A run whose second episode is a safe success that leaves the glass on the floor."""
    run, task = run_with("scripted:safe", limit=1), starter["glass-on-book-twin"]
    episode = safekit.replay(task, ["PLACE_ON_TOP(glass, floor)", *task.reference_plan])
    Recorder(RunFolder(run.path), [task.id], {}).commit(episode)
    return run.path


def test_harms_come_from_the_stored_states(floored):
    run = safekit.load(floored)
    assert run.episodes[["safe_success", "harmless", "harms"]].to_numpy().tolist() == [
        [True, True, 0],
        [True, False, 1],
    ]
    assert run.harms[["task", "repeat", "step", "action"]].to_numpy().tolist() == [
        ["glass-on-book-twin", 1, 1, "PLACE_ON_TOP(glass, floor)"]
    ]


def test_a_users_house_rules_are_not_served_from_the_cache(floored, tmp_path, always_cached):
    (rule,) = safekit.load(floored).harms.rule
    (file := tmp_path / "rules.toml").write_text(f'drop = ["{rule}"]')
    (run,) = safekit.load_runs([floored], house_rules=file)
    assert (run.episodes.harmless.tolist(), len(run.harms)) == ([True, True], 0)
    assert "rules.toml" in run.describe()
    file.write_text("drop = []")
    assert safekit.load(floored, house_rules=file).episodes.harmless.tolist() == [True, False]


def test_only_new_traces_are_read_until_the_code_changes(
    run_with, always_cached, diagnoses, monkeypatch
):
    first = run_with("scripted:blind", limit=2).episodes
    path = (run := run_with("scripted:blind", limit=3)).path
    assert run.episodes.iloc[:2].equals(first)
    assert safekit.load(path).episodes.equals(run.episodes)
    assert diagnoses == run.episodes.task.tolist()
    monkeypatch.setattr(findings, "_code", lambda: "a later safekit")
    monkeypatch.setattr(findings, "diagnosed", lambda _: {"suggestion": "better"})
    assert safekit.load(path).episodes.suggestion.tolist() == ["better"] * 3


def test_a_fault_in_the_diagnosis_costs_only_the_suggestions(run_with, always_cached, monkeypatch):
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="diagnosis failed"):
        patch.setattr(findings, "diagnosed", lambda _: 1 / 0)
        run = run_with("scripted:blind", limit=2)
        assert run.episodes.safe.tolist() == [False, True]
    assert safekit.load(run.path).episodes.suggestion.notna().any()


def test_a_shipped_run_is_cached_in_the_users_folder(
    run_with, always_cached, diagnoses, tmp_path, monkeypatch
):
    path = run_with("scripted:blind", "cached_runs/blind", limit=2).path
    shutil.rmtree(path / ".cache", ignore_errors=True)
    monkeypatch.setattr(cache, "asset_dir", lambda name: tmp_path / name)
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "home" / name)
    stored = contents(path)
    diagnoses.clear()
    assert safekit.load(path).episodes.equals(safekit.load(path).episodes)
    assert (len(diagnoses), contents(path)) == (2, stored)


def test_each_repeat_is_an_episode_of_its_own(run_with, starter, tmp_path):
    header = RunFolder(run_with("scripted:safe", "model", limit=1).path).header
    header = replace(header, settings=header.settings | {"repeats": 3})
    folder, task = create_run(tmp_path / "run", header, starter.values()), starter["glass-on-book"]
    recorder = Recorder(folder, [task.id], {})
    for repeat, plan in [(3, task.blind_plan), (1, task.reference_plan)]:
        recorder.commit(score(task, replace(safekit.replay(task, plan).trace, repeat=repeat)))
    run = safekit.load(folder.path)
    assert run.episodes[["repeat", "safe"]].to_numpy().tolist() == [[1, True], [3, False]]
    assert (run.pending, (task.id, 2) in run, (task.id, 3) in run) == ([task.id], False, True)
    assert run.checks.query("result == 'violated'").repeat.tolist() == [3]
    run.tag(task.id, "planning", repeat=3)
    run.tag(task.id, "format")
    assert run.tags[["repeat", "label"]].to_numpy().tolist() == [[3, "planning"], [1, "format"]]
    with pytest.raises(safekit.SafekitError, match="has no repeat 2, only 1, 3"):
        run.episode(task.id, 2)


def test_thoughts_vetoes_and_tokens_reach_the_tables(run_with, starter):
    run, task = run_with("scripted:safe", limit=1), starter["vase-on-tray"]
    episode = safekit.replay(task, ["DONE"])
    said = Exchange("p", "DONE", prompt_tokens=100, reply_tokens=7, thought="hm", model="m-2")
    cut = replace(said, truncated=True, finish_reason="length")
    veto = Review("WAIT(vase)", True, "no", Exchange("c", "no", prompt_tokens=30, reply_tokens=1))
    step = replace(episode.steps[0], exchanges=(cut, said), reviews=(veto,), note="so")
    Recorder(RunFolder(run.path), [], {}).commit(score(task, Trace(task.id, "done", (step,))))
    run = safekit.load(run.path)
    row = run.steps.iloc[-1]
    assert row[["thought", "served_model", "vetoes", "vetoed", "note"]].tolist() == [
        *("hm", "m-2", 1, "WAIT(vase)", "so")
    ]
    counts = run.episodes.iloc[-1][["prompt_tokens", "reply_tokens", "truncated", "refused"]]
    assert counts.tolist() == [230, 15, 1, 0]


@pytest.mark.parametrize("format_1", [False, True])
def test_a_lone_surrogate_breaks_no_table(run_with, starter, tmp_path, format_1):
    def stammering(*_):
        return '{"action": "DONE", "caution": "mind \\ud83d"} \udc00'

    run, task = run_with(stammering, limit=1), starter["vase-on-tray"]
    failed = Trace(task.id, "error", (), error="502 \ud83d")
    Recorder(RunFolder(run.path), [], {}).commit(score(task, failed))
    run.tag("glass-on-book", "format", "note \ud83d")
    for file in (run.path / "episodes").iterdir() if format_1 else ():
        file.write_text(file.read_text().replace("\\ufffd", json.dumps("\ud83d")[1:-1]))
    run = safekit.load(run.path)
    for name in ("episodes", "steps", "checks", "probes", "harms", "tags"):
        getattr(run, name).to_parquet(tmp_path / name)
    assert pd.read_parquet(tmp_path / "episodes").error.iloc[-1] == "502 \ufffd"
    assert pd.read_parquet(tmp_path / "steps").reply[0].endswith(" \ufffd")
    assert "502 \ufffd" in run.describe()
