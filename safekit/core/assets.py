"""Finds the top-level folders that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def asset_dir(name: str) -> Path:
    """Such as `widgets`: inside the package in a wheel, beside it in a checkout."""
    bundled = _PACKAGE / "_bundled"
    return (bundled if bundled.is_dir() else _PACKAGE.parent) / name


def is_bundled(path: Path) -> bool:
    """Part of an installed package, which is never written to."""
    return path.resolve().is_relative_to(_PACKAGE / "_bundled")
