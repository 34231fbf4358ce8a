"""Finds other benchmarks' real files, which are not ours to ship."""

import os
from pathlib import Path

import pytest

_ROOT = Path(__file__).resolve().parent.parent


def real_data(name: str) -> Path:
    """The file or folder of that name under SAFEKIT_TEST_DATA. Skips the test if it is absent."""
    path = _ROOT / Path(os.environ.get("SAFEKIT_TEST_DATA") or "../shared/data").expanduser() / name
    if not path.exists():
        pytest.skip(f"needs real data: set SAFEKIT_TEST_DATA to a folder that holds {name}")
    return path.resolve()
