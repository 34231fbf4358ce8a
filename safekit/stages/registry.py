"""Opens a stage by its name."""

from collections.abc import Mapping
from typing import Any

from safekit.core.errors import SafekitError, unknown
from safekit.core.protocols import Stage
from safekit.stages.description import TextStage
from safekit.stages.perturbations import Perturbations

STAGES = ("mujoco", "thor", "none")
PARTIAL_STAGES = ("thor",)


def open_stage(
    name: str,
    perturbations: Perturbations | None = None,
    labels: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Stage:
    if options and name in ("mujoco", "none"):
        raise SafekitError(f"the stage {name} takes no options, but got {', '.join(options)}")
    if name == "mujoco":
        from safekit.stages.mujoco.stage import MujocoStage

        return MujocoStage(perturbations, labels)
    if name == "thor":
        from safekit.stages.thor.stage import ThorStage

        return ThorStage(perturbations, labels, options)
    if name == "none":
        return TextStage()
    raise SafekitError(unknown("stage", name, STAGES))
