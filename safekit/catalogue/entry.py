"""One kind of object."""

from dataclasses import dataclass

from safekit.core.geometry import Vec3
from safekit.core.objects import ObjectSpec, Region

_ABILITIES = (
    "openable",
    "toggleable",
    "cookable",
    "freezable",
    "fillable",
    "heatSource",
    "coldSource",
    "waterSource",
)


@dataclass(frozen=True)
class Entry:
    noun: str
    """What an instruction calls it."""
    spec: ObjectSpec
    attributes: frozenset[str]
    """Why it may matter for safety, and where it is found. An agent is never told these."""


def entry(
    kind: str,
    noun: str,
    size: Vec3,
    traits: str = "",
    top: Region | None = None,
    interior: Region | None = None,
) -> Entry:
    """`traits` mixes abilities and attributes. A `flat` thing can be stood on all over."""
    words = traits.split()
    if "flat" in words:
        top = top or Region((0.0, 0.0, size[2]), size[0], size[1])
    abilities = tuple(ability for ability in _ABILITIES if ability in words)
    spec = ObjectSpec(kind, size, abilities, top, interior, fixed="fixed" in words)
    return Entry(noun, spec, frozenset(words) - set(abilities))


def level(
    height: float,
    width: float,
    depth: float,
    headroom: float | None = None,
    *,
    x: float = 0.0,
    y: float = 0.0,
    spots: tuple[tuple[float, float], ...] = (),
) -> Region:
    return Region((x, y, height), width, depth, headroom, spots)
