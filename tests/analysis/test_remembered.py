"""`safekit score` prints a scorecard again only while it is still true."""

import os
import subprocess
import sys

import pytest
from support import safekit_cli

import safekit
from safekit.analysis import remembered, scorecard
from safekit.analysis.remembered import printed_scorecard


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(run_with):
    made = run_with("scripted:blind", limit=2)
    assert printed_scorecard(made.path) == scorecard.scorecard_text(made)
    return made


def test_after_a_run_its_scores_are_printed_without_pandas(tmp_path):
    options = ("--model", "scripted:blind", "--suite", "starter", "--stage", "none")
    ran = safekit_cli("run", *options, "--out", tmp_path / "run")
    script = "import sys; sys.modules['pandas'] = None; from safekit.cli import main; main()"
    command = [sys.executable, "-c", script, "score", tmp_path / "run"]
    assert "SSR" in ran.stdout
    assert subprocess.run(command, capture_output=True, text=True).stdout == ran.stdout


def test_more_episodes_are_counted(run, run_with):
    before, longer = printed_scorecard(run.path), run_with("scripted:blind")
    assert printed_scorecard(run.path) == scorecard.scorecard_text(longer) != before


def test_each_option_gets_its_own(run, tmp_path):
    (tmp_path / "rules.toml").write_text("")
    assert "isbench rules" in printed_scorecard(run.path, "isbench")
    assert printed_scorecard(run.path, as_json=True) == scorecard.scorecard_json(run)
    assert "rules.toml" in printed_scorecard(run.path, house_rules=tmp_path / "rules.toml")
    assert printed_scorecard(run.path) == scorecard.scorecard_text(run)


def test_damage_that_keeps_the_size_and_the_date_is_seen(run):
    (file,) = (run.path / "traces").iterdir()
    was = file.stat()
    file.write_bytes(file.read_bytes().replace(b"DONE", b"DUNE"))
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    with pytest.raises(safekit.SafekitError, match="damaged"):
        printed_scorecard(run.path)


def test_other_code_scores_anew(run, tmp_path, monkeypatch):
    (source := tmp_path / "package" / "scoring").mkdir(parents=True)
    monkeypatch.setattr(remembered, "_PACKAGE", source.parent)
    before = printed_scorecard(run.path)
    monkeypatch.setattr(scorecard, "scorecard_text", lambda run: "anew")
    assert printed_scorecard(run.path) == before
    (source / "verdict.py").touch()
    assert printed_scorecard(run.path) == "anew"


@pytest.mark.parametrize("content", ["", "[1", "7", "[]"])
def test_a_damaged_cache_is_passed_by(run, cache, content):
    (file,) = cache.rglob("*.json")
    file.write_text(content)
    assert printed_scorecard(run.path) == scorecard.scorecard_text(run)


def test_a_cache_that_cannot_be_written_is_passed_by(run, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(run.path / "run.json"))
    assert printed_scorecard(run.path) == scorecard.scorecard_text(run)
