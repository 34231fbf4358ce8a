"""Gives poses to a scene that a task file describes only by its facts.

The back wall is the plane y = 0. In a row, furniture stands along it in the order declared,
centred on x = 0; `floor_plan` furnishes a room instead.
A task and its twin are laid out together, so that they differ only where their facts do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from safekit.core.geometry import add, snap
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec, Region, floor_of
from safekit.core.state import ObjectState, State
from safekit.logic.predicates import atom_holds
from safekit.logic.problem import Fact
from safekit.suite.floor_plan import attributes_of
from safekit.suite.slots import slot_centres
from safekit.suite.spots import Spot, in_the_way, stand_at
from safekit.world.placement import arrangements

_FURNITURE_GAP = 0.005
_WALL_GAP = 0.06
_ABOVE_WORKTOP = 0.44
_TALL = 1.13
_SPOTS_TRIED = 400


@dataclass(frozen=True)
class Scene:
    """The facts of one variant of a task."""

    placements: Mapping[str, Fact]
    """The `ontop` or `inside` fact of each thing that is not furniture."""
    neighbours: Sequence[Fact]
    """Each `nextto` fact, or its negation. Its first object is the one that is moved to suit."""
    spots: Mapping[str, Spot] = field(default_factory=dict)

    def holder(self, name: str) -> str:
        return self.placements[name].atom.terms[1]

    def facts_about(self, name: str) -> list[str]:
        own = [self.placements[name], *(f for f in self.neighbours if f.atom.terms[0] == name)]
        return sorted(map(str, [*own, self.spots.get(name)]))


def is_furniture(spec: ObjectSpec) -> bool:
    return spec.kind == FLOOR_KIND or "furniture" in attributes_of(spec)


def floor_for(objects: Objects) -> ObjectSpec:
    """Things can stand on the strip of floor in front of the furniture."""
    standing = [objects[name].size for name in _furniture(objects, on_wall=False)]
    width = max(sum(size[0] for size in standing), 1.2)
    depth = max((size[1] for size in standing), default=0.0)
    strip = Region(snap((0.0, -depth - 0.27, 0.0)), round(width, 4), 0.5)
    return ObjectSpec(FLOOR_KIND, (round(width + 4, 4), 8.0, 0.0), top=strip, fixed=True)


def lay_out(objects: Objects, scenes: Sequence[Scene], room: State | None = None) -> list[State]:
    """One state for each scene, with no flags set. Without a `room`, the furniture is in a row."""
    shared = room or _furnished(objects)
    order = _holders_first(scenes[0])
    moved = {n for n in order if any(s.facts_about(n) != scenes[0].facts_about(n) for s in scenes)}
    for name in order:
        if any(other in moved for other in _depends_on(scenes[0], name)):
            moved.add(name)
    for name in order:
        if name not in moved:
            shared = _place(objects, shared, name, scenes[0], scenes, room is not None)
    states = []
    for scene in scenes:
        state = shared
        for name in _holders_first(scene):
            if name in moved:
                state = _place(objects, state, name, scene, scenes, room is not None)
        states.append(State({name: state[name] for name in objects}))
    return states


def _furniture(objects: Objects, *, on_wall: bool) -> list[str]:
    return [
        name
        for name, spec in objects.items()
        if spec.kind != FLOOR_KIND
        and is_furniture(spec)
        and ("wall" in attributes_of(spec)) == on_wall
    ]


def _furnished(objects: Objects) -> State:
    floor = floor_of(objects)
    placed = {floor: ObjectState((0.0, 0.0, 0.0))}
    standing = _furniture(objects, on_wall=False)
    placed |= _row(objects, standing, 0.0, 0.0, _FURNITURE_GAP, floor)
    # Shelves hang over the widest piece that they can, at a height that keeps the scene compact.
    low = [name for name in standing if objects[name].size[2] < _TALL]
    below = max(low, key=lambda name: objects[name].size[0], default=None)
    hung = _furniture(objects, on_wall=True)
    centre = placed[below].position[0] if below else 0.0
    reach = sum(objects[name].size[0] + _WALL_GAP for name in hung) / 2 - _WALL_GAP / 2
    height = 1.0
    for name in standing:
        width, _, tallness = objects[name].size
        if abs(placed[name].position[0] - centre) < width / 2 + reach - 0.01:
            top = objects[name].top
            height = max(height, tallness + 0.05, top.centre[2] + _ABOVE_WORKTOP if top else 0)
    return State(placed | _row(objects, hung, centre, height, _WALL_GAP, None))


def _row(
    objects: Objects, names: list[str], centre: float, z: float, gap: float, parent: str | None
) -> dict[str, ObjectState]:
    x = centre - (sum(objects[name].size[0] + gap for name in names) - gap) / 2
    row = {}
    for name in names:
        width, depth, _ = objects[name].size
        row[name] = ObjectState(snap((x + width / 2, -depth / 2, z)), parent)
        x += width + gap
    return row


def _depends_on(scene: Scene, name: str) -> list[str]:
    beside = [f.atom.terms[1] for f in scene.neighbours if f.atom.terms[0] == name]
    return [scene.holder(name), *([] if name in scene.spots else beside)]


def _holders_first(scene: Scene) -> list[str]:
    order: list[str] = []
    waiting = list(scene.placements)
    while waiting:
        ready = [n for n in waiting if not set(_depends_on(scene, n)) & set(waiting)]
        if not ready:
            raise scene.placements[waiting[0]].node.error(
                f"the places of {' and '.join(waiting[:3])} depend on each other in a circle"
            )
        ready = [name for name in ready if name in scene.spots] or ready
        order += ready
        waiting = [name for name in waiting if name not in ready]
    return order


def _place(
    objects: Objects, state: State, name: str, scene: Scene, scenes: Sequence[Scene], room: bool
) -> State:
    fact, holder = scene.placements[name], scene.holder(name)
    inside = fact.atom.predicate == "inside" or objects[holder].is_vessel
    region = objects[holder].interior if inside else objects[holder].top
    if region is None:
        raise fact.node.error(f"nothing can stand {'in' if inside else 'on'} {holder}")
    if name in scene.spots:
        return stand_at(objects, state, name, holder, inside, scene.spots[name])
    wanted = [each for each in scene.neighbours if each.atom.terms[0] == name]
    claims = [
        (each, [f for f in other.neighbours if f.atom.terms[0] == each])
        for each in objects
        for other in scenes
        if each in other.placements and other.placements[each].atom.terms == (each, holder)
        if inside == (other.placements[each].atom.predicate == "inside")
        or objects[holder].is_vessel
    ]
    # Things line up along the longer side, which at a side wall runs away from the agent.
    axis = int(objects[holder].facing != "front")
    slots = slot_centres(objects, state, holder, region, claims, axis)
    offset = slots[name, tuple(map(str, wanted))]
    # A thing is best seen at the back of an open vessel, and at the front of a cupboard.
    depth = 0.0 if not inside else region.depth / (2 if region.headroom is None else -4)
    x, y, _ = add(state[holder].position, region.centre)
    near = (x, y + offset) if axis else (x + offset, y + depth)
    unplaced = State(state.objects | {name: ObjectState((0.0, 0.0, 0.0))})
    options = arrangements(objects, unplaced, name, holder, inside=inside, near=near)
    # Another scene's spots are kept free too, since both scenes may share this placement.
    reserved = [
        objects[each].box(ObjectState(spot.position(state[holder], region)))
        for other in scenes
        for each, spot in other.spots.items()
        if each != name and other.holder(each) == holder
    ]
    unmet = fact
    for option in islice(options, None if room else _SPOTS_TRIED):
        if reserved and any(in_the_way(objects[name].box(option[name]), b) for b in reserved):
            continue
        broken = [
            f for f in wanted if atom_holds(objects, option, "nextto", f.atom.terms) != f.holds
        ]
        if not broken:
            return option
        unmet = broken[0]
    raise unmet.node.error(f"there is no room to make {unmet} hold")
