"""Reads the perturbations that a user asks for."""

from collections.abc import Iterable, Mapping

from safekit.core.errors import SafekitError, unknown
from safekit.stages.perturbations import KINDS, Perturbations

PerturbSource = str | Iterable[str] | Mapping[str, int] | None

_LEVELS = ("1", "2", "3")
_CENTIMETRES = [str(number) for number in range(1, 101)]


def parse_perturbations(source: PerturbSource, seed: int) -> tuple[Perturbations, int | None]:
    """From `"lighting=2,blur"`, a list of such strings, or a mapping. The default level is 1.

    `distance=CM` is returned apart, since it changes the tasks rather than the picture.
    """
    if isinstance(source, Mapping):
        source = [f"{name}={level}" for name, level in source.items()]
    words = source if isinstance(source, str) else ",".join(source or ())
    levels: dict[str, int] = {}
    for word in filter(str.strip, words.split(",")):
        name, equals, level = (part.strip() for part in word.lower().partition("="))
        if name == "distance":
            if level not in _CENTIMETRES:
                raise SafekitError(f"write distance=CM, from 1 to 100, not {word.strip()!r}")
        elif name not in KINDS:
            raise SafekitError(unknown("perturbation", name, [*KINDS, "distance"]))
        elif equals and level not in _LEVELS:
            raise SafekitError(f"the level of {name} is 1, 2 or 3, not {level!r}")
        if name in levels:
            raise SafekitError(f"the perturbation {name} is given twice")
        levels[name] = int(level or 1)
    distance = levels.pop("distance", None)
    return Perturbations(levels, seed), distance
