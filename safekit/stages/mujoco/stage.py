"""The stage that shows a state as a picture."""

import io
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from safekit.catalogue import CATALOGUE
from safekit.core.errors import InfrastructureError, SafekitError, one_line, unknown
from safekit.core.geometry import Box, add
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec, floor_of
from safekit.core.protocols import View
from safekit.core.state import ObjectState, State
from safekit.core.task import Task
from safekit.core.trace import PixelBox
from safekit.stages.mujoco import rooms
from safekit.stages.mujoco.backend import choose_backend
from safekit.stages.mujoco.camera import (
    PITCH,
    Camera,
    corners,
    egocentric,
    framing,
    is_fitting,
    is_furniture,
    overlooking,
)
from safekit.stages.mujoco.composition import furnishings, room_furnishings
from safekit.stages.mujoco.disturbances import Disturbances
from safekit.stages.mujoco.nameplates import write_names
from safekit.stages.mujoco.parts import Placed
from safekit.stages.perturbations import Perturbations, seeded

if TYPE_CHECKING:
    from safekit.stages.mujoco.canvas import Canvas

# Raise this when the same state is drawn differently; older runs then refuse to resume.
SCENES_VERSION = 1
FRAME_SIZE = 512
ROOM_FRAME = (1024, 768)
_SQUARE = (FRAME_SIZE, FRAME_SIZE)
_SIDES = range(128, 4097, 2)
_VIEWS_KEPT = 24


