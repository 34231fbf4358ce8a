"""How well a choice of parts suits a task."""

import math
from collections.abc import Iterator
from itertools import combinations

from safekit.core.geometry import gap
from safekit.core.task import Task
from safekit.stages.thor.needs import Needs, is_floor
from safekit.stages.thor.parts import Part

_TOUCHING = 0.1
_EYE_LEVEL = 1.55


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
