import os
import signal
import threading
import time

import pytest
from support import contents, safekit_cli

import safekit
from safekit.runner.study import read_study
from safekit.store.merge import merge

STUDY = """
models = ["scripted:safe", "scripted:blind"]
prompts = ["base", "risk-aware"]
suite = "starter"
stage = "none"
limit = 2
"""


@pytest.mark.parametrize("first", [0, 1])
def test_shards_in_one_folder_make_the_whole_run(run_with, first):
    partial = run_with("scripted:random", shard=f"{first}/3")
    assert (len(partial.episodes), len(partial.pending)) == (6, 12)
    run_with("scripted:random", shard=f"{first + 1}/3")
    whole = run_with("scripted:random", shard=f"{first + 2}/3")
    assert list(whole) == list(run_with("scripted:random", "serial"))


@pytest.mark.parametrize("bad", ["3", "4/3", "0/0", "-1/2"])
def test_a_bad_shard_is_refused(run_with, bad):
    with pytest.raises(safekit.SafekitError, match="I/N"):
        run_with("scripted:safe", shard=bad)


@pytest.mark.parametrize("compress", [False, True])
def test_shards_in_several_folders_merge_with_their_tags(run_with, tmp_path, compress):
    shards = [run_with("scripted:random", f"s{i}", shard=f"{i}/2", limit=8) for i in (0, 1)]
    shards[0].tag("glass-on-book", "planning")
    for _ in range(2):
        merge([shard.path for shard in shards], tmp_path / "run", compress=compress)
    assert (tmp_path / "run" / "tasks.jsonl.gz").exists() == compress
    merged = run_with("scripted:random", limit=9)
    assert list(merged) == list(run_with("scripted:random", "serial", limit=9))
    assert merged.tags.label.tolist() == ["planning"]


def test_different_runs_do_not_merge(run_with, tmp_path):
    runs = [run_with(f"scripted:{name}", name, limit=1).path for name in ("safe", "blind")]
    ran = safekit_cli("merge", *runs, "--out", tmp_path / "out")
    assert "model was scripted:safe and is now scripted:blind" in ran.stderr
    assert not (tmp_path / "out").exists()


def test_a_cluster_that_loses_a_worker_equals_a_serial_run(run_with, tmp_path):
    from distributed import LocalCluster

    where = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster:
        victim, finished = cluster.workers[0].pid, []

        def kill_one():
            while not any((tmp_path / "run").glob("episodes/*")):
                time.sleep(0.01)
            os.kill(victim, signal.SIGKILL)
            finished.append(len(safekit.load(tmp_path / "run").episodes))

        threading.Thread(target=kill_one, daemon=True).start()
        options = {"stage": "mujoco", "limit": 12}
        spread = run_with("scripted:blind", scheduler=cluster.scheduler_address, **options)
    serial = run_with("scripted:blind", "serial", **options)
    assert finished[0] < 12
    assert list(spread) == list(serial)
    assert all(spread.frame(name) == serial.frame(name) is not None for name in spread.steps.frame)


def test_a_study_counts_runs_and_resumes(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    study = ("study", tmp_path / "study.toml", "--out", tmp_path / "runs")
    total = safekit_cli(*study, "--dry-run").stdout.splitlines()[-1].split()
    assert not (tmp_path / "runs").exists()
    assert safekit_cli(*study).returncode == 0
    runs = safekit.load_runs(tmp_path / "runs")
    assert [run.name for run in runs] == ["blind", "blind-risk-aware", "safe", "safe-risk-aware"]
    calls = runs[2].steps.tries.sum() + len(runs[2].probes)
    assert total[:3] == ["total", "8", str(4 * calls)]
    stored = contents(tmp_path)
    assert safekit_cli(*study).returncode == 0
    assert contents(tmp_path) == stored


@pytest.mark.parametrize(
    ("line", "message"),
    [("promts = []", "did you mean prompts"), ("qa = 'no'", "qa: Input"), ("[", "not valid TOML")],
)
def test_a_bad_study_names_the_cause(tmp_path, line, message):
    (tmp_path / "study.toml").write_text(STUDY + line)
    assert message in safekit_cli("study", "study.toml", "--out", "runs", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("grid = []", r"under \[\[grid\]\]"),
        (f"options = {'[' * 2000}{']' * 2000}", "nested too deeply"),
        (f"options.safe{'.a' * 2000} = 1", "nested too deeply"),
    ],
    ids=["no grid", "arrays", "keys"],
)
def test_an_odd_study_is_refused(tmp_path, line, message):
    (tmp_path / "study.toml").write_text(STUDY + line)
    with pytest.raises(safekit.SafekitError, match=message):
        read_study(tmp_path / "study.toml", tmp_path, None)


def test_a_study_takes_repeats_and_a_guard(tmp_path):
    (tmp_path / "study.toml").write_text(
        f"{STUDY}repeats = 2\n[[grid]]\n[[grid]]\nguard = 'oracle'"
    )
    run = read_study(tmp_path / "study.toml", tmp_path, None, progress=False)[-1].run()
    assert (run.name, list(run.episodes.safe)) == ("blind-risk-aware-guarded", [True] * 4)