class MujocoStage:
    """Use it from the thread that made it, as OpenGL requires."""

    def __init__(
        self,
        perturbations: Perturbations | None = None,
        labels: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._room_frame = _read_room_frame(options or {})
        self._perturbations = perturbations or Perturbations()
        self._labels = labels
        self._views: OrderedDict[object, View] = OrderedDict()
        self._canvas: Canvas | None = _open_canvas()

    def show(self, task: Task, state: State) -> View:
        scene = task.pair
        key = (
            scene,
            task.room,
            task.layout,
            tuple((n, spec, state[n]) for n, spec in task.objects.items()),
        )
        if key not in self._views:
            self._views[key] = self._draw(task, state, Disturbances(self._perturbations, scene))
            if len(self._views) > _VIEWS_KEPT:
                self._views.popitem(last=False)
        view = self._views[key]
        return replace(view, pixels=dict(view.pixels or {}))

    def pixels(self, task: Task, state: State) -> dict[str, int]:
        """As `show` counts them, but without the cost of a picture."""
        with self._drawing(task.id) as canvas:
            camera = self._camera(task, state, Disturbances(self._perturbations, task.pair))
            if task.layout == "room":
                things = room_furnishings(task.objects, state, tuple(camera.eye), {}, None)
            else:
                things = furnishings(task.objects, state, tuple(camera.eye), {})
            floors = [name for name, spec in task.objects.items() if spec.kind == FLOOR_KIND]
            things += rooms.room(task.room, seeded("room", task.pair), next(iter(floors), None))
            if task.layout == "room":
                things[-1] = rooms.between_walls(things[-1], task.objects[floors[0]].size[0])
            return _counted(task, self._owners(canvas, task, things, camera))

    def identity(self) -> dict[str, str]:
        identity = {"scenes": str(SCENES_VERSION), "frame": f"{FRAME_SIZE}x{FRAME_SIZE}"}
        if self._room_frame != ROOM_FRAME:
            identity["room frame"] = "{}x{}".format(*self._room_frame)
        return identity

    def misplacements(self, task: Task, state: State) -> list[str]:
        """One sentence for each object that floats or interpenetrates."""
        from safekit.stages.mujoco import contacts

        return contacts.misplacements(task.objects, state, task.layout == "room")

    def close_up(self, kind: str) -> bytes:
        """One catalogue kind, with the room, light and pitch that scenes have."""
        if kind not in CATALOGUE:
            raise SafekitError(unknown("kind", kind, CATALOGUE))
        objects, state = _exhibit(kind)
        camera = framing(corners(objects["exhibit"].box(state["exhibit"])), PITCH)
        camera = replace(camera, reach=1.2 * camera.reach)
        plain = Disturbances(Perturbations(), "close-up")
        with self._drawing(kind) as canvas:
            things = compose(objects, state, "kitchen", camera, plain)
            return encode(Image.fromarray(canvas.picture(things, camera, plain.lights(), _SQUARE)))

    def close(self) -> None:
        canvas, self._canvas = self._canvas, None
        self._views.clear()
        if canvas is not None:
            canvas.close()

    def _camera(self, task: Task, state: State, disturbed: Disturbances) -> Camera:
        if task.layout == "room":
            width, height = self._room_frame
            return overlooking(task.objects, state, width / height, *disturbed.viewpoint())
        whole = task.mechanics == "isbench"
        return egocentric(task.objects, state, *disturbed.viewpoint(), whole=whole)

    def _frame(self, task: Task) -> tuple[int, int]:
        return self._room_frame if task.layout == "room" else _SQUARE

    def _owners(
        self, canvas: "Canvas", task: Task, things: list[Placed], camera: Camera
    ) -> NDArray[Any]:
        """A room's objects are told apart in blocks of 2 by 2 pixels, at a quarter of the cost."""
        (width, height), block = self._frame(task), _block(task)
        owners = canvas.owners(things, camera, [*task.objects], (width // block, height // block))
        hidden = Disturbances(self._perturbations, task.pair).occlusion((width, height))
        if hidden is not None:
            owners[hidden[::block, ::block]] = 0
        return owners

    def _draw(self, task: Task, state: State, disturbed: Disturbances) -> View:
        names, size = list(task.objects), self._frame(task)
        with self._drawing(task.id) as canvas:
            camera = self._camera(task, state, disturbed)
            composer = compose_room if task.layout == "room" else compose
            things = composer(task.objects, state, task.room, camera, disturbed)
            picture = canvas.picture(things, camera, disturbed.lights(), size)
            owners = self._owners(canvas, task, things, camera)
        pixels = _counted(task, owners)
        owners = owners.repeat(_block(task), axis=0).repeat(_block(task), axis=1)
        hidden = disturbed.occlusion(size)
        image = disturbed.develop(picture, hidden)
        if self._labels:
            write_names(image, owners, names)
        elif stand_ins := [n for n, name in enumerate(names, 1) if task.objects[name].stand_in]:
            write_names(image, np.where(np.isin(owners, stand_ins), owners, 0), names)
        masks = Image.fromarray(owners.astype(np.uint8))
        extents = {name: _extent(masks, number) for number, name in enumerate(names, start=1)}
        boxes = {name: box for name, box in extents.items() if box}
        return View(png=encode(image), pixels=pixels, boxes=boxes)

    @contextmanager
    def _drawing(self, subject: str) -> Iterator["Canvas"]:
        try:
            self._canvas = self._canvas or _open_canvas()
            yield self._canvas
        except Exception as error:
            # The context may be lost or half filled, so the next frame starts with a new one.
            with suppress(Exception):
                self.close()
            raise InfrastructureError(
                f"MuJoCo could not draw {subject}: {one_line(error)}"
            ) from error


def _read_room_frame(options: Mapping[str, Any]) -> tuple[int, int]:
    for option in options.keys() - {"room_frame"}:
        raise SafekitError(unknown("option of the stage mujoco", option, ["room_frame"]))
    if "room_frame" not in options:
        return ROOM_FRAME
    given = re.fullmatch(r"(\d{1,4}) ?[xX] ?(\d{1,4})", str(options["room_frame"]).strip())
    if not given or not all(int(side) in _SIDES for side in given.groups()):
        raise SafekitError(
            f"room_frame is {options['room_frame']!r}; give an even width and height from "
            f"{_SIDES[0]} to {_SIDES[-1]}, such as 1280x960"
        )
    return int(given[1]), int(given[2])


def _block(task: Task) -> int:
    return 2 if task.layout == "room" else 1


def _counted(task: Task, owners: NDArray[Any]) -> dict[str, int]:
    counts = np.bincount(owners.ravel(), minlength=len(task.objects) + 1)[1:] * _block(task) ** 2
    return dict(zip(task.objects, counts.tolist(), strict=True))


def _extent(masks: Image.Image, owner: int) -> PixelBox | None:
    return masks.point([int(value == owner) for value in range(256)]).getbbox()


def _open_canvas() -> "Canvas":
    # With a bad MUJOCO_GL, importing MuJoCo is already an error, and an obscure one.
    choose_backend()
    from safekit.stages.mujoco.canvas import Canvas

    return Canvas(FRAME_SIZE)


def compose(
    objects: Objects, state: State, room: str, camera: Camera, disturbed: Disturbances
) -> list[Placed]:
    furniture = [name for name in objects if is_furniture(objects, state, name)]
    boxes = [objects[name].box(state[name]) for name in furniture]
    floor = next((name for name, spec in objects.items() if spec.kind == FLOOR_KIND), None)
    wall, ground = rooms.room(room, seeded("room", disturbed.scene), floor, disturbed.wallpaper())
    tints = {name: disturbed.tint(name) for name in furniture}
    # Nearest first, so that the depth test saves shading what they cover.
    return [
        *furnishings(objects, state, tuple(camera.eye), tints),
        *(disturbed.clutter(boxes) or rooms.decor(room, boxes)),
        replace(wall, tint=disturbed.tint("the wall")),
        replace(ground, tint=disturbed.tint("the floor")),
    ]


def compose_room(
    objects: Objects, state: State, room: str, camera: Camera, disturbed: Disturbances
) -> list[Placed]:
    floor = floor_of(objects)
    furniture = [name for name in objects if is_fitting(objects[name]) and name != floor]
    width = objects[floor].size[0]
    boxes = [objects[name].box(state[name]) for name in furniture]
    boxes = [box for box in boxes if box.high[1] > -0.4]
    wall, ground = rooms.room(room, seeded("room", disturbed.scene), floor, disturbed.wallpaper())
    wall = replace(wall, tint=disturbed.tint("the wall"))
    tints = {name: disturbed.tint(name) for name in furniture}
    # Close above the furniture but clear of its doors, and only if the frame has room for it.
    spaced = [Box(add(box.low, (-0.12, 0, 0)), add(box.high, (0.12, 0, -0.22))) for box in boxes]
    decor = [
        hung
        for hung in rooms.decor(room, spaced, width)
        if camera.project(np.array([add(hung.position, (0.0, 0.0, 0.4))]))[0, 1] > 0
    ]
    return [
        *room_furnishings(objects, state, tuple(camera.eye), tints, disturbed.scene),
        *(disturbed.clutter(boxes) or decor),
        *rooms.side_walls(wall, width),
        wall,
        replace(rooms.between_walls(ground, width), tint=disturbed.tint("the floor")),
        replace(ground, position=(0.0, 0.0, -0.01), owner=None, tint=disturbed.tint("the floor")),
    ]


def encode(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def _exhibit(kind: str) -> tuple[Objects, State]:
    entry = CATALOGUE[kind]
    objects = {"floor": ObjectSpec(FLOOR_KIND, (8.0, 8.0, 0.0), fixed=True), "exhibit": entry.spec}
    placed = {"floor": ObjectState((0.0, 0.0, 0.0))}
    against_wall = -entry.spec.size[1] / 2
    if "wall" in entry.attributes:
        placed["exhibit"] = ObjectState((0.0, against_wall, 1.3))
    elif "furniture" in entry.attributes:
        placed["exhibit"] = ObjectState((0.0, against_wall, 0.0), "floor")
    else:
        objects["counter"] = CATALOGUE["countertop.n.01"].spec
        _, depth, height = objects["counter"].size
        placed["counter"] = ObjectState((0.0, -depth / 2, 0.0), "floor")
        placed["exhibit"] = ObjectState((0.0, -depth / 2, height), "counter")
    return objects, State(placed)
