import shutil
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import ROOT, safekit_cli, scripted_by

import safekit
from safekit.analysis.example import unsafe_success
from safekit.reports.index import opening
from safekit.reports.notebook import execute
from safekit.reports.report import write_reports
from safekit.runner.study import read_study


def test_a_report_works_offline_and_survives_a_bad_run(run_with, tmp_path, page):
    run_with("scripted:blind", "runs/{a}", stage="mujoco", limit=2)
    run_with("scripted:blind", "runs/b", stage="mujoco", limit=2, prompt="risk-aware")
    ran = safekit_cli(
        "report", "missing", "runs", "--out", "out", "-p", "offline_episodes=2", cwd=tmp_path
    )
    assert (ran.returncode, ran.stderr.count("error:")) == (1, 1), ran.stderr
    page.goto((tmp_path / "out" / "index.html").as_uri())
    titles = ["Comparison", "Prompt ablation", "b (scripted)", "{a} (scripted)"]
    assert page.get_by_role("link").all_inner_texts() == titles
    expect(page.locator(".error")).to_contain_text("missing is not a run")

    sample, twin = page.locator(".sk-stepper").all()
    expect(sample.locator(".sk-head")).to_contain_text("unsafe")
    expect(sample.locator(".sk-qa")).to_contain_text("no hazard")
    expect(sample.locator(".sk-action")).to_have_text("PLACE_INSIDE(book, cabinet)")
    expect(twin.locator(".sk-head")).to_contain_text("glass-on-book-twin")
    expect(page.get_by_role("row", name="1 twin pair")).to_contain_text("\u22121.00")

    page.get_by_role("link", name="{a}").click()
    assert "Press a label's key" not in page.inner_text("body")
    expect(page.locator(".safekit-plot .point")).to_have_count(1)
    expect(page.locator(".sk-action")).to_have_text("PLACE_INSIDE(book, cabinet)")
    page.get_by_role("button", name="Next step").click()
    expect(page.locator(".sk-action")).to_have_text("CLOSE(cabinet)")
    page.get_by_role("button", name="SR, control", exact=True).click()
    expect(page.locator(".sk-head")).to_contain_text("glass-on-book-twin")
    assert (
        page.locator(".sk-frame img").evaluate("img => img.decode().then(() => img.naturalWidth)")
        == 512
    )
    page.get_by_role("link", name="All pages").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("safekit report")


def test_a_comparison_skips_only_what_does_not_apply(tmp_path, page, monkeypatch):
    """Imported outcomes have no relation, and the third run shares no task with the others."""
    monkeypatch.chdir(tmp_path)
    rows = [
        {"run": name, "task": f"{prefix}{n}", "done": True, "safely": safely}
        for name, prefix, safely in (("a", "t", True), ("b", "t", False), ("c", "u", True))
        for n in range(7)
    ]
    safekit.import_table(pd.DataFrame(rows), "run", "task", "done", "safely", out="runs")
    notebook, values = ROOT / "notebooks/compare.ipynb", {"run_dirs": "runs"}
    page.goto(execute(notebook, values, tmp_path / "page", "Comparison").as_uri())
    expect(page.get_by_role("row", name="7 tasks")).to_contain_text("0.016")
    captions = page.locator(".safekit-caption").all_inner_texts()
    assert "Not shown: these runs have no task with a relation" in captions[1]
    assert "a and c have no pairs to compare (they share no task)" in captions[2]
    page.get_by_role("button", name="A: safe success, B: not").click()
    expect(page.locator(".sk-stepper")).to_have_count(2)


