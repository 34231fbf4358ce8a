"""The command that a missing extra asks for."""

import platform
import shlex
import sys

import pytest
from support import ROOT

import safekit
from safekit.core import assets
from safekit.core.errors import needs_extra


def cure(extra, module):
    with pytest.raises(safekit.SafekitError) as raised, needs_extra(extra, "these"):
        raise ModuleNotFoundError(name=module)
    return str(raised.value).partition("; ")[2]


def test_in_a_checkout_it_works_from_any_folder_and_keeps_the_pins():
    pip = ["run:", sys.executable, "-m", "pip", "install"]
    wanted = ["-c", str(ROOT / "constraints.txt"), "-e", f"{ROOT}[dask]"]
    assert shlex.split(cure("dask", "distributed")) == pip + wanted


def test_an_installed_package_asks_for_no_checkout(tmp_path, monkeypatch):
    (tmp_path / "_bundled").mkdir()
    monkeypatch.setattr(assets, "_PACKAGE", tmp_path)
    monkeypatch.setattr(sys, "executable", "/my envs/python")
    wanted = f"safekit[dask]=={safekit.__version__}"
    assert cure("dask", "distributed") == f'run: "/my envs/python" -m pip install "{wanted}"'


def test_an_intel_mac_is_not_sent_to_install_what_does_not_exist(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    assert "use a model on a server" in cure("hf", "torch")
    assert "pip install" in cure("lab", "plotly")
