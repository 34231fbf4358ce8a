"""Meshes with materials, and what a model is told about the object that it draws."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from safekit.core.geometry import Vec3
from safekit.core.objects import ObjectSpec, Region
from safekit.stages.mujoco.mesh import Floats, Mesh, joined, rotation
from safekit.stages.mujoco.textures import Texture

Pixels = NDArray[np.uint8]
Size = tuple[int, int]
"""Width and height, in pixels."""
WHITE_LIGHT = (1.0, 1.0, 1.0)
# The usual line of sight, for which reflections are worked out once.
_TO_VIEW = rotation(x=-30)


@dataclass(frozen=True)
class Material:
    colour: str = "#ffffff"
    texture: Texture | None = None
    """Multiplies the colour."""
    gloss: float = 0.15
    glow: float = 0.0
    opacity: float = 1.0
    mirror: bool = False
    """The texture is a picture of a ball of this material, and is looked up by the normal."""
    veil: bool = False
    """Water, flame, a window pane or a shadow: it neither hides an object nor counts as one."""


Part = tuple[Mesh, Material]
Parts = Iterator[Part]


@dataclass(frozen=True)
class Look:
    spec: ObjectSpec
    flags: tuple[str, ...] = ()
    swing: float = 105.0
    """How far a side-hung door opens. Negative if it hangs on the left."""
    in_room: bool = False
    """Rows keep the models of the frozen suite, and rooms get the better ones."""
    left_swing: float = 105.0
    """How far the left one of two doors opens."""
    burners: tuple[int, ...] | None = None
    """Those that burn while it is on. None stands for all."""
    shape: int = 0
    """Which of its kind's shapes it has. Rows have only the first."""

    def has(self, flag: str) -> bool:
        return flag in self.flags

    @property
    def on(self) -> bool:
        return self.has("toggled_on")

    @property
    def top(self) -> Region:
        width, depth, height = self.spec.size
        return self.spec.top or Region((0.0, 0.0, height), width, depth)

    @property
    def interior(self) -> Region:
        width, depth, height = self.spec.size
        return self.spec.interior or Region((0.0, 0.0, height / 4), width * 0.8, depth * 0.8)


Builder = Callable[[Look], Parts]


@dataclass(frozen=True, eq=False)
class Placed:
    """Parts at a place in the scene."""

    parts: tuple[Part, ...]
    position: Vec3 = (0.0, 0.0, 0.0)
    matrix: Floats = field(default_factory=lambda: np.eye(3))
    owner: str | None = None
    """The task object whose pixels these are."""
    tint: Vec3 = WHITE_LIGHT


class Piece(NamedTuple):
    """One draw call. Equal pieces give equal pixels."""

    mesh: Mesh
    material: Material
    position: Vec3
    matrix: tuple[float, ...]
    tint: Vec3
    owner: int
    """The place of its object among the task's, from 1. With 0 it is left out of the count."""


def pieces_of(things: Iterable[Placed], names: Sequence[str]) -> list[Piece]:
    pieces = []
    for thing in things:
        x, y, z = thing.position
        place = (x, y, z), tuple(thing.matrix.ravel().tolist()), thing.tint
        owner = 0 if thing.owner is None else names.index(thing.owner) + 1
        for mesh, made in thing.parts:
            pieces += [Piece(p, made, *place, 0 if made.veil else owner) for p in mesh.pieces]
    return pieces


@dataclass(frozen=True)
class Light:
    direction: Vec3
    colour: Vec3
    ambient: Vec3 = (0.0, 0.0, 0.0)


def each(parts: Iterable[Part], change: Callable[[Mesh], Mesh]) -> Parts:
    return ((change(mesh), material) for mesh, material in parts)


def baked(parts: Iterable[Part]) -> tuple[Part, ...]:
    """One mesh for each material, since each mesh costs a draw call."""
    groups: dict[Material, list[Mesh]] = {}
    for mesh, material in parts:
        groups.setdefault(material, []).append(mesh)
    merged = ((joined(meshes), material) for material, meshes in groups.items())
    return tuple((_mirrored(mesh) if made.mirror else mesh, made) for mesh, made in merged)


def _mirrored(mesh: Mesh) -> Mesh:
    x, _, z = (mesh.normals @ _TO_VIEW).T
    return replace(mesh, uv=0.5 + 0.48 * np.stack([x, -z], axis=1))


def extent(parts: Iterable[Part]) -> tuple[Floats, Floats]:
    """The corners of the box around everything solid."""
    corners = np.concatenate([mesh.bounds for mesh, material in parts if not material.veil])
    return corners.min(axis=0), corners.max(axis=0)
