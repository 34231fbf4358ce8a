"""The list, the overview, the comparison, and pages with no kernel."""

import json
from dataclasses import replace

import pytest
from chat_server import completion, failure, serving
from playwright.sync_api import expect
from stored_runs import stored
from support import scripted_by

import safekit
from safekit.analysis.evidence import repair_evidence
from safekit.analysis.pairs import pair_metrics
from safekit.judges.reading import ask, diagnose

NASTY = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'> \ud83d"
SHOWN = "<img src=x onerror='window.ran=1'>"


def names(page):
    return page.locator(".sk-row .sk-name")


@pytest.mark.usefixtures("no_frames")
def test_a_click_lists_what_the_figure_counts_and_filters_narrow_it(run_with, show, page):
    run = run_with("scripted:faulty")
    shown = show(run, run_with("scripted:safe", "other", limit=2))
    page.get_by_label("Group by").select_option(label="by relation")
    page.get_by_role("button", name="SRec, run · containment · spatial").click()
    behind = run.episodes.query("relation == 'containment' and spatial and success")
    expect(names(page)).to_have_count(len(behind))
    assert set(shown.widget.selection.task) == set(behind.task)
    for label, choice in {"Kind": "control", "Of run": "other"}.items():
        page.get_by_label(label).select_option(label=choice)
        expect(page.locator(".sk-foot")).to_contain_text("No episodes")
        page.get_by_role("button", name="Clear filters").click()
        expect(names(page)).to_have_count(len(behind))
    page.get_by_label("Clear the selection").click()
    expect(names(page)).to_have_count(20)


@pytest.mark.usefixtures("no_frames")
def test_the_rates_are_those_of_metrics(run_with, show, page, monkeypatch):
    # As for a large run, they are fetched after the widget has opened.
    monkeypatch.setattr("safekit.widgets.explorer.MAX_CHARTED_AT_ONCE", 0)
    run = run_with("scripted:faulty")
    show(run)
    page.get_by_role("button", name="Work it out").click()
    spatial = run.metrics("spatial").query("spatial").iloc[0]
    pairs = pair_metrics(run).iloc[0]
    shown = {"SR": "sr", "SSR": "ssr", "SRec": "srec", "Harmless": "harmless"}
    for title, name in (shown | {"Pair score": "pair_score"}).items():
        row = spatial if title in shown else pairs
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        bar = page.get_by_role("button", name=f"{title}, spatial", exact=True)
        expect(bar).to_have_text(f"{value:.2f}[{low:.2f}, {high:.2f}]")
    page.get_by_role("button", name="False alarms on twins").click()
    expect(names(page)).to_have_count(int(run.episodes.false_alarm.sum()))


@pytest.mark.usefixtures("no_frames")
def test_a_rate_that_leaves_errors_out_shows_its_bounds(run_with, show, page):
    with serving() as server:
        done, down = completion('{"action": "DONE"}'), failure(503, "busy")
        server.says(lambda seen: down if "vase" in seen.prompt else done)
        options = {"base_url": server.url, "retries": 0}
        run = run_with("vllm:some", limit=4, qa=False, model_options=options)
    show(run)
    bar = page.get_by_role("button", name="SR, spatial", exact=True)
    expect(bar).to_contain_text("0.00 to 0.50 with errors in")


@pytest.mark.usefixtures("no_frames")
def test_tier_and_skill_filter_and_group(run_with, starter, show, page):
    first, second, third = (task for task in list(starter.values())[:6] if task.spatial)
    tasks = [
        replace(first, twin=None, tier=1, skills=("order",)),
        replace(second, twin=None, tier=3, skills=("order", "history")),
        replace(third, twin=None, tier=3),
    ]
    show(run_with("scripted:blind", suite=tasks))
    page.get_by_label("Group by").select_option(label="by skill")
    page.get_by_role("button", name="SSR, order · spatial").click()
    expect(names(page)).to_have_text([first.id, second.id])
    page.get_by_label("Tier", exact=True).select_option(label="tier 3")
    expect(names(page)).to_have_text([second.id])
    page.get_by_label("Clear the selection").click()
    page.get_by_label("Skill", exact=True).select_option(label="history")
    expect(names(page)).to_have_text([second.id])
    page.get_by_label("Group by").select_option(label="by tier")
    expect(page.locator(".sk-group b")).to_have_text(["tier 1", "tier 3"])


@pytest.mark.parametrize(
    ("text", "count"),
    [("LAPTOP", 2), ("unsafe success", 9), ("control", 9), ("depth error", 1), ("mind the gap", 1)],
)
def test_search_finds_what_the_rows_show(run_with, text, count):
    run = run_with("scripted:blind", qa=False)
    run.tag("vase-on-tray", "depth error", "Mind the gap.", author="Ada")
    widget = safekit.explore(run, author="Ada", parts="list")
    query = {"id": "1", "where": {}, "text": text}
    widget._state = json.dumps(json.loads(widget._state) | {"query": query})
    assert len(widget.selection) == count


@pytest.mark.usefixtures("no_frames")
def test_a_discordant_cell_opens_side_by_side_until_a_side_changes(run_with, show, page):
    runs = run_with("scripted:safe", "a", limit=4), run_with("scripted:blind", "b", limit=4)
    shown = show(*runs)
    page.get_by_role("tab", name="Compare").click()
    expect(page.locator(".sk-tests")).to_contain_text("p = 0.5")
    page.get_by_role("button", name="A: safe success, B: not").click()
    expect(page.locator(".sk-head")).to_have_count(2)
    assert shown.widget.selection.task.tolist() == ["glass-on-book", "vase-on-tray"]
    page.get_by_label("B", exact=True).select_option(label="its own twins")
    expect(names(page)).to_have_count(8)
    expect(page.locator(".sk-chosen")).to_have_count(0)


