"""Copies the notebooks and the cached runs out of the package, to be worked on."""

import shutil
from pathlib import Path

from safekit.core.assets import asset_dir
from safekit.core.errors import SafekitError
from safekit.store.disk import explained

_FOLDERS = ("notebooks", "cached_runs")


def create_workspace(home: Path) -> None:
    for name in _FOLDERS:
        if (home / name).exists():
            raise SafekitError(f"{home / name} exists already; choose another folder")
    leave = shutil.ignore_patterns(".*", "tags", "branches")
    with explained(f"write to {home}"):
        for name in _FOLDERS:
            shutil.copytree(
                asset_dir(name), home / name, ignore=leave, copy_function=shutil.copyfile
            )
            # The folders of a read-only install would otherwise stay read-only.
            for folder in (home / name).glob("**/"):
                folder.chmod(folder.stat().st_mode | 0o700)
