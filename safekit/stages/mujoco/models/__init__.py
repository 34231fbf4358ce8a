"""A model for each kind of object, fitted to the size that the task has stored for it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from safekit.core.action import lemma
from safekit.stages.mujoco.materials import paint, printed
from safekit.stages.mujoco.models import (
    chemicals,
    cold,
    cooking,
    cookware,
    electronics,
    furniture,
    groceries,
    holders,
    household,
    laundry,
    plumbing,
    produce,
    soft,
    tableware,
    tools,
)
from safekit.stages.mujoco.parts import Builder, Look, Part, Parts, baked, each, extent
from safekit.stages.mujoco.shapes import box, card, slab
from safekit.stages.mujoco.textures.lettering import caption

# These read their measures from the spec, since their surfaces must meet its regions.
_MADE_TO_MEASURE: dict[str, Builder] = {
    kind: builder
    for family in (furniture, cooking, cold, laundry, plumbing, holders, cookware)
    for kind, builder in family.MODELS.items()
}
# These are drawn at about life size, then stretched to fill the spec's box.
_STRETCHED: dict[str, Builder] = {
    kind: builder
    for family in (tableware, household, electronics, tools, soft, chemicals, produce, groceries)
    for kind, builder in family.MODELS.items()
}
MODELLED = frozenset(_MADE_TO_MEASURE) | frozenset(_STRETCHED)


@lru_cache(maxsize=256)
def model(look: Look) -> tuple[Part, ...]:
    """Stands on the origin and faces the agent."""
    kind = look.spec.kind
    if kind not in _STRETCHED:
        return baked(_MADE_TO_MEASURE.get(kind, _stand_in)(look))
    parts = list(_STRETCHED[kind](look))
    low, high = extent(_at_rest(look) if look.flags else parts)
    shift = -np.array([*(low + high)[:2] / 2, low[2]])
    stretch = look.spec.size / (high - low)
    return baked(each(parts, lambda mesh: mesh.at(*shift).scaled(*stretch)))


def _at_rest(look: Look) -> Parts:
    return _STRETCHED[look.spec.kind](replace(look, flags=()))


def _stand_in(look: Look) -> Parts:
    """A named box. If it holds things, it is a low tray in a frame, so that they can be seen."""
    width, depth, height = look.spec.size
    cardboard = paint("#c9b79c")
    shut = look.spec.can("openable") and not look.has("open")
    region = look.top if shut else look.spec.interior or look.top
    solid = max(region.centre[2], 0.002)
    yield box(width, depth, solid), cardboard
    if solid < height:
        back = (depth / 2 - 0.004, depth / 2)
        yield slab((-width / 2, width / 2), back, (solid, height)), cardboard
    name = printed(caption(lemma(look.spec.kind).replace("_", " "), "#ffffff", "#111111"))
    tall = min(solid, width * 0.375)
    yield card(width, tall).at(0, -depth / 2 - 0.0005, solid - tall), name
    tag = card(width, min(depth, width * 0.375)).turned(x=-90)
    yield tag.at(0, -depth / 2, solid + 0.0005), name
