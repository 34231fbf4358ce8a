"""The manual: its examples, its reference and its links.

A block marked `python` is run, after each block with a `title` has been saved as that file. A block
marked `py` needs a model, a server or files of one's own.
"""

import ast
import inspect
import re
import shlex
import subprocess
import sys
import tomllib

import pytest
import typer
from support import ROOT

import safekit
from safekit.cli import app
from safekit.runner.study import read_study

PAGES = [ROOT / "README.md", ROOT / "cached_runs" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def save_files(page, folder):
    titled = r'^```\w+ title="(.*?)"\n(.*?)^```'
    for name, text in re.findall(titled, page.read_text(encoding="utf-8"), re.S | re.M):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def install(package, monkeypatch):
    """As pip leaves it: the modules, and beside them the metadata that names their entry points."""
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    (info := package / "example-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    with (info / "entry_points.txt").open("w") as file:
        for group, entries in project["entry-points"].items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
    monkeypatch.syspath_prepend(package)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_files(page, tmp_path)
    for project in tmp_path.glob("*/pyproject.toml"):
        install(project.parent, monkeypatch)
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


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", folder]
    return folder, subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def reference(site):
    pages = (site[0] / "docs" / "reference").glob("*.html")
    return "".join(page.read_text(encoding="utf-8") for page in pages)


def test_the_site_has_every_page_and_no_broken_link_or_anchor(site):
    assert site[1].returncode == 0, site[1].stderr


def test_the_reference_has_every_public_name(site):
    documented = set(re.findall(r'<h2 id="safekit\.(\w+)"', reference(site)))
    assert documented == set(safekit.__all__) - {"__version__"}


def test_the_reference_has_every_command_and_flag(site):
    def words(command, path):
        yield f'id="{path}"'
        yield from (each.opts[0] for each in command.params if each.opts[0].startswith("--"))
        for name, each in getattr(command, "commands", {}).items():
            yield from words(each, f"{path}-{name}")

    text, wanted = reference(site), set(words(typer.main.get_command(app), "safekit"))
    assert {word for word in wanted - {'id="safekit"'} if word not in text} == set()


@pytest.mark.parametrize("name", sorted(set(safekit.__all__) - {"__version__"}))
def test_a_docstring_explains_every_argument(name):
    public = getattr(safekit, name)
    arguments = inspect.signature(public).parameters if inspect.isfunction(public) else ()
    explained = re.findall(r"^ +\**(\w+)(?: \(.*\))?: ", public.__doc__, re.M)
    assert set(arguments) - set(explained) == set()


@pytest.mark.parametrize("table", ["episodes", "steps", "checks", "harms", "probes", "tags"])
def test_every_column_is_documented(table):
    page = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8")
    section = page.split(f"## `run.{table}`")[1].split("\n## ")[0]
    columns = set(getattr(safekit.load("cached:smolvlm-256m"), table)) - {"task", "repeat"}
    assert columns - set(re.findall(r"`(\w+)`", section)) == set()


def test_the_layers_are_those_that_are_enforced():
    page = (ROOT / "docs" / "developing.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \|", page.split("## The layers")[1].split("\n## ")[0], re.M)
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
    written, enforced = (
        [set(re.findall(r"\w+", row)) for row in layers]
        for layers in (rows, tools["importlinter"]["contracts"][0]["layers"])
    )
    assert written == enforced
