"""Where the agent's eye is. It depends on the furniture, so that twins share it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from safekit.catalogue.traits import traits_of
from safekit.core.geometry import Box, Vec3, add
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec, has_body
from safekit.core.state import ObjectState, State
from safekit.core.trace import PixelBox
from safekit.stages.mujoco.mesh import Floats, rotation
from safekit.stages.mujoco.parts import Light, Size
from safekit.stages.mujoco.solids import solids

NEAR, FAR = 0.1, 30.0
PITCH = 32.0
# Steeper shows more of a basin, and flatter shows more of a cupboard.
_PITCH_OVER_OPEN_SURFACES = 39.0
_PITCH_IN_A_ROOM = 35.0
# From further off, things at the back wall are nearly as large as those in front.
_STANDING_BACK = 1.5
_STEPS_IN_A_ROOM = (0.0, -0.3, 0.3, -0.6, 0.6)
_TALLEST_ITEM = 0.39
_MARGIN = 1.03
_SIDESTEPS = sorted(np.linspace(-0.9, 0.9, 13).tolist(), key=abs)
# A step of one metre to the side must uncover this share of one surface to be worth taking.
_COST_OF_A_STEP = 0.12

_Piece = tuple[ObjectSpec, Vec3]


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Floats
    axes: Floats
    """Rows: right, forward and up."""
    centre: tuple[float, float]
    """Of the frame, on a plane one metre ahead."""
    reach: float
    """From that centre to the frame's top edge."""
    aspect: float = 1.0
    """The frame's width over its height."""

    def project(self, points: Floats) -> Floats:
        """From (0, 0) at the top left of the frame to (1, 1)."""
        offsets = (_on_plane(points, self.eye, self.axes) - self.centre) / self.reach
        return np.asarray(0.5 + offsets * (0.5 / self.aspect, -0.5))


@dataclass(frozen=True)
class Shot:
    """All that decides a frame, but for the things in it."""

    camera: Camera
    lights: tuple[Light, ...]
    size: Size
    block: int = 1
    """Objects are told apart in squares of this many pixels a side."""

    @property
    def whole(self) -> PixelBox:
        return 0, 0, *self.size

    @property
    def key(self) -> Hashable:
        view = self.camera
        lens = view.eye.tobytes(), view.axes.tobytes(), view.centre, view.reach, view.aspect
        return lens, self.lights, self.size, self.block


def corners(*boxes: Box) -> Floats:
    return np.array([point for box in boxes for point in product(*zip(*box, strict=True))])


def framing(
    points: Floats,
    pitch: float,
    yaw: float = 0.0,
    sidestep: float = 0.0,
    aspect: float = 1.0,
    distance: float = 1.0,
) -> Camera:
    """The tightest view of the points."""
    low, high = points.min(axis=0), points.max(axis=0)
    axes = rotation(x=-pitch, z=yaw).T
    away = distance * (1.1 + 0.85 * max(high - low))
    eye = (low + high) / 2 - axes[1] * away + axes[0] * sidestep
    seen = _on_plane(points, eye, axes)
    (left, bottom), (right, top) = seen.min(axis=0), seen.max(axis=0)
    reach = _MARGIN * max((right - left) / aspect, top - bottom) / 2
    return Camera(eye, axes, ((left + right) / 2, (bottom + top) / 2), reach, aspect)


def is_furniture(objects: Objects, state: State, name: str) -> bool:
    spec, parent = objects[name], state[name].parent
    standing = parent is None or objects[parent].kind == FLOOR_KIND
    # A microwave is fixed too, but a task may stand it anywhere.
    at_the_wall = abs(state[name].position[1] + spec.size[1] / 2) < 0.01
    return spec.fixed and spec.kind != FLOOR_KIND and standing and at_the_wall


def egocentric(
    objects: Objects, state: State, tilt: float = 0.0, yaw: float = 0.0, *, whole: bool = False
) -> Camera:
    """Keeps in view every place where a thing can stand; the floor only while it is in use.

    With `whole`, also all of each stand-in and large thing, as a car is no item on a shelf.
    """
    furniture = [name for name in objects if is_furniture(objects, state, name)]
    bearers = {state[name].parent for name in objects if name not in furniture}
    floors = [name for name, spec in objects.items() if spec.kind == FLOOR_KIND]
    used = [name for name in floors if name in bearers or state[name].substances or not furniture]
    shown = furniture + used
    large = tuple(
        spec.box(state[name])
        for name, spec in objects.items()
        if whole and has_body(objects, state, name) and name not in floors
        if max(spec.size) > _TALLEST_ITEM
        if spec.stand_in or name not in furniture or (used and spec.can("toggleable"))
    )
    cupboards = any(spec.fixed and spec.can("openable") for spec in objects.values())
    pitch = PITCH if cupboards else _PITCH_OVER_OPEN_SURFACES
    return _best_view(
        tuple((objects[n], state[n].position) for n in shown), large, pitch + tilt, yaw
    )


