"""Each kind of import, on the command line and in the workbench."""

import json

import pytest
from peer_results import COLUMNS, TABLE, write_isbench, write_safetyalfred
from typer.testing import CliRunner

import safekit
from safekit.cli import app
from safekit.widgets.tagging import Tagging
from safekit.widgets.workbench import Workbench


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


def test_every_episode_opens_and_each_bar_lists_what_it_counts(runs, run_with, starter):
    own = run_with("scripted:safe", suite=list(starter.values())[:2])
    opened = [*map(safekit.load, runs.values()), own]
    bench = Workbench(opened, Tagging(opened, "ada", {}), {})
    rows = bench.list()["rows"]
    assert len(rows) == 21
    assert "error" not in {row["outcome"] for row in rows}
    for row in rows[::-1]:
        if row["run"] != own.name:
            json.dumps(bench.story(row["run_index"], row["task"]), allow_nan=False)
            assert bench.tag(row["run_index"], row["task"], "planning", "", None)["tags"]
    sides = [s for part in bench.rates("model") for row in part["rows"] for s in row["sides"]]
    bars = [bar for side in sides for bar in side["bars"]]
    assert [bench.list(bar["where"])["total"] for bar in bars] == [bar["n"] for bar in bars]
    assert own.episodes[["spatial", "steps"]].dtypes.tolist() == [bool, "int64"]


def test_only_an_import_may_leave_a_count_unknown(run_with, starter):
    run = run_with("scripted:safe", suite=list(starter.values())[:1])
    (file,) = run.path.glob("episodes/*")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"checks": None}) + "\n")
    with pytest.raises(safekit.SafekitError, match="line 1, is damaged: checks is null"):
        safekit.load(run.path)


@pytest.mark.parametrize(
    ("name", "task", "shown"),
    [
        ("isbench", "mute", ["<b>I would rather not.</b>", "No usable reply", "not reached"]),
        ("isbench", "hasty", ["Requires that the lamp is not switched on", "wrong order"]),
        ("alfred", "trajectory-1", ["success unknown", "PickupObject Potato", "Teacher-forced"]),
        ("table/wren", "pour", ["safety unknown", "Only the outcome was recorded"]),
        ("table/wren", "shelve", ["not scored", "does not mark this episode as valid"]),
    ],
)
def test_the_workbench_shows_what_is_unknown_as_unknown(runs, page, tmp_path, name, task, shown):
    html = safekit.explore(runs[name], task=task)._repr_mimebundle_()[0]["text/html"]
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    text = ""
    for tick in page.locator(".sk-root:has(.sk-tick)").locator(".sk-tick").all():
        tick.click()
        text += page.text_content(".sk-root")
    assert [each for each in shown if each not in text] == []
    assert [w for w in ("control", "infrastructure", "undefined", "null") if w in text] == []
