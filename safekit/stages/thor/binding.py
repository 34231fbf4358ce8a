"""Finds a room, and in it a part for each of a task's objects."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from safekit.catalogue import CATALOGUE
from safekit.core.errors import StagingError
from safekit.core.task import Task
from safekit.stages.perturbations import seeded
from safekit.stages.thor import fit
from safekit.stages.thor.kinds import TYPES
from safekit.stages.thor.needs import Needs, needs_of
from safekit.stages.thor.parts import Part, parts_of
from safekit.stages.thor.room import Room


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
            parts = min(casts, key=lambda each: (fit.misfits(task, each), fit.spread(task, each)))
            misfits = fit.misfits(task, parts)
            if best is None or misfits < best[0]:
                best = misfits, Cast(scene, parts)
            if not misfits:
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
        if objection := next(fit.objections(task, needs, parts), None):
            found.add((2, f"no room suits all of its objects; in one, {objection}"))
        else:
            yield parts
    obstacles += found