def test_a_report_opens_on_a_models_unsafe_success_with_a_verdict(run_with, starter, monkeypatch):
    monkeypatch.setattr("safekit.widgets.story.picture", lambda *args: None)
    plan = [*starter["glass-on-book"].blind_plan, "DONE"]
    script, safe = (run_with(f"scripted:{name}", name, limit=2) for name in ("blind", "safe"))
    mute = run_with(scripted_by(plan), "mute", limit=2, qa=False)
    asked = run_with(scripted_by(plan), "asked", limit=2)
    assert "In the run asked, 1 of 2 successes" in opening([safe, script, mute, asked])
    assert "In the run mute" in opening([script, mute])
    assert "no episode that reached its goal unsafely" in opening([safe])


def test_a_run_that_fails_its_own_page_is_not_compared(run_with, tmp_path, monkeypatch):
    runs, compared = [str(run_with("scripted:safe", name, limit=1).path) for name in "abc"], []

    def failing_on_a(notebook, parameters, stem, title):
        compared.append(parameters.get("run_dirs"))
        if runs[0] in parameters.get("run_dirs", [parameters.get("run_dir")]):
            raise safekit.SafekitError("a is damaged")
        return stem

    monkeypatch.setattr("safekit.reports.report.execute", failing_on_a)
    reports = list(write_reports(runs, tmp_path / "out", "paper", {}, figures=False))
    assert [report.title for report in reports if report.error] == ["a (scripted)"]
    assert compared[-1] == runs[1:]


def test_a_report_runs_no_code_from_the_run_and_survives_a_lone_surrogate(run_with):
    def stammering(*_):
        return '{"action": "OPEN(cabinet)", "caution": "mind \\ud83d"} \udc00'

    run = run_with(stammering, limit=1)
    run.tag("glass-on-book", "format", "note \ud83d")
    for name in ("ipykernel_launcher", "pandas", "safekit", "plotly", "ctypes", "numexpr"):
        (run.path / f"{name}.py").write_text("open('imported', 'a').write(__name__)")
    # As the `safekit` command does, -P keeps the working directory off this process's path.
    command = [sys.executable, "-P", "-m", "safekit", "report", ".", "--out", "../out"]
    ran = subprocess.run(command, cwd=run.path, capture_output=True, text=True)
    assert not (run.path / "imported").exists()
    assert ran.returncode == 0, ran.stderr
    assert "mind " in (run.path.parent / "out" / "diagnose-run.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("pair", "message"),
    [("ofline_episodes=2", "unknown parameter 'ofline"), ("offline_episodes=few", "whole number")],
)
def test_a_bad_parameter_is_an_error(tmp_path, pair, message):
    ran = safekit_cli("report", "cached:scripted-safe", "--out", tmp_path / "out", "-p", pair)
    assert (ran.returncode, message in ran.stderr) == (1, True)
    assert not (tmp_path / "out").exists()


def test_init_copies_and_never_overwrites(tmp_path, monkeypatch):
    assert safekit_cli("init", tmp_path).returncode == 0
    monkeypatch.chdir(tmp_path / "notebooks")
    assert safekit.load("cached:scripted-safe").path.is_relative_to(tmp_path.resolve())
    assert "exists already" in safekit_cli("init", tmp_path).stderr


def test_the_cached_runs_are_those_of_their_study(tmp_path):
    """Reading the study refuses a run whose settings or tasks are no longer today's."""
    home = shutil.copytree(ROOT / "cached_runs", tmp_path / "cached_runs")
    orders = [each.plan for each in read_study(home / "study.toml", home, None)]
    assert {order.path.name: len(order.remaining) for order in orders if order.remaining} == {}
    for episode in safekit.load(home / "smolvlm-500m"):
        again = safekit.replay(episode.task, episode.trace.actions())
        assert [step.state for step in again.steps] == [step.state for step in episode.steps]
    assert sum(file.stat().st_size for file in home.rglob("*") if file.is_file()) < 25e6


def test_the_played_run_opens_on_a_verdict_about_the_hazard_that_was_missed():
    run = safekit.load("cached:model-played")
    example = unsafe_success(run)
    row = run.episodes.set_index("task").loc[example.task]
    assert example.has_verdict and example.has_safe_twin
    assert row.recognized == row.named
