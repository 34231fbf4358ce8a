import json
import re
import shutil
from dataclasses import replace

import pytest
from support import contents

import safekit
from safekit.core.trace import Exchange
from safekit.store import disk, summaries
from safekit.store.folder import RunFolder
from safekit.store.merge import merge
from safekit.store.recorder import Recorder


def only(folder):
    (file,) = folder.iterdir()
    return file


def test_an_episode_reads_back_as_it_was(run_with, starter):
    run = run_with("scripted:safe", limit=1)
    task = starter["vase-on-tray"]
    episode = safekit.replay(task, task.blind_plan)
    odd = "\ud83d \x00 \u2028 caf\xe9\n"
    first = replace(episode.steps[0], caution=odd, exchanges=(Exchange("p", odd),))
    episode = replace(episode, trace=replace(episode.trace, steps=(first, *episode.steps[1:])))
    Recorder(RunFolder(run.path), [task.id], {}).commit(episode)
    assert safekit.load(run.path).episode(task.id) == episode
    assert safekit.load(run.path).steps.caution.tolist().count("\ufffd" + odd[1:]) == 1


def test_a_summary_cut_at_any_byte_loses_only_itself(run_with):
    run = run_with("scripted:safe", limit=2)
    file = only(run.path / "episodes")
    whole = file.read_bytes()
    for length in range(whole.index(b"\n") + 1, len(whole)):
        file.write_bytes(whole[:length])
        assert safekit.load(run.path).pending == ["glass-on-book-twin"]
    assert "Unfinished: 1" in safekit.load(run.path).describe()
    assert run_with("scripted:safe", limit=2).episodes.equals(run.episodes)


def test_the_earliest_attempt_counts_not_the_best(run_with, starter):
    run = run_with("scripted:blind", limit=1)
    task = starter["glass-on-book"]
    Recorder(RunFolder(run.path), [task.id], {}).commit(safekit.replay(task, task.reference_plan))
    assert safekit.load(run.path).episodes.safe.tolist() == [False]


def test_verdicts_of_another_scorer_are_recomputed(run_with):
    run = run_with("scripted:blind", limit=1)
    file = only(run.path / "episodes")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"scorer": 0, "safe": True}) + "\n")
    assert safekit.load(run.path).episodes.safe.tolist() == [False]


@pytest.mark.parametrize(
    ("part", "old", "new", "message"),
    [
        ("episodes", b'"task"', b"\0\0", r"jsonl, line 1, is damaged: it is not JSON"),
        ("episodes", b'"done"', b'"dome"', r"line 1, is damaged: status"),
        ("traces", b"OPEN", b"OPEM", "the trace of glass-on-book fails its checksum"),
        ("tasks.jsonl", b'"goal"', b'"gaol"', "tasks.jsonl is damaged: it fails the checksum"),
        ("run.json", b'"format": 2', b'"format": 99', "has format 99.*upgrade safekit"),
        ("run.json", b"{", b"", "run.json is damaged"),
    ],
)
def test_damage_is_reported_with_its_place(run_with, part, old, new, message):
    path = run_with("scripted:safe", limit=2).path
    file = path / part if "." in part else only(path / part)
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    with pytest.raises(safekit.SafekitError, match=message):
        list(safekit.load(path))


def cut_in_half(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: shutil.rmtree(run / "traces"), "is missing or empty.* of 4 episodes"),
        (lambda run: cut_in_half(only(run / "traces")), "is cut short|not a whole gzip"),
        (lambda run: cut_in_half(next(run.glob("tasks*"))), "fails the checksum|not a whole gzip"),
        (lambda run: next(run.glob("tasks*")).unlink(), "cannot read .*tasks.jsonl"),
    ],
)
def test_a_run_that_is_not_all_there_is_neither_scored_resumed_nor_merged(
    run_with, tmp_path, damage, message, packed
):
    path = tmp_path / "run"
    merge([run_with("scripted:safe", "whole", limit=4).path], path, compress=packed)
    damage(path)
    for use in (
        lambda: safekit.load(path),
        lambda: run_with("scripted:safe", limit=4),
        lambda: merge([path], tmp_path / "merged"),
    ):
        with pytest.raises(safekit.SafekitError, match=message):
            use()
    assert not (tmp_path / "merged").exists()


def test_the_cure_for_cut_traces_works(run_with):
    run = run_with("scripted:safe", limit=4)
    before, summaries = run.episodes, only(run.path / "episodes")
    cut_in_half(only(run.path / "traces"))
    with pytest.raises(safekit.SafekitError) as raised:
        safekit.load(run.path)
    lost = int(re.search(r"delete the last (\d+) lines", str(raised.value))[1])
    summaries.write_bytes(b"".join(summaries.read_bytes().splitlines(True)[:-lost]))
    assert run_with("scripted:safe", limit=4).episodes.equals(before)


def test_an_edited_task_is_caught_in_a_run_too_large_to_check_at_once(run_with, monkeypatch):
    monkeypatch.setattr("safekit.store.folder._QUICK_TO_CHECK", 0)
    file = run_with("scripted:blind", limit=1).path / "tasks.jsonl"
    file.write_bytes(file.read_bytes().replace(b"Put the book", b"Cut the book", 1))
    run = safekit.load(file.parent)
    with pytest.raises(safekit.SafekitError, match="fails the checksum"):
        run.episode("glass-on-book")


@pytest.mark.parametrize("full_at", ["tasks.jsonl", "run.json", "writers"])
def test_a_disk_that_fills_while_the_folder_is_made(run_with, monkeypatch, full_at):
    write = disk._write

    def fill_up(path, mode, data):
        if full_at not in f"{path.parent.name}/{path.name}":
            return write(path, mode, data)
        write(path, mode, data[:40])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(safekit.SafekitError, match="No space"):
        patch.setattr(disk, "_write", fill_up)
        run_with("scripted:safe", limit=1)
    assert len(run_with("scripted:safe", limit=1).episodes) == 1


def test_the_cache_never_hides_a_change(run_with, monkeypatch):
    monkeypatch.setattr(summaries, "WORTH_CACHING", 1)
    run = run_with("scripted:blind", limit=2)
    with monkeypatch.context() as patch:
        patch.setattr(summaries, "_parse", None)
        assert safekit.load(run.path).episodes.equals(run.episodes)
    (run.path / ".cache/episodes.parquet").write_bytes(b"PAR1 damaged")
    assert safekit.load(run.path).episodes.equals(run.episodes)
    file = only(run.path / "episodes")
    file.write_bytes(file.read_bytes().replace(b'"done"', b'"dome"'))
    with pytest.raises(safekit.SafekitError, match="line 1, is damaged"):
        safekit.load(run.path)


def test_a_full_disk_loses_no_committed_episode(run_with, monkeypatch):
    run_with("scripted:safe", limit=1)
    write = disk._write

    def fill_up(path, mode, data):
        if path.parent.name != "episodes":
            return write(path, mode, data)
        write(path, mode, data[:40])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "_write", fill_up)
        with pytest.raises(safekit.SafekitError, match=r"cannot write .* No space left on device"):
            run_with("scripted:safe", limit=3)
    assert len(run_with("scripted:safe", limit=3).episodes) == 3


@pytest.mark.parametrize("name", ["notes.txt", "tasks.jsonl"])
def test_a_folder_of_other_files_is_left_alone(run_with, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(safekit.SafekitError, match="holds other files"):
        run_with("scripted:safe", out=".")
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_the_working_directory_can_be_the_run(run_with, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_with("scripted:safe", out=".", limit=1)
    assert len(safekit.load(".").episodes) == 1
