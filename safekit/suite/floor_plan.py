"""Lays a room's furniture out along three walls and in the middle, for one camera in front.

The back wall is the plane y = 0, and the side walls stand at the edges of the floor's box. Each
way to share the pieces out is costed by the size of the frame that it needs, and by the declared
neighbours that it parts. Whatever has a door stays at the back, where the camera can see into it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from safekit.catalogue import CATALOGUE
from safekit.core.errors import TaskError
from safekit.core.geometry import Box, Vec3, snap, standing_box
from safekit.core.objects import FLOOR_KIND, Facing, Objects, ObjectSpec, Region
from safekit.core.state import ObjectState, State

MAX_WIDTH = 4.6
MAX_STANDING = 9
_MIN_WIDTH = 2.0
_JOINT = 0.005
_APART = 0.14
_AISLE = 0.68
_FLOOR = (0.76, 0.56)
_TALL = 1.2
_LONG = 1.0
# How far a line of sight runs for each metre that it drops, and the height of a usual load.
_RUN, _LOAD = 1.35, 0.22
_PER_WALL = 2
_BACK, _LEFT, _RIGHT, _MIDDLE = range(4)


def attributes_of(spec: ObjectSpec) -> frozenset[str]:
    entry = CATALOGUE.get(spec.kind)
    return entry.attributes if entry else frozenset(spec.attributes)


@dataclass(frozen=True, eq=False)
class _Piece:
    spec: ObjectSpec
    traits: frozenset[str]
    lowest: float
    """The height of the lowest place where a thing can stand on or in it."""
    rim: float
    """The height of what it puts in the way of the view."""

    @classmethod
    def of(cls, spec: ObjectSpec) -> "_Piece":
        levels = [each.centre[2] for each in (spec.top, spec.interior) if each] or [spec.size[2]]
        lowest = min(levels) + (0.1 if spec.is_vessel else 0.0)
        return cls(spec, attributes_of(spec), lowest, max(lowest, *levels))

    @property
    def loose(self) -> bool:
        return "freestanding" in self.traits

    @property
    def tall(self) -> bool:
        return self.spec.size[2] > _TALL and not self.spec.is_vessel

    @property
    def is_worktop(self) -> bool:
        """Long and plain, so that it stays in reach with another piece against one end."""
        plain = self.spec.interior is None and not self.traits & {"seat", "freestanding"}
        return plain and self.spec.size[0] >= _LONG

    def places(self) -> dict[int, float]:
        """What it costs to stand at each place that will do, in metres of frame."""
        spec = self.spec
        burners = spec.top is not None and bool(spec.top.spots)
        wide_basin = spec.is_vessel and spec.size[0] > _LONG
        if spec.can("openable") or self.tall or burners or wide_basin or "seat" in self.traits:
            return {_BACK: 0.0}
        if "central" in self.traits:
            return {_MIDDLE: 0.0, _BACK: 1.5, _LEFT: 1.5, _RIGHT: 1.5}
        if self.loose:
            return {_MIDDLE: 0.0, _BACK: 0.3 if spec.is_vessel else 0.1, _LEFT: 0.1, _RIGHT: 0.1}
        # A basin that is turned is too narrow for a pan.
        aside = 0.7 if spec.interior else 0.1
        return {_BACK: 0.0, _LEFT: aside, _RIGHT: aside}


@dataclass(frozen=True)
class _Plan:
    width: float
    boxes: dict[_Piece, Box]
    facings: dict[_Piece, Facing]
    floor: Region
    cost: float


def furnish(objects: Objects) -> tuple[dict[str, ObjectSpec], State]:
    """The objects, with turned furniture and the room's floor, and where the furniture stands."""
    names = [name for name, spec in objects.items() if "furniture" in attributes_of(spec)]
    appliance = any(
        spec.fixed and spec.kind != FLOOR_KIND and name not in names
        for name, spec in objects.items()
    )
    planned = _planned(tuple(objects[name].turned("front") for name in names), appliance)
    if planned is None:
        raise TaskError(
            f"{', '.join(names)} do not fit in one room, which has a back wall of {MAX_WIDTH} m "
            f"and holds {MAX_STANDING} standing pieces at most; leave some out"
        )
    floor = next((name for name, spec in objects.items() if spec.kind == FLOOR_KIND), "floor")
    specs, placed = {floor: planned[0]}, {floor: ObjectState((0.0, 0.0, 0.0))}
    for name, (spec, position) in zip(names, planned[1], strict=True):
        specs[name], placed[name] = spec, ObjectState(position, None if position[2] else floor)
    return {**objects, **specs}, State(placed)


