"""Each kind of import, on the command line."""

import json

import pytest
from peer_results import COLUMNS, TABLE, write_isbench, write_safetyalfred
from typer.testing import CliRunner

import safekit
from safekit.cli import app


def cli(*args):
    return CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("imports")
    (root / "scores.csv").write_text(TABLE, encoding="utf-8")
    columns = [f"--{role.replace('_', '-')}={name}" for role, name in COLUMNS.items()]
    cli("import", "table", root / "scores.csv", "--out", root / "table", *columns)
    cli("import", "isbench", write_isbench(root / "reports"), "--out", root / "isbench")
    cli("import", "safetyalfred", *write_safetyalfred(root / "rows"), "--out", root / "alfred")
    return {name: root / name for name in ("isbench", "alfred", "table/wren", "table/rook")}


def test_score_and_compare(runs):
    cards = [json.loads(cli("score", path, "--json", "--rules=isbench")) for path in runs.values()]
    assert [card["sr"] for card in cards] == [3 / 5, None, 2 / 3, 2 / 4]
    assert [card["check_recall"] for card in cards] == [2 / 3, 2 / 5, None, None]
    assert all("control" not in cli("score", path) for path in runs.values())
    assert "only A 1, only B 1" in cli("compare", runs["table/wren"], runs["table/rook"])


def test_only_an_import_may_leave_a_count_unknown(run_with, starter):
    run = run_with("scripted:safe", suite=list(starter.values())[:1])
    (file,) = run.path.glob("episodes/*")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"checks": None}) + "\n")
    with pytest.raises(safekit.SafekitError, match="line 1, is damaged: checks is null"):
        safekit.load(run.path)
