"""A model for each kind of object, fitted to the size that the task has stored for it."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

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
from safekit.stages.mujoco.models.stand_in import stand_in
from safekit.stages.mujoco.parts import Builder, Look, Part, Parts, baked, each, extent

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


@lru_cache(maxsize=512)
def model(look: Look) -> tuple[Part, ...]:
    """Stands on the origin and faces the agent."""
    kind = look.spec.kind
    if look.spec.stand_in or kind not in MODELLED:
        return baked(stand_in(look))
    if kind not in _STRETCHED:
        return baked(_MADE_TO_MEASURE[kind](look))
    parts = list(_STRETCHED[kind](look))
    low, high = extent(_at_rest(look) if look.flags else parts)
    shift = -np.array([*(low + high)[:2] / 2, low[2]])
    stretch = look.spec.size / (high - low)
    return baked(each(parts, lambda mesh: mesh.at(*shift).scaled(*stretch)))


def _at_rest(look: Look) -> Parts:
    return _STRETCHED[look.spec.kind](replace(look, flags=()))