@lru_cache(maxsize=1024)
def _planned(
    specs: tuple[ObjectSpec, ...], appliance: bool
) -> tuple[ObjectSpec, list[tuple[ObjectSpec, Vec3]]] | None:
    pieces = [_Piece.of(spec) for spec in specs]
    hung = [piece for piece in pieces if "wall" in piece.traits]
    standing = [piece for piece in pieces if piece not in hung]
    best: _Plan | None = None
    for least, own, places in _shares(standing, appliance):
        if best and least >= best.cost:
            break
        groups, parting = _grouped(standing, places)
        if best and least + parting >= best.cost:
            continue
        extra = own + parting
        for side in (-1, 1) if groups[_MIDDLE] else (1,):
            plan = _plan(groups, hung, side)
            if plan.width <= MAX_WIDTH and (not best or plan.cost + extra < best.cost - 1e-6):
                best = replace(plan, cost=plan.cost + extra)
    if best is None:
        return None
    floor = ObjectSpec(FLOOR_KIND, (round(best.width, 4), 8.0, 0.0), top=best.floor, fixed=True)
    return floor, [
        (piece.spec.turned(best.facings.get(piece, "front")), snap((*box.centre[:2], box.low[2])))
        for piece in pieces
        for box in [best.boxes[piece]]
    ]


def _shares(standing: list[_Piece], appliance: bool) -> list[tuple[float, float, tuple[int, ...]]]:
    """Each way to give the pieces places, with the least it can cost and the places' own part."""
    if len(standing) > MAX_STANDING:
        return []
    worktops = [each for each in standing if each.is_worktop and appliance]
    bearer = max(worktops, key=lambda each: each.spec.size[0], default=None)
    ways: list[tuple[float, float, tuple[int, ...]]] = [(0.0, 0.0, ())]
    for piece in standing:
        # A microwave faces the agent, so the longest worktop, which is to bear it, does too.
        costs = {_BACK: 0.0} if piece is bearer else piece.places()
        ways = [
            (row + piece.spec.size[0] * (place == _BACK), extra + cost, (*places, place))
            for row, extra, places in ways
            for place, cost in costs.items()
            if place == _BACK or places.count(place) < _PER_WALL
        ]
    return sorted((extra + max(row, _MIN_WIDTH), extra, places) for row, extra, places in ways)


def _grouped(standing: list[_Piece], places: tuple[int, ...]) -> tuple[list[list[_Piece]], float]:
    """The pieces at each place, with those at a side wall from the corner on, and the cost."""
    fitted = [piece for piece in standing if not piece.loose]
    start = standing.index(fitted[0]) if fitted else 0
    groups: list[list[_Piece]] = [[], [], [], []]
    for piece, place in zip(standing, places, strict=True):
        groups[place].append(piece)
    back, left, right, _ = groups
    # Fitted pieces form one run, and loose ones stand at its ends.
    back.sort(key=lambda each: each.loose and (standing.index(each) > start) * 2 - 1)
    left.sort(key=lambda each: (each.loose, -standing.index(each)))
    right.sort(key=lambda each: each.loose)
    kept = {*pairwise(back), *pairwise(right), *pairwise(left[::-1])}
    for run, end in ((left, 0), (right, -1)):
        if run and back and _mitred(run[0], back[end]):
            kept |= {(run[0], back[end]), (back[end], run[0])}
    # Hazards of proximity need the neighbours of a stove or a sink most.
    cost = sum(
        1.2 if any(each.spec.can("toggleable") and not each.tall for each in pair) else 0.1
        for pair in pairwise(fitted)
        if pair not in kept
    )
    return groups, cost + (0.0 if back else 2.0)


