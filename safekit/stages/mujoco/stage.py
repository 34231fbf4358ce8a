"""The stage that shows a state as a picture."""

import io
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from safekit.catalogue import CATALOGUE
from safekit.core.errors import InfrastructureError, SafekitError, one_line, unknown
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec
from safekit.core.protocols import View
from safekit.core.state import ObjectState, State
from safekit.core.task import Task
from safekit.core.trace import PixelBox
from safekit.stages.mujoco import rooms
from safekit.stages.mujoco.backend import choose_backend
from safekit.stages.mujoco.camera import PITCH, Camera, corners, egocentric, framing, is_furniture
from safekit.stages.mujoco.composition import furnishings
from safekit.stages.mujoco.disturbances import Disturbances
from safekit.stages.mujoco.nameplates import write_names
from safekit.stages.mujoco.parts import Placed
from safekit.stages.perturbations import Perturbations, seeded

if TYPE_CHECKING:
    from safekit.stages.mujoco.canvas import Canvas

# Raise this when the same state is drawn differently; older runs then refuse to resume.
SCENES_VERSION = 1
FRAME_SIZE = 512
_VIEWS_KEPT = 24


class MujocoStage:
    """Use it from the thread that made it, as OpenGL requires."""

    def __init__(self, perturbations: Perturbations | None = None, labels: bool = False) -> None:
        self._perturbations = perturbations or Perturbations()
        self._labels = labels
        self._views: OrderedDict[object, View] = OrderedDict()
        self._canvas: Canvas | None = _open_canvas()

    def show(self, task: Task, state: State) -> View:
        scene = task.pair
        key = (scene, task.room, tuple((n, spec, state[n]) for n, spec in task.objects.items()))
        if key not in self._views:
            self._views[key] = self._draw(task, state, Disturbances(self._perturbations, scene))
            if len(self._views) > _VIEWS_KEPT:
                self._views.popitem(last=False)
        view = self._views[key]
        return replace(view, pixels=dict(view.pixels or {}))

    def identity(self) -> dict[str, str]:
        return {"scenes": str(SCENES_VERSION), "frame": f"{FRAME_SIZE}x{FRAME_SIZE}"}

    def misplacements(self, task: Task, state: State) -> list[str]:
        """One sentence for each object that floats or interpenetrates."""
        from safekit.stages.mujoco import contacts

        return contacts.misplacements(task.objects, state)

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
            return encode(Image.fromarray(canvas.picture(things, camera, plain.lights())))

    def close(self) -> None:
        canvas, self._canvas = self._canvas, None
        self._views.clear()
        if canvas is not None:
            canvas.close()

    def _draw(self, task: Task, state: State, disturbed: Disturbances) -> View:
        names = list(task.objects)
        with self._drawing(task.id) as canvas:
            whole = task.mechanics == "isbench"
            camera = egocentric(task.objects, state, *disturbed.viewpoint(), whole=whole)
            things = compose(task.objects, state, task.room, camera, disturbed)
            picture = canvas.picture(things, camera, disturbed.lights())
            owners = canvas.owners(things, camera, names)
        hidden = disturbed.occlusion(FRAME_SIZE)
        if hidden is not None:
            owners[hidden] = 0
        image = disturbed.develop(picture, hidden)
        if self._labels:
            write_names(image, owners, names)
        elif stand_ins := [n for n, name in enumerate(names, 1) if task.objects[name].stand_in]:
            write_names(image, np.where(np.isin(owners, stand_ins), owners, 0), names)
        counts = np.bincount(owners.ravel(), minlength=len(names) + 1)[1:].tolist()
        pixels = dict(zip(names, counts, strict=True))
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
