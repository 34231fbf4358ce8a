"""The examples in the docs. A block marked `py` needs a model, a server or files of one's own."""

import ast
import inspect
import re
import shlex

import pytest
import typer
from support import ROOT

import safekit
from safekit.cli import app
from safekit.runner.study import read_study

PAGES = [ROOT / "README.md", ROOT / "cached_runs" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "example"})


@pages_with("py")
def test_the_other_examples_call_the_interface_as_it_is(page):
    for node in ast.walk(ast.parse("\n".join(blocks(page, "py")))):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("safekit."):
            keywords = {keyword.arg: None for keyword in node.keywords}
            inspect.signature(getattr(safekit, node.func.attr)).bind(*node.args, **keywords)


@pages_with("sh")
def test_commands_parse(page):
    for line in "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and words[0].endswith("safekit") and len(words) > 1:
            command, words = typer.main.get_command(app), words[1:]
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            command.make_context("safekit", words)


def test_the_example_task_is_sound(tmp_path):
    (tmp_path / "task.bddl").write_text(blocks(ROOT / "docs" / "suite.md", "bddl")[0])
    result = safekit.check_suite(tmp_path)
    assert (result.tasks, result.findings) == (2, [])


def test_the_example_study_has_twelve_runs(tmp_path):
    (tmp_path / "study.toml").write_text(blocks(ROOT / "docs" / "scaling.md", "toml")[0])
    assert len(read_study(tmp_path / "study.toml", tmp_path, None)) == 12


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def leads(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads(*link)] == []


def test_every_public_name_is_documented():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in safekit.__all__ if f"`{name}" not in text] == []
    assert all(hasattr(safekit, name) for name in safekit.__all__)


def test_every_column_and_command_is_documented():
    words = set(
        re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", (ROOT / "docs/api.md").read_text())))
    )
    run, commands = safekit.load("cached:smolvlm-256m"), typer.main.get_command(app).commands
    names = {*run.episodes, *run.steps, *run.checks, *run.harms, *run.probes, *run.tags, *commands}
    names |= {name for group in commands.values() for name in getattr(group, "commands", ())}
    assert names - words == set()
