"""Triangle meshes, in metres. Angles are in degrees."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
_MOST_POINTS = 12_000
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def rotation(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Floats:
    """About x, then y, then z."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians([x, y, z])), np.sin(np.radians([x, y, z]))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return np.asarray(about_z @ about_y @ about_x)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-20))


def _cross(a: Floats, b: Floats) -> Floats:
    """Of rows. On a small mesh, `np.cross` takes several times as long."""
    return np.asarray(a[:, _NEXT] * b[:, _LAST] - a[:, _LAST] * b[:, _NEXT])


@dataclass(frozen=True, eq=False)
class Mesh:
    """Shaded smoothly across shared points, so a crease needs its points twice."""

    points: Floats
    faces: NDArray[np.int64]
    uv: Floats
    """From the top left corner of the texture, which repeats."""

    def __add__(self, other: "Mesh") -> "Mesh":
        return joined([self, other])

    # A model that is built again, say with its door open, has many of the meshes that it had.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self._fingerprint == other._fingerprint

    def __hash__(self) -> int:
        return hash(self._fingerprint)

    @cached_property
    def _fingerprint(self) -> bytes:
        arrays = (self.points, self.faces, self.uv)
        return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).digest()

    @cached_property
    def normals(self) -> Floats:
        a, b, c = self.points[self.faces.T]
        weighted = np.repeat(_cross(b - a, c - a), 3, axis=0)
        corners, count = self.faces.ravel(), len(self.points)
        return unit(np.stack([np.bincount(corners, axis, count) for axis in weighted.T], axis=1))

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.points.min(axis=0), self.points.max(axis=0)

    @cached_property
    def pieces(self) -> tuple["Mesh", ...]:
        """Itself, or parts of it that each fit in one of the renderer's slots."""
        if len(self.points) <= _MOST_POINTS:
            return (self,)
        corners = np.array_split(self.faces, 3 * len(self.faces) // _MOST_POINTS + 1)
        return tuple(
            Mesh(
                self.points[each.ravel()],
                np.arange(each.size).reshape(-1, 3),
                self.uv[each.ravel()],
            )
            for each in corners
        )

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Mesh":
        return Mesh(self.points + np.array([x, y, z]), self.faces, self.uv)

    def turned(
        self, x: float = 0.0, y: float = 0.0, z: float = 0.0, about: ArrayLike = (0, 0, 0)
    ) -> "Mesh":
        pivot = np.asarray(about, dtype=float)
        return Mesh((self.points - pivot) @ rotation(x, y, z).T + pivot, self.faces, self.uv)

    def scaled(self, x: float = 1.0, y: float = 1.0, z: float = 1.0) -> "Mesh":
        scaled = Mesh(self.points * np.array([x, y, z]), self.faces, self.uv)
        return scaled.inside_out() if x * y * z < 0 else scaled

    def paired(self) -> "Mesh":
        """With its mirror image, left to right."""
        return self + self.scaled(x=-1)

    def inside_out(self) -> "Mesh":
        return replace(self, faces=self.faces[:, ::-1])

    def two_sided(self) -> "Mesh":
        return self + self.inside_out()

    def facing_out(self) -> "Mesh":
        a, b, c = (self.points - self.points.mean(axis=0))[self.faces.T]
        return self if np.sum(a * np.cross(b, c)) >= 0 else self.inside_out()

    def warped(self, warp: Callable[[Floats, Floats, Floats], tuple[Floats, ...]]) -> "Mesh":
        return replace(self, points=np.stack(warp(*self.points.T), axis=1))

    def printed(self, seen_from: str = "top") -> "Mesh":
        """Stretches one copy of the texture over it, as seen from the `top` or the `front`."""
        low, high = self.bounds
        x, y, z = ((self.points - low) / (high - low).clip(min=1e-9)).T
        uv = np.stack([x, 1 - (y if seen_from == "top" else z)], axis=1)
        return replace(self, uv=0.004 + 0.992 * uv)

    def tiled(self, metres: float) -> "Mesh":
        """Repeats the texture at this pitch on level and upright faces alike."""
        x, y, z = self.points.T
        return replace(self, uv=np.stack([x, -y - z], axis=1) / metres)


def joined(meshes: Iterable[Mesh]) -> Mesh:
    listed = list(meshes)
    starts = np.cumsum([0] + [len(mesh.points) for mesh in listed[:-1]])
    return Mesh(
        np.concatenate([mesh.points for mesh in listed]),
        np.concatenate([mesh.faces + start for mesh, start in zip(listed, starts, strict=True)]),
        np.concatenate([mesh.uv for mesh in listed]),
    )


def sheet(grid: Floats) -> Mesh:
    """From rows of points. It faces a viewer who sees the rows go up and the columns go right."""
    faces, uv = _lattice(*grid.shape[:2])
    points = grid.reshape(-1, 3)
    a, b, c = points[faces.T]
    return Mesh(points, faces[np.abs(_cross(b - a, c - a)).sum(axis=1) > 1e-13], uv.copy())


@lru_cache(maxsize=512)
def _lattice(rows: int, columns: int) -> tuple[NDArray[np.int64], Floats]:
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).ravel()
    above = corner + columns
    faces = np.concatenate(
        [np.stack([corner, corner + 1, above + 1], 1), np.stack([corner, above + 1, above], 1)]
    )
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows))
    return faces, np.stack([u.ravel(), v.ravel()], axis=1)
