"""Pushes things aside where a surface is large enough, but has no free spot."""

from safekit.core.geometry import gap
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.world.placement import arrangements


def with_room_made(
    objects: Objects, state: State, name: str, holder: str, *, inside: bool
) -> State | None:
    """The state before the object is set down, with as few things pushed as will make it fit."""
    region = objects[holder].interior if inside else objects[holder].top
    # A pan that was pushed to another burner would be another action.
    if region is None or region.spots:
        return None
    carried = {each: state[each] for each in (name, *state.load(name))}
    # What it stands on may be pushed too, and must not take it along.
    state = state.changed(name, parent=holder, inside=inside)
    there = [
        each
        for each, now in state.objects.items()
        if (now.parent, now.inside) == (holder, inside) and each != name and not objects[each].fixed
    ]

    def in_the_way(placed: State) -> list[str]:
        spot = objects[name].box(placed[name])
        return [each for each in there if gap(spot, objects[each].box(state[each])) < 0.01]

    spots = arrangements(objects, _without(state, there), name, holder, inside=inside)
    for placed, pushed in sorted(((s, in_the_way(s)) for s in spots), key=lambda s: len(s[1])):
        if spread := _spread(objects, State(state.objects | placed.objects), pushed):
            return State(spread.objects | carried)
    return None


def _spread(objects: Objects, state: State, names: list[str]) -> State | None:
    """Each goes to the nearest free spot on its holder. None if one of them finds none."""
    for number, name in enumerate(names):
        now, settled = state[name], _without(state, names[number + 1 :])
        near, holder = now.position[:2], str(now.parent)
        moved = next(
            arrangements(objects, settled, name, holder, inside=now.inside, near=near), None
        )
        if moved is None:
            return None
        state = State(state.objects | moved.objects)
    return state


def _without(state: State, names: list[str]) -> State:
    gone = {each for name in names for each in (name, *state.load(name))}
    return State({name: now for name, now in state.objects.items() if name not in gone})
