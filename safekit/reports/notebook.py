"""Executes a notebook with papermill, and writes HTML that works offline."""

import ast
import json
import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from safekit.core.errors import SafekitError, needs_extra, one_line
from safekit.plots.figure import PLOT_CLASS
from safekit.reports.page import INDEX

with needs_extra("lab", "reports"):
    import nbformat
    import papermill
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbconvert import HTMLExporter
    from plotly.offline import get_plotlyjs

# The tag of a cell that speaks of what needs a kernel.
_LIVE_ONLY = "live-only"
_STYLE = """<style>
main, .safekit-back { max-width: 1150px; margin: 0 auto }
.safekit-back { padding: 6px 16px; font: 15px system-ui, sans-serif }
.safekit-back a { color: var(--jp-content-link-color); text-decoration: underline }
.jp-InputPrompt, .jp-mod-noOutputs.jp-CodeCell { display: none !important }
</style>"""


@cache
def declared_parameters(notebook: Path) -> dict[str, Any]:
    """Each with its default, which must be a literal."""
    cells = nbformat.read(notebook, as_version=4).cells
    source = next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", ()))
    lines = [line for line in ast.parse(source).body if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines}


def typed(name: str, text: str, default: Any) -> Any:
    """Reads a value from the command line as the type of its default."""
    if isinstance(default, int) and not text.strip().isdecimal():
        raise SafekitError(f"the parameter {name} is a whole number, not {text!r}")
    return int(text) if isinstance(default, int) else text


def execute(notebook: Path, parameters: Mapping[str, Any], stem: Path, title: str) -> Path:
    """Writes `<stem>.ipynb` and `<stem>.html`, and returns the second."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            # No paths, as papermill would read braces in them as fields.
            executed = papermill.execute_notebook(
                nbformat.read(notebook, as_version=4),
                None,
                parameters=dict(parameters),
                progress_bar=False,
                kernel_manager_class=_kernel_of_this_python(Path(scratch)),
            )
        except papermill.PapermillExecutionError as error:
            reason = one_line(RuntimeError(f"{error.ename}: {error.evalue}"))
            raise SafekitError(f"{notebook.name} failed: {reason}") from None
        except RuntimeError as error:
            raise SafekitError(f"{notebook.name} lost its kernel: {one_line(error)}") from None
    # With widget state, nbconvert would load scripts from the web instead of using our HTML.
    executed.metadata.pop("widgets", None)
    page = stem.with_name(f"{stem.name}.html")
    stem.with_name(f"{stem.name}.ipynb").write_text(nbformat.writes(executed), encoding="utf-8")
    page.write_text(_html(executed, title), encoding="utf-8")
    return page


def _kernel_of_this_python(scratch: Path) -> type:
    """The user's own `python3` kernel may belong to an environment without safekit."""
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    # The working directory may be a run from anywhere, so nothing is imported from it.
    argv.append("--InteractiveShellApp.ignore_cwd=True")
    # A kernel is interrupted before it is shut down, and may log that as an error.
    argv.append("--log-level=CRITICAL")
    env = {"PYTHONSAFEPATH": "1"}
    spec = {"argv": argv, "env": env, "display_name": "Python 3", "language": "python"}
    (scratch / "python3").mkdir()
    (scratch / "python3" / "kernel.json").write_text(json.dumps(spec))
    specs = KernelSpecManager(kernel_dirs=[str(scratch)])
    # Sockets in a private folder, rather than ports that a cluster's other users can reach.
    # A socket's path may have about 100 characters.
    private = os.name == "posix" and len(str(scratch)) < 90
    local = {"transport": "ipc", "ip": str(scratch / "kernel")} if private else {}

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=specs, **local, **options)

    return Manager


def _html(executed: Any, title: str) -> str:
    executed.cells = [c for c in executed.cells if _LIVE_ONLY not in c.metadata.get("tags", ())]
    exporter = HTMLExporter(exclude_input=True, exclude_output_prompt=True)
    page: str = exporter.from_notebook_node(executed, {"metadata": {"name": title}})[0]
    head, mark, body = page.partition("</head>")
    # The scripts in the head fetch MathJax, Mermaid and require.js from the web.
    head = re.sub(r"<script\b.*?</script>", "", head, flags=re.DOTALL)
    plotly = f"<script>{get_plotlyjs()}</script>" if f'class="{PLOT_CLASS}"' in body else ""
    back = f'<nav class="safekit-back"><a href="{INDEX}">← All pages</a> · {escape(title)}</nav>'
    return head + _STYLE + plotly + mark + body.replace("<main>", f"{back}<main>", 1)
