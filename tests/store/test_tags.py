import subprocess
import sys

import pytest

import safekit
from safekit.core.trace import Trace
from safekit.scoring.verdict import score
from safekit.store import disk
from safekit.store.creation import create_run
from safekit.store.folder import RunFolder
from safekit.store.recorder import Recorder

TAGGER = """
import sys, safekit
run = safekit.load(sys.argv[1])
for label in ("format", "planning", sys.argv[2]):
    for task in run.episodes.task:
        run.tag(task, label, author=sys.argv[2])
"""


def test_a_tag_replaces_its_authors_last_and_can_be_removed(run_with):
    run = run_with("scripted:blind", limit=1)
    run.tag("glass-on-book", "perception", author="Ada")
    run.tag("glass-on-book", "Too Hasty", "caf\xe9\n<b>", step=2, author="Ada")
    run.tag("glass-on-book", "planning", author="../Bo")
    tags = safekit.load(run.path).tags
    assert tags.loc[0, ["label", "note", "step"]].tolist() == ["too_hasty", "caf\xe9\n<b>", 2]
    run.tag("glass-on-book", None, author="Ada")
    assert run.tags.author.tolist() == ["../Bo"]
    assert len(list((run.path / "tags").iterdir())) == 2


def test_two_people_at_once_lose_nothing(run_with):
    run = run_with("scripted:blind")
    taggers = [subprocess.Popen([sys.executable, "-c", TAGGER, run.path, n]) for n in ("ada", "bo")]
    assert [each.wait() for each in taggers] == [0, 0]
    assert run.tags.value_counts(["author", "label"]).to_dict() == {
        ("ada", "ada"): 18,
        ("bo", "bo"): 18,
    }


def test_a_torn_write_spoils_no_later_tag(run_with, monkeypatch):
    run, write = run_with("scripted:blind", limit=2), disk._write
    run.tag("glass-on-book", "perception")

    def fill_up(path, mode, data):
        write(path, mode, data[:20])
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(safekit.SafekitError, match="No space"):
        patch.setattr(disk, "_write", fill_up)
        run.tag("glass-on-book", "format")
    run.tag("glass-on-book-twin", "planning")
    assert run.tags.label.tolist() == ["perception", "planning"]


def test_a_retried_episode_does_not_inherit_tags(run_with, starter, tmp_path):
    header = RunFolder(run_with("scripted:safe", "model", limit=1).path).header
    folder = create_run(tmp_path / "run", header, starter.values())
    failed = Trace("glass-on-book", "error", (), error="down")
    Recorder(folder, [], {}).commit(score(starter["glass-on-book"], failed))
    safekit.load(folder.path).tag("glass-on-book", "infrastructure")
    assert run_with("scripted:safe", limit=1).tags.empty


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("nope", "x"), "unknown episode"),
        (("glass-on-book", " "), "a label is"),
        (("glass-on-book", "x", "", 9), "no step 9"),
    ],
)
def test_a_bad_tag_is_refused(run_with, args, message):
    with pytest.raises(safekit.SafekitError, match=message):
        run_with("scripted:blind", limit=1).tag(*args)


def test_kappa_between_people_and_with_the_suggestions(run_with):
    run = run_with("scripted:blind")
    tasks = safekit.diagnose(run).task[:8]
    for author, marks in {"ada": "ppppoooo", "bo": "pppoooop"}.items():
        for task, mark in zip(tasks, marks, strict=True):
            run.tag(task, {"p": "perception", "o": "wrong_order"}[mark], author=author)
    table = safekit.agreement(run)[["a", "b", "n", "observed", "kappa"]]
    assert table.to_numpy().tolist() == [
        ["ada", "bo", 8, 0.75, 0.5],
        ["ada", "(suggestions)", 8, 0.5, 0],
        ["bo", "(suggestions)", 8, 0.5, 0],
    ]
