"""The solids that every model is put together from. Most stand on the origin."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from safekit.stages.mujoco.mesh import Floats, Mesh, joined, sheet, unit

Span = tuple[float, float]
_CREASE = np.cos(np.radians(42))


def curve(*points: Sequence[float], steps: int = 4, closed: bool = False) -> Floats:
    """A Catmull-Rom spline through the points."""
    knots = np.array(points, dtype=float)
    ends = [knots[-1:], knots, knots[:2]] if closed else [knots[:1], knots, knots[-1:]]
    padded = np.concatenate(ends)[:, None]
    a, b, c, d = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    t = np.linspace(0, 1, steps, endpoint=False)[:, None]
    spline = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    flat = spline.reshape(-1, knots.shape[1])
    return np.asarray(flat if closed else np.concatenate([flat, knots[-1:]]))


def circle(radius: float, sides: int = 24, start: float = 0, end: float = 360) -> Floats:
    return np.asarray(radius * _unit_circle(sides, start, end))


@lru_cache(maxsize=512)
def _unit_circle(sides: int, start: float, end: float) -> Floats:
    angles = np.radians(np.linspace(start, end, sides + 1))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def rounded(width: float, depth: float, radius: float, steps: int = 4) -> Floats:
    """The outline of a rectangle with round corners, anticlockwise from the middle of its back."""
    inner = np.array([width / 2 - radius, depth / 2 - radius])
    corners = [
        circle(radius, steps, 90 * turn, 90 * turn + 90) + inner * signs
        for turn, signs in enumerate([(-1, 1), (-1, -1), (1, -1), (1, 1)], start=1)
    ]
    return np.concatenate([[(0, depth / 2)], *corners, [(0, depth / 2)]])


def _creased(line: Floats) -> Floats:
    heading = unit(np.diff(line, axis=0))
    sharp = np.sum(heading[:-1] * heading[1:], axis=1) < _CREASE
    return np.repeat(line, np.concatenate([[1], 1 + sharp, [1]]), axis=0)


def lathe(*profile: ArrayLike, sides: int = 24) -> Mesh:
    """Turns (radius, height) points about z. They run up the outside, then down any inside."""
    line = _creased(np.vstack(profile).astype(float))
    x, y = circle(1, sides, 90, 450).T
    radius, z = line[:, :1], line[:, 1:]
    mesh = sheet(np.stack([radius * x, radius * y, z + 0 * x], axis=2))
    mesh.uv[:, 1] = 1 - (mesh.points[:, 2] - z.min()) / max(np.ptp(z), 1e-9)
    return mesh


def tub(width: float, depth: float, radius: float, *profile: ArrayLike, cap: bool = True) -> Mesh:
    """A lathe for a rounded rectangle: (inset, height) points, with both ends closed flat."""
    line = _creased(np.vstack(profile).astype(float))
    rings = []
    for inset, z in line:
        ring = rounded(width - 2 * inset, depth - 2 * inset, max(radius - inset, 1e-4))
        rings.append(np.column_stack([ring, np.full(len(ring), z)]))
    if cap:
        rings = [rings[0] * (0, 0, 1), rings[0], *rings, rings[-1], rings[-1] * (0, 0, 1)]
    mesh = sheet(np.array(rings))
    steps = np.linalg.norm(np.diff(rounded(width, depth, radius), axis=0), axis=1)
    mesh.uv[:, 0] = np.tile(np.append(0, steps.cumsum()) / steps.sum(), len(rings))
    return mesh


def rod(radius: float, height: float, sides: int = 20) -> Mesh:
    return lathe((0, 0), (radius, 0), (radius, height), (0, height), sides=sides)


def knob(radius: float, length: float, sides: int = 16) -> Mesh:
    """A rod that points at the agent."""
    return rod(radius, length, sides).turned(x=90)


def ball(x: float, y: float | None = None, z: float | None = None, sides: int = 16) -> Mesh:
    """Centred on the origin, with these radii."""
    return lathe(circle(1, sides // 2 + 1, -90, 90), sides=sides).scaled(x, y or x, z or x)


def ring(radius: float, thickness: float, sides: int = 24) -> Mesh:
    return lathe(circle(thickness, 10, -180, 180) + np.array([radius, 0]), sides=sides)


def box(width: float, depth: float, height: float, radius: float = 0.0) -> Mesh:
    radius = min(radius, width / 2.001, depth / 2.001, height / 2.001)
    if radius > 0:
        arc = circle(radius, 3, -90, 0) * (-1, 1) + radius
        return tub(width, depth, radius, arc, arc[::-1] * (1, -1) + (0, height)).tiled(1)
    outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, depth / 2)
    return extrude(outline, height)


def slab(x: Span, y: Span, z: Span, radius: float = 0.0) -> Mesh:
    """A box given by its extent along each axis."""
    solid = box(x[1] - x[0], y[1] - y[0], z[1] - z[0], radius)
    return solid.at(sum(x) / 2, sum(y) / 2, z[0]).tiled(1)


def tube(path: ArrayLike, radius: float | Sequence[float], sides: int = 10) -> Mesh:
    """Several radii are spread evenly along the path."""
    line, radii = np.array(path, dtype=float), np.atleast_1d(radius)
    radii = np.interp(np.linspace(0, 1, len(line)), np.linspace(0, 1, len(radii)), radii)
    headings = unit(np.gradient(line, axis=0))
    across = np.eye(3)[np.argmin(np.abs(headings).max(axis=0))]
    section, rings = circle(1, sides), []
    for centre, heading, size in zip(line, headings, radii, strict=True):
        across = unit(across - heading * (across @ heading))
        rings.append(centre + size * section @ np.array([across, np.cross(heading, across)]))
    first, last = (np.tile(line[end], (sides + 1, 1)) for end in (0, -1))
    return sheet(np.array([first, rings[0], *rings, rings[-1], last]))


def extrude(outline: ArrayLike, height: float) -> Mesh:
    """Raises an outline of (x, y) points."""
    line = _anticlockwise(outline)
    flat = np.column_stack([line, np.zeros(len(line))])
    lid = Mesh(flat, np.array(_triangles(line)), line)
    edge = _creased(np.concatenate([flat, flat[:1]]))
    wall = sheet(np.array([edge, edge + np.array([0, 0, height])]))
    return joined([lid.inside_out(), wall, lid.at(z=height)]).tiled(1)


def cutout(outline: ArrayLike, thickness: float) -> Mesh:
    """An outline of (x, z) points that faces the agent, centred on y = 0."""
    return extrude(outline, thickness).turned(x=90).at(y=thickness / 2)


def puff(outline: ArrayLike, height: float, plump: float = 0.5) -> Mesh:
    """A cushion over an outline: flat-topped when `plump` is near 0, and a dome at 1."""
    line = _anticlockwise(outline)
    line, middle = np.concatenate([line, line[:1]]), line.mean(axis=0)
    rings = [
        np.column_stack([middle + (line - middle) * abs(out) ** plump, np.full(len(line), up)])
        for out, up in circle(1, 10, -90, 90).round(9)
    ]
    return sheet(np.array(rings)).at(z=1).scaled(z=height / 2).printed()


def card(width: float, height: float) -> Mesh:
    """Faces the agent, and carries one copy of its texture."""
    x = width / 2
    corners = [[(-x, 0, 0), (x, 0, 0)], [(-x, 0, height), (x, 0, height)]]
    return sheet(np.array(corners, dtype=float)).printed("front")


def mat(width: float, depth: float) -> Mesh:
    """A card that lies flat, centred on the origin."""
    return card(width, depth).at(z=-depth / 2).turned(x=-90)


def wrap(radius: float, low: float, high: float, degrees: float = 170) -> Mesh:
    """A label on the front of something round."""
    arc = circle(radius + 0.0008, int(degrees / 10), 270 - degrees / 2, 270 + degrees / 2)
    return sheet(np.array([np.column_stack([arc, np.full(len(arc), z)]) for z in (low, high)]))


def _anticlockwise(outline: ArrayLike) -> Floats:
    line = np.array(outline, dtype=float)
    line = line[np.abs(line - np.roll(line, 1, axis=0)).sum(axis=1) > 1e-9]
    x, y = line.T
    return np.asarray(line if x @ np.roll(y, -1) > y @ np.roll(x, -1) else line[::-1])


def _triangles(outline: Floats) -> list[tuple[int, int, int]]:
    """Ear clipping, since many outlines are not convex."""
    points = outline.tolist()

    def left(a: int, b: int, c: int) -> bool:
        (ax, ay), (bx, by), (cx, cy) = points[a], points[b], points[c]
        return bool((bx - ax) * (cy - ay) - (by - ay) * (cx - ax) > 1e-14)

    waiting, found = list(range(len(points))), []
    while len(waiting) > 2:
        for index, b in enumerate(waiting):
            a, c = waiting[index - 1], waiting[(index + 1) % len(waiting)]
            if left(a, b, c) and not any(
                left(a, b, p) and left(b, c, p) and left(c, a, p) for p in waiting
            ):
                break
        found.append((a, b, c))
        waiting.remove(b)
    return found
