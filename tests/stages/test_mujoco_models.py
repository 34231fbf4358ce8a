"""The models agree with the sizes and regions that the world reasons about."""

from dataclasses import replace

import numpy as np
import pytest

from safekit.catalogue import CATALOGUE
from safekit.core.action import lemma
from safekit.core.objects import ObjectSpec, Region
from safekit.stages.mujoco.finishes import SHAPES, finished
from safekit.stages.mujoco.materials import BLADE, BRASS, DRINK, STEEL, WATER
from safekit.stages.mujoco.mesh import joined
from safekit.stages.mujoco.models import MODELLED, model
from safekit.stages.mujoco.parts import Look, extent

SPECS = [entry.spec for entry in CATALOGUE.values()]
UNKNOWN = [
    ObjectSpec("anvil.n.01", (0.3, 0.1, 0.2)),
    ObjectSpec("crate.n.01", (0.4, 0.3, 0.2), interior=Region((0, 0, 0.02), 0.36, 0.26)),
]


def resized(spec, x, y, z):
    def region(old):
        if old is None:
            return None
        centre = tuple(np.multiply(old.centre, (x, y, z)))
        spots = tuple((across * x, along * y) for across, along in old.spots)
        return Region(
            centre, old.width * x, old.depth * y, old.headroom and old.headroom * z, spots
        )

    size = tuple(np.multiply(spec.size, (x, y, z)))
    return replace(spec, size=size, top=region(spec.top), interior=region(spec.interior))


def surface_under(parts, point):
    """The height of the first solid surface straight below the point."""
    mesh = joined(mesh for mesh, material in parts if not material.veil)
    a, b, c = mesh.points[mesh.faces.T] - point
    areas = np.array([p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0] for p, q in ((b, c), (c, a), (a, b))])
    hit = (areas >= -1e-12).all(axis=0) & (areas.sum(axis=0) > 1e-12)
    heights = (areas * [a[:, 2], b[:, 2], c[:, 2]]).sum(axis=0)[hit] / areas.sum(axis=0)[hit]
    return point[2] + heights[heights <= 0].max(initial=-np.inf)


def standing_places(region):
    # An ellipse, since a round bowl cannot reach into a rectangle's corners.
    turns = np.linspace(0.1, 2 * np.pi, 12)
    ring = 0.42 * np.stack([region.width * np.cos(turns), region.depth * np.sin(turns)], axis=1)
    return np.add(region.spots or [(0.001, 0.002), *ring, *ring / 2], region.centre[:2])


def test_every_kind_in_the_catalogue_has_its_own_model():
    assert set(CATALOGUE) == MODELLED


def in_rooms(spec, *flags):
    shapes = range(SHAPES.get(lemma(spec.kind), 1))
    return [Look(spec, flags, in_room=True, shape=shape) for shape in shapes]


def summary(parts):
    return tuple((material, mesh.points.tobytes()) for mesh, material in parts)


@pytest.mark.parametrize("stretch", [(1, 1, 1), (1.15, 1.1, 0.9)], ids=["as-listed", "resized"])
@pytest.mark.parametrize("listed", SPECS + UNKNOWN, ids=lambda spec: spec.kind)
def test_a_model_fills_its_box_and_meets_its_regions(listed, stretch):
    spec = resized(listed, *stretch)
    for look in (Look(spec), *in_rooms(spec)):
        check_fit(spec, model(look))


def check_fit(spec, parts):
    low, high = extent(parts)
    width, depth, height = spec.size
    slack = 0.002 + 0.03 * np.array(spec.size)
    assert (abs(low - (-width / 2, -depth / 2, 0)) <= slack).all()
    assert (abs(high - (width / 2, depth / 2, height)) <= slack).all()
    assert abs(low[2]) < 0.003

    for region in filter(None, (spec.top, spec.interior)):
        level = region.centre[2]
        # From just under the ceiling, so that anything that blocks the space is found too.
        start = level + (region.headroom or 0.25) - 0.006
        found = [surface_under(parts, np.array([x, y, start])) for x, y in standing_places(region)]
        assert found == pytest.approx([level] * len(found), abs=0.004)


@pytest.mark.parametrize(
    ("ability", "flag"),
    [
        ("openable", "open"),
        ("toggleable", "toggled_on"),
        ("fillable", "full"),
        ("cookable", "cooked"),
    ],
)
def test_a_model_changes_with_each_state_that_its_abilities_allow(ability, flag):
    able = [spec for spec in SPECS if spec.can(ability)]
    same = [s.kind for s in able if summary(model(Look(s))) == summary(model(Look(s, (flag,))))]
    assert able
    assert same == []


def test_the_shapes_of_a_kind_all_differ():
    found = {lemma(s.kind): len({summary(model(look)) for look in in_rooms(s)}) for s in SPECS}
    assert {noun: count for noun, count in found.items() if count > 1} == SHAPES


@pytest.mark.parametrize("spec", [s for s in SPECS if not s.fixed], ids=lambda spec: spec.kind)
def test_in_a_room_a_loose_thing_shows_metal_only_if_it_is_metal(spec):
    for look in in_rooms(spec):
        plain = model(look)
        pairs = zip(plain, finished(plain, spec.kind, "scene"), strict=True)
        gleams = any(was in (STEEL, BRASS, BLADE) and now.texture for (_, was), (_, now) in pairs)
        assert gleams == ("metal" in CATALOGUE[spec.kind].attributes)


def test_in_a_room_whatever_is_full_holds_water():
    for spec in [spec for spec in SPECS if spec.can("fillable")]:
        for empty, full in zip(in_rooms(spec), in_rooms(spec, "full"), strict=True):
            added = {made for _, made in model(full)} - {made for _, made in model(empty)}
            assert added in ({DRINK}, {WATER}), spec.kind


@pytest.mark.parametrize("spec", [s for s in SPECS if s.has_lid], ids=lambda spec: spec.kind)
def test_in_a_room_an_open_lid_stays_clear_of_the_wall_and_of_the_contents(spec):
    parts = model(Look(spec, ("open",), in_room=True))
    _, high = extent(parts)
    assert high[1] <= spec.size[1] / 2 + 0.001
    assert high[2] > spec.size[1]
    for x, y in standing_places(spec.interior):
        floor = surface_under(parts, np.array([x, y, 1.0]))
        assert floor == pytest.approx(spec.interior.centre[2], abs=0.004)
