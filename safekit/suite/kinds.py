"""Reads the kinds of object that a task file declares for itself."""

import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from safekit.catalogue import CATALOGUE
from safekit.catalogue.entry import entry, level
from safekit.catalogue.traits import TRAITS
from safekit.core.errors import one_line, unknown
from safekit.core.geometry import Vec3
from safekit.core.meshes import pack
from safekit.core.objects import DECLARED, FLOOR_KIND, ObjectSpec, Region
from safekit.logic.problem import Document, Section
from safekit.suite.spots import read_metres

MAX_TRIANGLES = 20_000
_PARTS = (":size", ":attributes", ":abilities", ":top", ":interior", ":mesh", ":up")
_SMALLEST, _LARGEST = 0.002, 3.0
_WALL = 0.012
# The axis that points up in each format, as most programs write it.
_UP = {".obj": "y", ".stl": "z"}
_MOST_STRETCH = 2.5
# BDDL ignores case, and the world tells a floor or a loose thing by itself.
_SPELLING = {word.lower(): word for word in TRAITS - {"floor", "loose"}}
_IMPLIED = {"wall": "furniture", "furniture": "fixed"}


def read_kinds(document: Document) -> dict[str, ObjectSpec]:
    kinds: dict[str, ObjectSpec] = {}
    for section in document.sections:
        if section.key == ":kind":
            parts = _parts(section)
            if parts.name in kinds:
                raise section.node.error(f"the kind {parts.name} is declared twice")
            kinds[parts.name] = _spec(parts)
    return kinds


def _parts(section: Section) -> Document:
    if not section.items:
        raise section.node.error("expected (:kind NAME (:size WIDTH DEPTH HEIGHT) ...)")
    name = section.items[0].as_symbol("the kind's name")
    if not re.fullmatch(r"[a-z][a-z0-9_.-]*", name):
        raise section.node.error(f"{name!r} may hold only a-z, digits, '_', '.' and '-'")
    if name in CATALOGUE or name in (FLOOR_KIND, "agent.n.01"):
        raise section.node.error(f"{name} is a kind already; give yours another name")
    parts = []
    for node in section.items[1:]:
        key, items = node.as_form("a part such as (:size ...)")
        if key not in _PARTS:
            raise node.error(unknown("part of :kind", key, _PARTS))
        parts.append(Section(key, items, node))
    return Document(name, tuple(parts), section.node)


def _spec(parts: Document) -> ObjectSpec:
    width, depth, height = _measures(parts.require(":size"), "width, depth and height")
    size, words = (width, depth, height), _traits(parts)
    top = interior = None
    if given := parts.find(":top"):
        top = _region(given, size, size)
    if given := parts.find(":interior"):
        wall = min(_WALL, min(size) / 4)
        interior = _region(given, size, (width - 2 * wall, depth - 2 * wall, wall))
        if top or words & {"openable", "flat"}:
            interior = replace(interior, headroom=round(height - interior.centre[2] - wall, 4))
    made = entry(parts.name, parts.name, size, " ".join(words), top, interior)
    mesh = _mesh(parts, size, "openable" in words)
    attributes = tuple(sorted({*made.attributes, DECLARED}))
    return replace(made.spec, attributes=attributes, mesh=mesh, stand_in=mesh is None)


def _traits(parts: Document) -> set[str]:
    words = set()
    for section in filter(None, map(parts.find, (":attributes", ":abilities"))):
        for node in section.items:
            if (word := node.as_symbol("a word such as flammable")) not in _SPELLING:
                raise node.error(unknown("attribute or ability", word, _SPELLING))
            words.add(_SPELLING[word])
    for word, implied in _IMPLIED.items():
        words |= {implied} if word in words else set()
    return words


def _measures(section: Section, meaning: str) -> list[float]:
    if len(section.items) != 3:
        raise section.node.error(f"{section.key} takes three numbers: {meaning} in metres")
    values = [read_metres(node) for node in section.items]
    for node, value in zip(section.items, values, strict=True):
        if not _SMALLEST <= value <= _LARGEST:
            raise node.error(f"{value:g} is not from {_SMALLEST} to {_LARGEST:g}; give metres")
    return values


def _region(section: Section, size: Vec3, usual: Vec3) -> Region:
    width, depth, height = usual
    if section.items:
        width, depth, height = _measures(section, "width, depth and height above the base")
    limits = size if section.key == ":top" else tuple(side - _SMALLEST for side in size)
    if any(own > most + 1e-9 for own, most in zip((width, depth, height), limits, strict=True)):
        raise section.node.error(f"{section.key} does not fit within :size")
    return level(round(height, 4), round(width, 4), round(depth, 4))


def _mesh(parts: Document, size: Vec3, opens: bool) -> str | None:
    section, axis = parts.find(":mesh"), parts.find(":up")
    if section is None:
        if axis:
            raise axis.node.error(":up turns a mesh, but :mesh is missing")
        return None
    node = section.only("file")
    if opens:
        raise node.error("a mesh has no door that could be seen to open; leave :mesh out")
    path = Path(node.source).parent / node.as_text("a file's name")
    if (suffix := path.suffix.lower()) not in _UP:
        raise node.error(f"{path.name} is neither an .obj nor an .stl file")
    up = axis.only("axis").as_symbol("y or z") if axis else _UP[suffix]
    if axis and up not in ("y", "z"):
        raise axis.node.error(f":up takes y or z, not {up!r}")
    try:
        triangles = _triangles(path)
    except Exception as error:
        raise node.error(f"cannot read the mesh {path}: {one_line(error)}") from None
    if not 0 < len(triangles) <= MAX_TRIANGLES:
        raise node.error(f"{path} has {len(triangles)} triangles, and needs 1 to {MAX_TRIANGLES}")
    if up == "y":
        triangles = triangles[..., [0, 2, 1]] * (1, -1, 1)
    low, extent = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1))
    shares = extent / size
    if not 0 < shares.max() <= _MOST_STRETCH * shares.min():
        raise node.error(
            "{} is {:.3g} wide, {:.3g} deep and {:.3g} high, ".format(path.name, *extent)
            + f"which is far from the proportions of :size; change :size, or (:up {up})"
        )
    return pack((triangles - low) / extent)


def _triangles(path: Path) -> np.ndarray:
    import trimesh

    data, form = path.read_bytes(), path.suffix[1:].lower()
    # Given text, the library guesses no encoding; an OBJ file's numbers are the same in any.
    file = (
        io.StringIO(data.decode("utf-8-sig", "replace"), None)
        if form == "obj"
        else io.BytesIO(data)
    )
    mesh = trimesh.load_mesh(file, file_type=form, skip_materials=True, process=False)
    return np.asarray(mesh.triangles, dtype=float)