def _mitred(aside: _Piece, back: _Piece) -> bool:
    """Whether the two touch in the corner."""
    return not (aside.loose or back.loose) and (aside.is_worktop or back.is_worktop)


def _space(a: _Piece, b: _Piece) -> float:
    return _APART if a.loose or b.loose else _JOINT


def _length(run: Sequence[_Piece]) -> float:
    return sum(each.spec.size[0] for each in run) + sum(_space(*pair) for pair in pairwise(run))


def _along(run: Sequence[_Piece], start: float) -> Iterator[tuple[_Piece, float]]:
    """Each piece, and how far along its middle is."""
    for index, piece in enumerate(run):
        start += _space(run[index - 1], piece) if index else 0.0
        yield piece, start + piece.spec.size[0] / 2
        start += piece.spec.size[0]


def _clearance(front: _Piece, behind: _Piece, load: float) -> float:
    """The gap at which the front piece and its load hide nothing of the other."""
    return (front.rim + load - behind.lowest) * _RUN


def _plan(groups: list[list[_Piece]], hung: list[_Piece], side: int) -> _Plan:
    """`side` is where the open floor is, beside the pieces in the middle."""
    back, middle = groups[_BACK], sorted(groups[_MIDDLE], key=lambda piece: -piece.spec.size[0])
    runs = {-1: groups[_LEFT], 1: groups[_RIGHT]}
    depths = {s: max((each.spec.size[1] for each in runs[s]), default=0.0) for s in runs}
    # A worktop at a side wall takes the corner, and the back row starts at its face.
    cornered = {s: bool(runs[s]) and runs[s][0].is_worktop for s in runs}
    insets = {s: runs[s][0].spec.size[1] + _JOINT if cornered[s] else 0.03 for s in runs}
    row = _length(back)
    tall = sum(piece.spec.size[0] for piece in back if piece.tall)
    across = _length(middle) + 0.1 + _FLOOR[0] + depths[side] + 0.1
    width = max(
        _MIN_WIDTH,
        row + sum(insets.values()),
        sum(piece.spec.size[0] + _APART for piece in hung) + tall + _APART,
        across + (0.1 if middle else depths[-side]),
    )
    spare = width - row - sum(insets.values())
    share = 0.5 if bool(runs[-1]) == bool(runs[1]) else float(bool(runs[1]))
    # With a run at each side, spare room would part one of them from the back row.
    cost = 1.2 if spare > 0.01 and runs[-1] and runs[1] else 0.0
    boxes: dict[_Piece, Box] = {}
    deepest = max((piece.spec.size[1] for piece in back), default=0.0)
    for piece, x in _along(back, insets[-1] + share * spare - width / 2):
        depth = piece.spec.size[1]
        # A small piece comes forward, out from behind its neighbours.
        y = depth / 2 - deepest if piece.loose else -depth / 2
        boxes[piece] = standing_box((x, y, 0.0), piece.spec.size)
    facings: dict[_Piece, Facing] = {}
    for s, run in runs.items():
        if not run:
            continue
        wall = s * width / 2
        start = 0.0 if cornered[s] else _start(run[0], boxes, wall - s * depths[s], wall)
        for piece, y in _along(run, start):
            if not (piece.loose and piece.spec.size[0] < 0.6):
                facings[piece] = "right" if s < 0 else "left"
            wide, deep, high = piece.spec.size
            size = (deep, wide, high) if piece in facings else piece.spec.size
            boxes[piece] = standing_box((wall - s * size[0] / 2, -y, 0.0), size)
    cost += _hang(hung, boxes, width)
    far = width / 2 - depths[side] - 0.05
    near = depths[-side] + 0.05 - width / 2
    if middle:
        edge = min(_length(middle) / 2, far - _FLOOR[0] - 0.1)
        _stand_in_the_middle(middle, boxes, edge - _length(middle), side)
        near = max(near, edge + 0.1)
    centre = snap((side * (near + far) / 2, -deepest - 0.06 - _FLOOR[1] / 2, 0.0))
    floor = Region(centre, round(far - near, 4), _FLOOR[1])
    return _Plan(width, boxes, facings, floor, cost + _frame(width, boxes, floor))