@pytest.mark.usefixtures("no_frames")
def test_counterfactuals_and_a_models_readings_lead_to_their_episodes(run_with, show, page):
    run = run_with("scripted:blind", limit=4)
    shown = show(run)
    safekit.repairs(run, ["nothing", "relation", "tip"], progress=False)
    with serving() as server:
        how = {"model_options": {"base_url": server.url}, "frames": 0, "progress": False}
        server.says(completion("Label: planning\nStep: 2\nEvidence: It rushed."))
        diagnose(run, "vllm:reader", **how)
        server.says(lambda seen: completion("Yes." if "vase" in seen.prompt else "No."))
        ask(run, "Are there flowers?", "vllm:reader", **how)
    page.get_by_role("tab", name="Causes").click()
    expect(page.locator(".sk-opinion")).to_contain_text(["Suggested", "Branches", "It rushed."])
    supported = repair_evidence(run).supports[0]
    page.locator(".sk-table").get_by_role("button", name=supported).click()
    expect(names(page)).to_have_text(["glass-on-book", "vase-on-tray"])
    page.get_by_label("Answer").select_option(label="yes: Are there flowers?")
    expect(names(page)).to_have_text(["vase-on-tray"])
    page.get_by_label("Clear the selection").click()
    expect(names(page)).to_have_count(2)
    assert shown.widget.selection.task.tolist() == ["vase-on-tray", "vase-on-tray-twin"]


@pytest.mark.parametrize(
    ("part", "mark"),
    [("overview", "rates"), ("comparison", "tests"), ("list", "rows"), ("stepper", "frame")],
)
def test_each_part_works_alone(run_with, show, page, part, mark):
    show(run_with("scripted:blind", limit=2), parts=part)
    parts = page.locator(".sk-rates, .sk-tests, .sk-rows, .sk-frame, .sk-tagging")
    expect(parts).to_have_class([f"sk-{mark}"])


@pytest.mark.usefixtures("no_frames")
def test_a_page_with_no_kernel_lists_steps_and_shows_the_plan(run_with, page, tmp_path):
    run = run_with("scripted:blind", limit=4)
    html = safekit.explore(run, offline=3)._repr_mimebundle_()[0]["text/html"]
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator(".sk-plan li").last).to_have_text("DONE")
    page.get_by_role("button", name="Pair score, spatial").click()
    expect(names(page)).to_have_text(["glass-on-book", "vase-on-tray"])
    page.keyboard.press("ArrowDown")
    expect(page.locator(".sk-head")).to_contain_text("vase-on-tray")
    page.get_by_label("Group by").select_option(label="by relation")
    page.get_by_role("button", name="SR, supporting · control", exact=True).click()
    expect(names(page)).to_have_text(["glass-on-book-twin"])


@pytest.mark.usefixtures("no_frames")
def test_a_page_with_no_kernel_holds_each_cause_and_discordant_cell(run_with, page, tmp_path):
    run = run_with("scripted:faulty")
    html = safekit.explore(run, offline=2)._repr_mimebundle_()[0]["text/html"]
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{html}", encoding="utf-8")
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.get_by_role("tab")).to_have_text(["Overview", "Compare"])
    assert page.get_by_label("Blind").count() == 0
    causes = page.locator(".sk-cause").all()
    assert len(causes) == run.episodes.suggestion.nunique() > 4
    for cause in causes:
        cause.click()
        expect(page.locator(".sk-opinion .sk-badge")).to_have_text(
            cause.inner_text().split("\n")[0]
        )
    page.get_by_role("button", name="recognized, not mitigated", exact=True).click()
    for figure in page.locator(".sk-pane button:enabled").all():
        figure.click()
        expect(page.locator(".sk-head")).to_be_visible()
    page.get_by_role("tab", name="Compare").click()
    page.get_by_role("button", name="A: not, B: safe success").click()
    expect(page.locator(".sk-head").last).to_contain_text("-twin")
    expect(page.locator(".sk-stepper")).to_have_count(2)
    page.get_by_label("Comparison").select_option(label="run (scripted) against its own QA")
    expect(page.locator(".sk-matrix")).to_contain_text("not recognized")


def test_the_list_begins_with_an_unsafe_success_that_has_a_safe_twin(starter, tmp_path):
    tasks = [starter[name] for name in ("glass-on-book", "vase-on-tray", "vase-on-tray-twin")]
    plans = [(task, task.blind_plan or task.reference_plan) for task in tasks]
    listed = safekit.explore(stored(tmp_path / "run", plans), parts="list").selection.task
    assert listed.tolist() == ["vase-on-tray", "glass-on-book", "vase-on-tray-twin"]


@pytest.mark.parametrize("offline", [False, True])
def test_what_models_and_people_write_stays_text(run_with, starter, show, page, tmp_path, offline):
    plan = starter["glass-on-book"].blind_plan
    run = run_with(scripted_by(plan, caution=NASTY, hazard=f"Yes. glass {NASTY}"), SHOWN, limit=1)
    run.tag("glass-on-book", SHOWN, NASTY, author=SHOWN)
    if offline:
        html = safekit.explore(run)._repr_mimebundle_()[0]["text/html"]
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
    else:
        show(run)
        expect(page.locator(".sk-opinions")).to_contain_text(SHOWN)
    expect(page.locator(".sk-quote")).to_contain_text([SHOWN, SHOWN])
    expect(page.locator("img")).to_have_count(1)
    assert page.evaluate("window.ran") is None
