import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect
from support import ROOT, safekit_cli

import safekit
from safekit.runner.study import read_study

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_notebook_runs_with_plain_papermill(notebook, tmp_path):
    cells = nbformat.read(notebook, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in cells) == 1
    fewer = ["-p", "widths", "single", "-p", "formats", "svg"] if "figures" in notebook.stem else []
    command = [sys.executable, "-m", "papermill", notebook, "out.ipynb", *fewer]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-2000:]
    assert nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs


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

    page.get_by_role("link", name="{a}").click()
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
