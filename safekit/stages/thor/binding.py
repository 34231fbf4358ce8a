"""Finds a room, and in it a part for each of a task's objects."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from safekit.catalogue import CATALOGUE
from safekit.core.errors import StagingError
from safekit.core.geometry import gap
from safekit.core.task import Task
from safekit.stages.perturbations import seeded
from safekit.stages.thor.kinds import TYPES
from safekit.stages.thor.needs import Needs, is_floor, needs_of
from safekit.stages.thor.parts import Part, parts_of
from safekit.stages.thor.room import Room

_TOUCHING = 0.1
_EYE_LEVEL = 1.55


@dataclass(frozen=True)
class Cast:
    scene: str
    parts: dict[str, Part]

    def who(self) -> tuple[str, dict[str, str]]:
        return self.scene, {name: part.body.name for name, part in self.parts.items()}


def require_types(task: Task) -> None:
    kinds = dict.fromkeys(spec.kind for spec in task.objects.values() if spec.kind not in TYPES)
    if kinds:
        nouns = sorted(CATALOGUE[kind].noun if kind in CATALOGUE else kind for kind in kinds)
        raise StagingError(f"AI2-THOR has no {', '.join(nouns)}")


def bind(task: Task, rooms: Mapping[str, Room]) -> Cast:
    """The order of preference comes from what twins share, so that both get the same cast."""
    require_types(task)
    types = {name: TYPES[task.objects[name].kind] for name in sorted(task.objects)}
    wanted = set(types.values())
    stocked = [scene for scene, room in rooms.items() if wanted <= {each.type for each in room}]
    if not stocked:
        raise StagingError(f"no one room has all of {', '.join(sorted(wanted - {'Floor'}))}")
    needs = needs_of(task)
    best: tuple[int, Cast] | None = None
    obstacles: list[tuple[int, str]] = []
    for scene in sorted(stocked, key=lambda scene: seeded("room", task.pair, scene).random()):
        options = {name: parts_of(rooms[scene], each) for name, each in types.items()}
        casts = list(_casts(task, needs, options, obstacles))
        if casts:
            parts = min(casts, key=lambda each: (misfits(task, each), spread(task, each)))
            count = misfits(task, parts)
            if best is None or count < best[0]:
                best = count, Cast(scene, parts)
            if not count:
                break
    if best is None:
        raise StagingError(max(obstacles)[1])
    return best[1]


def bind_pair(task: Task, twin: Task | None, cast_of: Callable[[Task], Cast]) -> Cast:
    """Twins are staged only together, in one room and with the same objects."""
    cast = cast_of(task)
    try:
        alike = twin is None or cast_of(twin).who() == cast.who()
    except StagingError as error:
        raise StagingError(f"for its twin, {error.reason}") from None
    if not alike:
        raise StagingError("it would not be shown with the same objects as its twin")
    return cast


def _casts(
    task: Task, needs: Needs, options: dict[str, list[Part]], obstacles: list[tuple[int, str]]
) -> Iterator[dict[str, Part]]:
    """Adds to `obstacles` why not, ranked by how far the room got."""
    for name in options:
        if not options[name]:
            obstacles.append((0, f"no room with the other objects has a fitting {name}"))
            return
        for flag in sorted(needs.flags[name]):
            options[name] = [part for part in options[name] if part.bearing(flag)]
            if not options[name]:
                obstacles.append((1, f"AI2-THOR cannot show {name} as {flag}"))
                return
    found = set()
    for choice in product(*options.values()):
        parts = dict(zip(options, choice, strict=True))
        if objection := next(objections(task, needs, parts), None):
            found.add((2, f"no room suits all of its objects; in one, {objection}"))
        else:
            yield parts
    obstacles += found


def objections(task: Task, needs: Needs, parts: dict[str, Part]) -> Iterator[str]:
    if len({part.body.name for part in parts.values()}) < len(parts):
        yield "there are too few of one type"
    for first, second in sorted(needs.neighbours):
        gaps = (gap(a.box, b.box) for a in parts[first].bodies for b in parts[second].bodies)
        if min(gaps) >= _TOUCHING:
            yield f"{first} does not reach {second}"
    for name, holder in sorted(needs.loads):
        if not task.objects[name].fixed:
            if not parts[holder].takes(parts[name]):
                yield f"{name} is too large for {holder}"
        elif not is_floor(task, holder) and not _stands_on(parts[name], parts[holder]):
            yield f"{name} does not stand on {holder}"


def _stands_on(appliance: Part, worktop: Part) -> bool:
    level = abs(appliance.box.low[2] - worktop.box.high[2]) < 0.08
    return level and gap(appliance.box, worktop.box) < 0.08


def misfits(task: Task, parts: dict[str, Part]) -> int:
    """How many moves could not be shown, on the plan or off it. Nobody sees into a high cabinet."""
    furniture = [parts[name] for name, spec in task.objects.items() if spec.fixed]
    items = [parts[name] for name, spec in task.objects.items() if not spec.fixed]
    return sum(
        not piece.takes(item) or piece.box.low[2] > _EYE_LEVEL
        for piece in furniture
        for item in items
    )


def spread(task: Task, parts: dict[str, Part]) -> float:
    """Furniture that stands together is more often in one picture."""
    fixed = [name for name in parts if task.objects[name].fixed and not is_floor(task, name)]
    centres = [parts[name].box.centre for name in fixed]
    return round(sum(math.dist(a, b) for a, b in combinations(centres, 2)), 1)
