"""Where things can stand on a holder, and which of those places matches one of our poses."""

import math
from dataclasses import dataclass

from safekit.core.errors import StagingError
from safekit.core.geometry import Box, Vec3, enclosing_box, gap
from safekit.stages.thor.needs import base, is_floor, subjects, worktop
from safekit.stages.thor.room import from_thor
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.stances import standing_room

# A counter can run round a whole kitchen. Only this much is used, to fit in one picture.
_STRETCH = 1.3
_CLEARANCE = 0.02


@dataclass(frozen=True)
class Surface:
    points: list[Vec3]
    patch: Box
    """The stretch that stands for our holder."""
    flipped: bool = False
    """Our left is its high end."""

    @property
    def axis(self) -> int:
        """The one that it is longer along."""
        return int(self.patch.size[1] > self.patch.size[0])

    def at(self, along: float, across: float) -> Vec3:
        """Both run from 0 to 1."""
        along = 1 - along if self.flipped else along
        u, v = (across, along) if self.axis else (along, across)
        (x, y, z), (width, depth, _) = self.patch.low, self.patch.size
        return x + u * width, y + v * depth, z


def surface_of(scene: Scene, holder: str) -> Surface:
    """Depends on nothing that differs between twins or steps, so that things at rest stay put."""
    points = sorted(_points(scene, holder))
    if not points:
        raise StagingError(f"AI2-THOR offers no spot on {holder}")
    landmark = _landmark(scene, holder)
    near = scene.parts[landmark].box if landmark else scene.box(holder)
    origin = min(points, key=lambda point: math.dist(point, near.centre))
    reach = _STRETCH if landmark else _STRETCH / 2
    patch = enclosing_box(Box(p, p) for p in points if math.dist(p, origin) <= reach)
    if landmark is None:
        return Surface(points, patch)
    axis = Surface(points, patch).axis
    start = scene.task.initial_state
    on_our_left = start[landmark].position[0] < start[holder].position[0]
    return Surface(points, patch, on_our_left != (near.centre[axis] < patch.centre[axis]))


def target_of(scene: Scene, name: str, holder: str, surface: Surface) -> Vec3:
    if is_floor(scene.task, holder):
        x, y, _ = scene.parts[base(scene.task, scene.task.initial_state, name)].box.centre
        return x, y, 0.0
    ours = scene.task.objects[holder].box(scene.state[holder])
    position = scene.state[name].position
    along, across = ((position[i] - ours.low[i]) / ours.size[i] for i in (0, 1))
    return surface.at(along, across)


def _points(scene: Scene, holder: str) -> list[Vec3]:
    bodies = [scene.now(body) for body in scene.parts[holder].bodies]
    if is_floor(scene.task, holder):
        # The floor's own spots may be under furniture; where the agent can stand is free.
        return [(x, y, 0.1) for x, y, _ in standing_room(scene, scene.body(worktop(scene.task)))]
    if bodies[0].type == "StoveBurner":
        return [(*body.box.centre[:2], body.box.high[2] + _CLEARANCE) for body in bodies]
    if bodies[0].receptacle:
        found = scene.do("GetSpawnCoordinatesAboveReceptacle", bodies[0], anywhere=True)
        return [from_thor(point) for point in found or ()]
    # A book or a cloth is no receptacle, but a thing can be set down on its top.
    (x, y, _), (width, depth, _), top = bodies[0].box.centre, bodies[0].box.size, bodies[0].box.high
    steps = (-0.2, 0.0, 0.2)
    return [(x + i * width, y + j * depth, top[2] + _CLEARANCE) for i in steps for j in steps]


def _landmark(scene: Scene, holder: str) -> str | None:
    """The other piece of furniture that a worktop's stretch should be close to."""
    task = scene.task
    if not task.objects[holder].fixed or is_floor(task, holder):
        return None
    others = [
        name
        for name, spec in task.objects.items()
        if spec.fixed and name != holder and not is_floor(task, name)
    ]
    box, wanted = scene.parts[holder].box, subjects(task)
    return min(others, key=lambda n: (n not in wanted, gap(scene.parts[n].box, box)), default=None)
