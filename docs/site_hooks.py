"""What MkDocs needs, beyond mkdocs.yml, to build the manual as a site."""

import inspect
import subprocess
import sys
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parent.parent
OUTSIDE_DOCS = (
    *("README.md", "LICENSE", "CITATION.cff"),
    *("cached_runs/README.md", "cached_runs/study.toml"),
)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Lays the site out as the repository is, so that one relative link works in both."""
    ours = [file for file in files if file.src_dir == config.docs_dir]
    for file in ours:
        files.remove(file)
    kept = [f"docs/{file.src_uri}" for file in ours if file.inclusion.is_included()]
    for name in (*OUTSIDE_DOCS, *kept):
        files.append(File(name, str(ROOT), config.site_dir, config.use_directory_urls))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Appends Typer's own account of every command to the page on the command line."""
    if page.file.src_uri != "docs/reference/commands.md":
        return markdown
    command = [sys.executable, "-m", "typer", "safekit.cli", "utils", "docs", "--name", "safekit"]
    written = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    return markdown + written[written.index("\n## ") :]


class TrueSignatures(griffe.Extension):
    """Shows what `help` does: a default's value, not its constant's name, and each option."""

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        import safekit

        for name in safekit.__all__:
            if inspect.isfunction(function := getattr(safekit, name)):
                written = pkg[name].final_target
                true = inspect.signature(function).parameters.values()
                written.parameters = griffe.Parameters(*(_shown(p, written) for p in true))


def _shown(true: inspect.Parameter, written: griffe.Function) -> griffe.Parameter:
    if true.name in written.parameters:
        shown = written.parameters[true.name]
    else:
        shown = griffe.Parameter(true.name, kind=griffe.ParameterKind.keyword_only)
    if true.default is not true.empty:
        shown.default = repr(true.default)
    return shown
