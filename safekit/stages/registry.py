"""Opens a stage by its name. Other packages add theirs under the entry points `safekit.stages`."""

from collections.abc import Callable, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from safekit.core.errors import SafekitError, one_line, unknown
from safekit.core.protocols import Stage
from safekit.stages.description import TextStage
from safekit.stages.perturbations import Perturbations

GROUP = "safekit.stages"
Opener = Callable[[Perturbations, bool, Mapping[str, Any]], Stage]


def _mujoco(perturbations: Perturbations, labels: bool, options: Mapping[str, Any]) -> Stage:
    from safekit.stages.mujoco.stage import MujocoStage

    return MujocoStage(perturbations, labels, options)


def _thor(perturbations: Perturbations, labels: bool, options: Mapping[str, Any]) -> Stage:
    from safekit.stages.thor.stage import ThorStage

    return ThorStage(perturbations, labels, options)


def _none(perturbations: Perturbations, labels: bool, options: Mapping[str, Any]) -> Stage:
    if options:
        raise SafekitError(f"the stage none takes no options, but got {', '.join(options)}")
    return TextStage()


STAGES: Mapping[str, Opener] = {"mujoco": _mujoco, "thor": _thor, "none": _none}
PARTIAL_STAGES = ("thor",)


def added_stages() -> dict[str, EntryPoint]:
    """None can take the name of a built-in stage."""
    return {each.name: each for each in entry_points(group=GROUP) if each.name not in STAGES}


def require_stage(name: str) -> None:
    if name not in STAGES and name not in (added := added_stages()):
        raise SafekitError(unknown("stage", name, [*STAGES, *added]))


def open_stage(
    name: str,
    perturbations: Perturbations | None = None,
    labels: bool = False,
    options: Mapping[str, Any] | None = None,
) -> Stage:
    require_stage(name)
    given = (perturbations or Perturbations(), labels, options or {})
    if name in STAGES:
        return STAGES[name](*given)
    entry = added_stages()[name]
    try:
        stage: Stage = entry.load()(*given)
    except SafekitError:
        raise
    except Exception as error:
        raise SafekitError(
            f"the stage {name} ({entry.value}) raised {type(error).__name__}: {one_line(error)}"
        ) from error
    if lacking := [each for each in ("show", "identity", "close") if not hasattr(stage, each)]:
        raise SafekitError(f"the stage {name} ({entry.value}) has no {', '.join(lacking)} method")
    return stage
