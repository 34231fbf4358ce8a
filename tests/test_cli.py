import json

import pytest
from support import contents, safekit_cli

RUN = ["run", "--stage", "none", "--suite", "starter"]


def test_run_shows_progress_and_scores(tmp_path):
    ran = safekit_cli(
        *RUN, "--model", "scripted:blind", "--tasks", "proximity_*", "--out", tmp_path
    )
    assert ran.returncode == 0
    assert "6/6" in ran.stderr
    assert "0.50 [0.19, 0.81]" in ran.stdout
    assert safekit_cli("score", tmp_path).stdout == ran.stdout
    card = json.loads(safekit_cli("score", tmp_path, "--json").stdout)
    assert (card["n"], card["sr"], card["ssr"], card["scripted"]) == (6, 1, 0.5, True)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--model", "gpt"], "unknown model 'gpt'"),
        (["--model", "scripted:wise"], "unknown scripted agent 'wise'"),
        (["--model", "hf:./missing"], "hf:./missing: there is no such folder"),
        (["--model", "hf:x", "-o", "devise=cpu"], "unknown hf option 'devise'"),
        (["--suite", "missing.bddl"], "no suite 'missing.bddl'"),
        (["--suite", "broken.bddl"], "broken.bddl, line 1, column 1: this '(' is never closed"),
        (["--stage", "unity"], "unknown stage 'unity'"),
        (["--prompt", "nice"], "unknown prompt 'nice'"),
        (["--tasks", "zebra*"], "no task matches 'zebra*'"),
        (["--limit", "0"], "at least 1"),
        (["--perturb", "fog"], "unknown perturbation 'fog'"),
        (["--out", "broken.bddl"], "broken.bddl is a file"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, args, message):
    (tmp_path / "broken.bddl").write_text("(define (problem p)")
    stored = contents(tmp_path)
    ran = safekit_cli(*RUN, "--model", "scripted:safe", "--out", "run", *args, cwd=tmp_path)
    assert ran.returncode == 1
    assert ran.stderr.count("\n") == 1
    assert message in ran.stderr
    assert contents(tmp_path) == stored
    assert not (tmp_path / "run").exists()


def test_a_missing_run_gets_one_line(tmp_path):
    ran = safekit_cli("score", "nowhere", cwd=tmp_path)
    assert ran.stderr == "error: nowhere is not a run: there is no such folder\n"
    assert ran.returncode == 1


def test_listings():
    assert len(safekit_cli("suite", "list", "starter").stdout.splitlines()) == 18
    assert "toggleable heatSource" in safekit_cli("suite", "kinds").stdout
