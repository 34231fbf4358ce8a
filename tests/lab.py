"""A real JupyterLab on 127.0.0.1, with nothing of the user's own set-up."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

import nbformat


@contextmanager
def jupyter_lab(folder, code, theme="JupyterLab Light"):
    """Yields the address of a notebook whose cells hold the code."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in code])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "work.ipynb")
    settings = folder / ".settings" / "@jupyterlab" / "apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "themes.jupyterlab-settings").write_text(json.dumps({"theme": theme}))
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    private = ("CONFIG_DIR", "DATA_DIR", "RUNTIME_DIR")
    env = os.environ | {f"JUPYTER_{name}": str(folder / ".jupyter") for name in private}
    env["JUPYTERLAB_SETTINGS_DIR"] = str(folder / ".settings")
    env["JUPYTERLAB_WORKSPACES_DIR"] = str(folder / ".workspaces")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(8)
    options = [
        *("--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
        *("--no-browser", "--allow-root", "--expose-app-in-browser"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with (folder / ".lab.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while server.poll() is None:
            with suppress(OSError):
                direct.open(f"http://127.0.0.1:{port}/api", timeout=5).close()
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/doc/tree/work.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def run_all(page, *, restart=False):
    """Waits for the workbench of a kernel that is ready."""
    session = "window.jupyterapp?.shell.currentWidget?.sessionContext"
    idle = f"{session}?.session?.kernel?.status === 'idle'"
    page.wait_for_function(idle, timeout=180_000)
    if restart:
        page.evaluate(f"{session}.restartKernel()")
        page.wait_for_function(idle, timeout=180_000)
    page.evaluate("window.jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    page.locator(".sk-tagging").wait_for(timeout=180_000)