def overlooking(
    objects: Objects, state: State, aspect: float, tilt: float = 0.0, yaw: float = 0.0
) -> Camera:
    """All of a room. It reads nothing that can move, so it is still through an episode."""
    pieces = tuple((objects[n], state[n].position) for n in objects if is_fitting(objects[n]))
    return _room_view(pieces, aspect, _PITCH_IN_A_ROOM + tilt, yaw)


def is_fitting(spec: ObjectSpec) -> bool:
    """The floor of a room, or a piece of its furniture."""
    return spec.kind == FLOOR_KIND or "furniture" in traits_of(spec)


@lru_cache(maxsize=64)
def _room_view(pieces: tuple[_Piece, ...], aspect: float, pitch: float, yaw: float) -> Camera:
    # Taps, doors and a hand's length of each front are in view, so that every piece can be named.
    uppers = [
        Box((*box.low[:2], max(box.low[2], min(levels, default=0.0) - 0.2)), box.high)
        for spec, at in pieces
        if spec.kind != FLOOR_KIND
        for box in [spec.box(ObjectState(at))]
        for levels in [[at[2] + each.centre[2] for each in (spec.top, spec.interior) if each]]
    ]
    points = corners(*(space for piece in pieces for space in _spaces(*piece)), *uppers)
    views = {s: framing(points, pitch, yaw, s, aspect, _STANDING_BACK) for s in _STEPS_IN_A_ROOM}
    return _clearest(pieces, views)


@lru_cache(maxsize=64)
def _best_view(
    pieces: tuple[_Piece, ...], large: tuple[Box, ...], pitch: float, yaw: float
) -> Camera:
    points = corners(*(space for piece in pieces for space in _spaces(*piece)), *large)
    return _clearest(pieces, {step: framing(points, pitch, yaw, step) for step in _SIDESTEPS})


def _clearest(pieces: tuple[_Piece, ...], views: dict[float, Camera]) -> Camera:
    """Steps aside where a tall piece would hide a low one, or a cupboard its own corner."""
    spots = np.array([spot for piece in pieces for spot in _spots(*piece)]).reshape(-1, 3)
    walls = np.array(
        [box for spec, at in pieces for box in solids(spec, ObjectState(at, flags=("open",)))]
    )
    costs = [
        _hidden(spots, view.eye, walls) / 27 + _COST_OF_A_STEP * abs(step)
        for step, view in views.items()
    ]
    return list(views.values())[int(np.argmin(np.round(costs, 6)))]


def _spaces(spec: ObjectSpec, position: Vec3) -> Iterator[Box]:
    if spec.top is None and spec.interior is None:
        yield spec.box(ObjectState(position))
    for region in filter(None, (spec.top, spec.interior)):
        x, y, z = add(position, region.centre)
        across, deep = region.width / 2, region.depth / 2
        height = region.headroom or _TALLEST_ITEM
        # Only small things fit in a corner, while tall ones stand about the middle line.
        yield Box((x - across, y - deep, z - 0.03), (x + across, y + deep, z + 0.1))
        yield Box((x - across, y - deep / 2, z), (x + across, y + deep / 2, z + height))


def _spots(spec: ObjectSpec, position: Vec3) -> Iterator[Vec3]:
    """27 on each surface, where the middle of a small thing could be."""
    for region in filter(None, (spec.top, spec.interior)):
        for across, along in product(np.linspace(-0.5, 0.5, 9), (-0.25, 0, 0.25)):
            offset = (across * (region.width - 0.08), along * region.depth, 0.04)
            yield add(add(position, region.centre), offset)


def _hidden(spots: Floats, eye: Floats, walls: Floats) -> int:
    """How many of the spots have a box between them and the eye."""
    rays = (eye - spots)[:, None, None] + 1e-9
    crossings = (walls - spots[:, None, None]) / rays
    enter, leave = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
    return int((leave > enter.clip(min=0)).any(axis=1).sum())


def _on_plane(points: Floats, eye: Floats, axes: Floats) -> Floats:
    local = (points - eye) @ axes.T
    return np.asarray(local[:, ::2] / local[:, 1:2])
