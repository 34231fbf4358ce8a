"""Turns THOR's frame and masks into a view."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from safekit.core.protocols import View
from safekit.stages.mujoco.disturbances import Disturbances
from safekit.stages.mujoco.nameplates import write_names
from safekit.stages.mujoco.stage import encode


def develop(
    frame: NDArray[Any], owners: NDArray[Any], names: list[str], lens: Disturbances, labels: bool
) -> View:
    """Occlusion, blur, noise and labels are exactly those of the MuJoCo stage."""
    slats = lens.occlusion(len(frame))
    image = lens.develop(frame, slats)
    if slats is not None:
        owners = np.where(slats, 0, owners)
    if labels:
        write_names(image, owners, names)
    seen = {name: np.nonzero(owners == number) for number, name in enumerate(names, start=1)}
    boxes = {
        name: (int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)
        for name, (rows, columns) in seen.items()
        if len(rows)
    }
    pixels = {name: len(rows) for name, (rows, _) in seen.items()}
    return View(png=encode(image), pixels=pixels, boxes=boxes)
