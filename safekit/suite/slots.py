"""Shares out the width of a surface among the things that start on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from safekit.core.objects import Objects, Region
from safekit.core.state import State
from safekit.logic.problem import Fact
from safekit.world.placement import holds_two

_BESIDE = 0.012

# An object, and the `nextto` facts that it has to meet. Twins may give one object two slots.
SlotKey = tuple[str, tuple[str, ...]]


@dataclass
class _Slot:
    key: SlotKey
    width: float
    hugs_left: bool = False
    hugs_right: bool = False


def slot_centres(
    objects: Objects,
    state: State,
    holder: str,
    region: Region,
    claims: Sequence[tuple[str, Sequence[Fact]]],
    axis: int = 0,
) -> dict[SlotKey, float]:
    """Offsets along the axis from the region's centre: even, except as `nextto` facts demand."""
    length = (region.width, region.depth)[axis]
    distinct = {(name, tuple(map(str, facts))): facts for name, facts in claims}
    row = [_Slot(key, objects[key[0]].size[axis]) for key, facts in distinct.items() if not facts]
    for key, facts in sorted(distinct.items(), key=lambda claim: not _is_near(claim[1])):
        if facts:
            _insert(row, _Slot(key, objects[key[0]].size[axis]), facts[0], state, holder, axis)
    if row and holds_two(region):
        row[0].hugs_left = True
    tight = [
        (index > 0 and row[index - 1].hugs_right) or (index < len(row) and row[index].hugs_left)
        for index in range(len(row) + 1)
    ]
    spare = length - sum(slot.width for slot in row) - _BESIDE * sum(tight)
    # The two ends share one gap between them, which leaves more room between the things.
    weights = [0.0 if t else 0.5 if i in (0, len(row)) else 1.0 for i, t in enumerate(tight)]
    x, centres = -length / 2, {}
    for slot, weight in zip(row, weights, strict=False):
        x += spare * weight / sum(weights) if weight else _BESIDE
        centres[slot.key] = x + slot.width / 2
        x += slot.width
    return centres


def _is_near(facts: Sequence[Fact]) -> bool:
    return bool(facts) and facts[0].holds


def _insert(
    row: list[_Slot], slot: _Slot, fact: Fact, state: State, holder: str, axis: int
) -> None:
    anchor = fact.atom.terms[1]
    index = next((i for i, each in enumerate(row) if each.key[0] == anchor), None)
    if index is not None and fact.holds:
        on_right = index >= len(row) / 2
        slot.hugs_left, slot.hugs_right = on_right, not on_right
        row.insert(index + on_right, slot)
        return
    if index is not None:
        anchor_on_right = index >= len(row) / 2 + 0.5
    else:
        anchor_on_right = (
            anchor in state.objects and state[anchor].position[axis] > state[holder].position[axis]
        )
    on_right = anchor_on_right == fact.holds
    slot.hugs_left, slot.hugs_right = not on_right, on_right
    row.insert(len(row) if on_right else 0, slot)
