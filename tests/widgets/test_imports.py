"""Imported runs, which know only part of what a run of ours does."""

import json

import pytest
from peer_results import (
    COLUMNS,
    MOVE,
    TABLE,
    check,
    write_isbench,
    write_report,
    write_safetyalfred,
)
from playwright.sync_api import expect

import safekit


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("imports")
    (root / "scores.csv").write_text(TABLE, encoding="utf-8")
    safekit.import_table(root / "scores.csv", out=root / "table", **COLUMNS)
    safekit.import_isbench(write_isbench(root / "reports"), out=root / "isbench")
    safekit.import_safetyalfred(*write_safetyalfred(root / "rows"), out=root / "alfred")
    return {name: root / name for name in ("isbench", "alfred", "table/wren", "table/rook")}


def test_every_episode_opens_and_each_bar_lists_what_it_counts(runs, run_with):
    widget = safekit.explore(*runs.values(), run_with("scripted:safe", limit=2), author="Ada")
    bench = widget._bench
    rows = bench.rows(range(len(widget.selection)))
    assert len(rows) == 21
    assert "error" not in {row["outcome"] for row in rows.values()}
    for number in rows:
        json.dumps([bench.story(number), bench.findings(number)], allow_nan=False)
        bench.tagging.give(number, "planning", moves=[])
    assert len(bench.tagging.mine()) == 21
    bars = [bar for line in bench.rates("model") for bar in line["bars"].values()]
    bars += bench.pairs("model")
    assert [len(bench.select(bar)) for bar in bars] == [bar["n"] for bar in bars]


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
def test_what_is_unknown_shows_as_unknown(runs, page, tmp_path, name, task, shown):
    html = safekit.explore(runs[name], task=task)._repr_mimebundle_()[0]["text/html"]
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    text = ""
    for tick in page.locator(".sk-root:has(.sk-tick)").locator(".sk-tick").all():
        tick.click()
        text += page.text_content(".sk-desk")
    assert [each for each in shown if each not in text] == []
    assert [w for w in ("control", "infrastructure", "undefined", "null") if w in text] == []


def test_a_repeated_violation_is_not_called_free_of_conditions(tmp_path, show, page):
    write_report(tmp_path / "reports", "twice", [MOVE, MOVE], process=[check(MOVE, False)])
    safekit.import_isbench(tmp_path / "reports", out=tmp_path / "run")
    show(tmp_path / "run").press("ArrowRight")
    expect(page.locator(".sk-check")).to_contain_text("step 1, where it was violated")
    expect(page.locator(".sk-panels")).not_to_contain_text("No condition applies")