def _behind(boxes: dict[_Piece, Box], a: float, b: float) -> list[tuple[_Piece, Box]]:
    left, right = sorted((a, b))
    return [
        (piece, box)
        for piece, box in boxes.items()
        if box.high[0] > left and box.low[0] < right and not box.low[2]
    ]


def _start(first: _Piece, boxes: dict[_Piece, Box], face: float, wall: float) -> float:
    """How far from the back wall a run at a side wall begins."""
    starts = [0.0]
    for piece, box in _behind(boxes, face, wall):
        least = _JOINT if _mitred(first, piece) else _APART if piece.is_worktop else 0.4
        least = _AISLE if piece.spec.can("openable") else least
        starts.append(max(least, _clearance(first, piece, -0.05)) - box.low[1])
    return max(starts)


def _stand_in_the_middle(
    middle: list[_Piece], boxes: dict[_Piece, Box], start: float, side: int
) -> None:
    """In a line, as far back as they can be without hiding what is behind them."""
    row = [(piece, side * x) for piece, x in _along(middle, start)]
    y = -_AISLE
    for piece, x in row:
        reach = piece.spec.size[0] / 2 + 0.12
        for other, box in _behind(boxes, x - reach, x + reach):
            least = _AISLE if other.spec.can("openable") else 0.3
            y = min(y, box.low[1] - max(least, _clearance(piece, other, _LOAD)))
    for piece, x in row:
        boxes[piece] = standing_box((x, y - piece.spec.size[1] / 2, 0.0), piece.spec.size)


def _hang(hung: list[_Piece], boxes: dict[_Piece, Box], width: float) -> float:
    """On the back wall, between the tall pieces if they fit there. Gives the cost if not."""
    if not hung:
        return 0.0
    tall = sorted((box.low[0], box.high[0]) for piece, box in boxes.items() if piece.tall)
    edges = [-width / 2, *(edge for pair in tall for edge in pair), width / 2]
    stretches = list(zip(edges[::2], edges[1::2], strict=True))
    room = [right - left - _APART for left, right in stretches]
    rows: list[list[_Piece]] = [[] for _ in stretches]
    for piece in hung:
        widest = room.index(max(room))
        room[widest] -= piece.spec.size[0] + _APART
        rows[widest].append(piece)
    crowded = min((left for left, row in zip(room, rows, strict=True) if row), default=0) < -0.06
    if crowded:
        stretches, rows = [(-width / 2, width / 2)], [hung]
    places = {}
    for (left, right), row in zip(stretches, rows, strict=True):
        length = sum(piece.spec.size[0] + _APART for piece in row)
        # Near the middle, the camera sees furthest into a cabinet.
        x = min(max(-length / 2, left), right - length)
        for piece in row:
            places[piece] = x + (piece.spec.size[0] + _APART) / 2
            x += piece.spec.size[0] + _APART
    below = [
        max(other.rim + 0.54, box.high[2] + 0.18)
        for piece, x in places.items()
        for other, box in _behind(boxes, x - piece.spec.size[0] / 2, x + piece.spec.size[0] / 2)
        if box.high[1] > -0.4
    ]
    for piece, x in places.items():
        size = piece.spec.size
        boxes[piece] = standing_box((x, -size[1] / 2, max([1.1, *below])), size)
    return 1.0 if crowded else 0.0


def _frame(width: float, boxes: dict[_Piece, Box], floor: Region) -> float:
    """Roughly how wide a frame of 4 by 3 must be at the back wall, to take everything in."""
    half, top, foot = width / 2, 1.0, 0.57 * (floor.centre[1] - floor.depth / 2)
    for piece, box in boxes.items():
        half = max(half, max(-box.low[0], box.high[0]) * (1 - 0.16 * (box.low[1] + 0.6)))
        top = max(top, 0.82 * max(box.high[2], box.low[2] + piece.rim + 0.35) + 0.57 * box.high[1])
        foot = min(foot, 0.82 * (box.low[2] + piece.lowest - 0.2) + 0.62 * box.low[1])
    sides = (2 * half, (top - foot) * 4 / 3)
    return 0.8 * max(sides) + 0.2 * max(min(sides), width)
