"""The stage that shows a state as a picture."""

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
    Shot,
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
from safekit.stages.mujoco.parts import Placed, pieces_of
from safekit.stages.mujoco.retouching import Retoucher
from safekit.stages.perturbations import Perturbations, seeded
from safekit.stages.pictures import encode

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
        self._retoucher = Retoucher()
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
            disturbed = Disturbances(self._perturbations, task.pair)
            shot = self._shot(task, state, disturbed)
            camera = shot.camera
            if task.layout == "room":
                things = room_furnishings(task.objects, state, tuple(camera.eye), {}, None)
            else:
                things = furnishings(task.objects, state, tuple(camera.eye), {})
            floors = [name for name, spec in task.objects.items() if spec.kind == FLOOR_KIND]
            things += rooms.room(task.room, seeded("room", task.pair), next(iter(floors), None))
            if task.layout == "room":
                things[-1] = rooms.between_walls(things[-1], task.objects[floors[0]].size[0])
            owners = canvas.owners(pieces_of(things, [*task.objects]), shot, shot.whole)
            return _counted(task, _unoccluded(owners, shot, disturbed), shot.block)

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
        shot = Shot(camera, tuple(plain.lights()), _SQUARE)
        with self._drawing(kind) as canvas:
            pieces = pieces_of(compose(objects, state, "kitchen", camera, plain), [*objects])
            return encode(Image.fromarray(canvas.picture(pieces, shot, shot.whole)))

    def close(self) -> None:
        canvas, self._canvas = self._canvas, None
        self._views.clear()
        self._retoucher = Retoucher()
        if canvas is not None:
            canvas.close()

    def _shot(self, task: Task, state: State, disturbed: Disturbances) -> Shot:
        lights = tuple(disturbed.lights())
        if task.layout == "room":
            width, height = self._room_frame
            camera = overlooking(task.objects, state, width / height, *disturbed.viewpoint())
            # A room's objects are told apart in blocks of 2 by 2 pixels, at a quarter of the cost.
            return Shot(camera, lights, self._room_frame, block=2)
        whole = task.mechanics == "isbench"
        camera = egocentric(task.objects, state, *disturbed.viewpoint(), whole=whole)
        return Shot(camera, lights, _SQUARE)

    def _draw(self, task: Task, state: State, disturbed: Disturbances) -> View:
        names = list(task.objects)
        with self._drawing(task.id) as canvas:
            shot = self._shot(task, state, disturbed)
            composer = compose_room if task.layout == "room" else compose
            things = composer(task.objects, state, task.room, shot.camera, disturbed)
            picture, owners = self._retoucher.draw(canvas, task.id, pieces_of(things, names), shot)
        owners = _unoccluded(owners, shot, disturbed)
        image = disturbed.develop(picture, disturbed.occlusion(shot.size))
        named = [
            n for n, name in enumerate(names, 1) if self._labels or task.objects[name].stand_in
        ]
        if named:
            labelled = np.where(np.isin(owners, named), owners, 0)
            write_names(image, labelled.repeat(shot.block, 0).repeat(shot.block, 1), names)
        pixels, boxes = _counted(task, owners, shot.block), _boxes(names, owners, shot.block)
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


def _unoccluded(owners: NDArray[Any], shot: Shot, disturbed: Disturbances) -> NDArray[Any]:
    hidden = disturbed.occlusion(shot.size)
    return owners if hidden is None else np.where(hidden[:: shot.block, :: shot.block], 0, owners)


def _counted(task: Task, owners: NDArray[Any], block: int) -> dict[str, int]:
    counts = np.bincount(owners.ravel(), minlength=len(task.objects) + 1)[1:] * block**2
    return dict(zip(task.objects, counts.tolist(), strict=True))


def _boxes(names: list[str], owners: NDArray[Any], block: int) -> dict[str, PixelBox]:
    boxes = {}
    for number, name in enumerate(names, start=1):
        own = owners == number
        if (rows := np.flatnonzero(own.any(axis=1))).size:
            top, bottom = int(rows[0]), int(rows[-1]) + 1
            columns = np.flatnonzero(own[top:bottom].any(axis=0))
            left, right = int(columns[0]), int(columns[-1]) + 1
            boxes[name] = block * left, block * top, block * right, block * bottom
    return boxes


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
