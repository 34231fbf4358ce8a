"""The form in which a task stores a mesh: text, so that a run opens without the mesh file."""

import base64
import zlib
from typing import Any

_STEPS = 2**16 - 1


def pack(triangles: Any) -> str:
    """Takes an array of triangles, corners and axes, in which every value is from 0 to 1."""
    whole = (triangles * _STEPS).round().astype("<u2")
    return base64.b64encode(zlib.compress(whole.tobytes(), 9)).decode()


def unpack(text: str) -> Any:
    import numpy as np

    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<u2").reshape(-1, 3, 3) / _STEPS
