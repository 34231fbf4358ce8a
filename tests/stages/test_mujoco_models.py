"""The models agree with the sizes and regions that the world reasons about."""

from dataclasses import replace

import numpy as np
import pytest

from safekit.catalogue import CATALOGUE
from safekit.core.objects import ObjectSpec, Region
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


@pytest.mark.parametrize("stretch", [(1, 1, 1), (1.15, 1.1, 0.9)], ids=["as-listed", "resized"])
@pytest.mark.parametrize("listed", SPECS + UNKNOWN, ids=lambda spec: spec.kind)
def test_a_model_fills_its_box_and_meets_its_regions(listed, stretch):
    spec = resized(listed, *stretch)
    parts = model(Look(spec))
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
    def summary(parts):
        return [(material, mesh.points.tobytes()) for mesh, material in parts]

    able = [spec for spec in SPECS if spec.can(ability)]
    same = [s.kind for s in able if summary(model(Look(s))) == summary(model(Look(s, (flag,))))]
    assert able
    assert same == []
