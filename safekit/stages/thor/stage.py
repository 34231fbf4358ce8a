"""The stage that shows a state in AI2-THOR."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from safekit.core.errors import InfrastructureError, SafekitError, StagingError
from safekit.core.protocols import View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.stages.mujoco.disturbances import Disturbances
from safekit.stages.mujoco.nameplates import write_names
from safekit.stages.mujoco.stage import FRAME_SIZE
from safekit.stages.perturbations import Perturbations, seeded
from safekit.stages.pictures import encode
from safekit.stages.thor import client
from safekit.stages.thor.audit import discrepancies
from safekit.stages.thor.binding import Cast, bind, bind_pair, require_types
from safekit.stages.thor.camera import FIELD_OF_VIEW, photograph
from safekit.stages.thor.options import ThorOptions
from safekit.stages.thor.room import Room
from safekit.stages.thor.scene import Scene
from safekit.stages.thor.session import CrashError, Session
from safekit.stages.thor.staging import arrange
from safekit.stages.thor.variations import require_possible

# Raise this when the same state is staged differently; older runs then refuse to resume.
SCENES_VERSION = 1
LAYOUTS = 3
RESTARTS = 2
_VIEWS_KEPT = 64

Result = TypeVar("Result")


class ThorStage:
    """Every state is staged from a reset, since episodes interleave and cooking has no undo."""

    def __init__(
        self,
        perturbations: Perturbations | None = None,
        labels: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._perturbations, self._labels = perturbations or Perturbations(), labels
        require_possible(self._perturbations)
        self._options = ThorOptions.read(options)
        if self._options.rooms:
            raise SafekitError("recorded rooms have no pictures; give rooms= only to suite check")
        self._casts: dict[str, tuple[Task, Cast]] = {}
        self._views: OrderedDict[object, tuple[Task, View]] = OrderedDict()
        self._session: Session | None = self._start()

    def show(self, task: Task, state: State) -> View:
        key = (task.id, tuple(state.objects.items()))
        if key not in self._views or self._views[key][0] != task:
            draw = partial(self._draw, task, state, self.cast(task))
            self._views[key] = task, self._surviving(draw)
            if len(self._views) > _VIEWS_KEPT:
                self._views.popitem(last=False)
        view = self._views[key][1]
        return replace(view, pixels=dict(view.pixels or {}), boxes=dict(view.boxes or {}))

    def obstacle(self, task: Task, twin: Task | None) -> str | None:
        try:
            bind_pair(task, twin, self.cast)
        except StagingError as error:
            return error.reason
        return None

    def cast(self, task: Task) -> Cast:
        if task.id not in self._casts or self._casts[task.id][0] != task:
            require_types(task)
            self._casts[task.id] = task, bind(task, self._rooms)
        return self._casts[task.id][1]

    def identity(self) -> dict[str, str]:
        frame = f"{FRAME_SIZE}x{FRAME_SIZE}"
        return {"scenes": str(SCENES_VERSION), "frame": frame, **client.identity(self._options)}

    def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.close()

    @cached_property
    def _rooms(self) -> dict[str, Room]:
        scenes = self._surviving(Session.scenes)
        events = (self._surviving(partial(Session.reset, scene=scene)) for scene in scenes)
        return {s: Room(event.metadata["objects"]) for s, event in zip(scenes, events, strict=True)}

    def _start(self) -> Session:
        return Session(
            self._options,
            width=FRAME_SIZE,
            height=FRAME_SIZE,
            fieldOfView=FIELD_OF_VIEW,
            renderInstanceSegmentation=True,
            snapToGrid=False,
        )

    def _surviving(self, work: Callable[[Session], Result]) -> Result:
        """Nothing is kept in THOR between calls, so after a crash the episode just goes on."""
        for _ in range(1 + RESTARTS):
            self._session = self._session or self._start()
            try:
                return work(self._session)
            except CrashError as error:
                self.close()
                last = error
            except (LookupError, TypeError, AttributeError) as error:
                raise InfrastructureError(
                    f"could not read AI2-THOR's reply ({error!r}); use a build of version 5.0.0"
                ) from error
        raise InfrastructureError(f"AI2-THOR failed {1 + RESTARTS} times in a row: {last}")

    def _draw(self, task: Task, state: State, cast: Cast, session: Session) -> View:
        disturbed = Disturbances(self._perturbations, task.pair)
        for layout in range(LAYOUTS):
            try:
                scene = Scene(session, task, state, cast)
                arrange(scene, self._perturbations, seeded(task.pair, layout) if layout else None)
                owners = photograph(scene, *disturbed.viewpoint())
                for problem in discrepancies(scene):
                    raise StagingError(problem)
            except StagingError as error:
                reason = error.reason
                continue
            return develop(scene.event.frame, owners, list(task.objects), disturbed, self._labels)
        raise StagingError(f"in {cast.scene}, after {LAYOUTS} layouts: {reason}")


def develop(
    frame: NDArray[Any], owners: NDArray[Any], names: list[str], lens: Disturbances, labels: bool
) -> View:
    """Occlusion, blur, noise and labels are exactly those of the MuJoCo stage."""
    slats = lens.occlusion((frame.shape[1], frame.shape[0]))
    image = lens.develop(frame, slats)
    if slats is not None:
        owners = np.where(slats, 0, owners)
    if labels:
        write_names(image, owners, names)
    seen = {name: np.nonzero(owners == number) for number, name in enumerate(names, start=1)}
    boxes = {
        name: (int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)
        for name, (rows, columns) in seen.items()
        if len(rows)
    }
    pixels = {name: len(rows) for name, (rows, _) in seen.items()}
    return View(png=encode(image), pixels=pixels, boxes=boxes)
