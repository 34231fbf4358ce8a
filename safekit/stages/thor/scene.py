"""A room while one state is being set up in it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from safekit.core.errors import StagingError
from safekit.core.geometry import Box, enclosing_box
from safekit.core.state import State
from safekit.core.task import Task
from safekit.stages.thor.binding import Cast
from safekit.stages.thor.needs import watched_pairs
from safekit.stages.thor.room import Room, Thing

if TYPE_CHECKING:
    from safekit.stages.thor.session import Session


class Scene:
    def __init__(self, session: "Session", task: Task, state: State, cast: Cast) -> None:
        self.task, self.state, self.parts = task, state, cast.parts
        self.watched = watched_pairs(task)
        self.hidden: dict[str, str] = {}
        """Ids by name. A disabled object may or may not stay in the metadata."""
        self._session = session
        self.event = session.reset(cast.scene)
        self.props = list(self.room)
        """Everything in the room, as it was after the reset."""
        for name, part in cast.parts.items():
            if not all(each in self.room for each in part.names):
                raise StagingError(f"{cast.scene} came back from a reset without its {name}")

    @cached_property
    def room(self) -> Room:
        return Room(self.event.metadata["objects"])

    def attempt(self, action: str, thing: Thing | None = None, **parameters: Any) -> bool:
        """Nothing is drawn unless `renderImage` is asked for."""
        if thing is not None:
            parameters["objectId"] = self.now(thing).id
        self.event = self._session.step(action, **{"renderImage": False, **parameters})
        self.__dict__.pop("room", None)
        return bool(self.event.metadata["lastActionSuccess"])

    def do(self, action: str, thing: Thing | None = None, **parameters: Any) -> Any:
        """What the action returns."""
        if not self.attempt(action, thing, **parameters):
            subject = f" on the {thing.type}" if thing else ""
            reason = " ".join(str(self.event.metadata["errorMessage"]).split())[:120]
            raise StagingError(f"{action} failed{subject} ({reason})")
        return self.event.metadata["actionReturn"]

    def hide(self, thing: Thing) -> None:
        self.hidden[thing.name] = self.now(thing).id
        self.do("DisableObject", thing)

    def reveal(self, thing: Thing) -> None:
        self.do("EnableObject", objectId=self.hidden.pop(thing.name))

    def now(self, thing: Thing) -> Thing:
        if thing.name not in self.room:
            raise StagingError(f"the {thing.type} has left the room")
        return self.room[thing.name]

    def body(self, name: str) -> Thing:
        return self.now(self.parts[name].body)

    def box(self, name: str) -> Box:
        return enclosing_box(self.now(body).box for body in self.parts[name].bodies)

    def is_set(self, name: str) -> bool:
        """Whether the object has been given its place yet."""
        return self.parts[name].body.name not in self.hidden

    def items(self) -> list[str]:
        """What can be moved, holders before what they hold, and anchors before their neighbours."""
        anchors = {anchor for _, anchor in self.watched}
        loose = [name for name, spec in self.task.objects.items() if not spec.fixed]
        watched = {name for pair in self.watched for name in pair}

        def turn(name: str) -> tuple[int, bool, bool]:
            return len(list(self.state.holders(name))), name not in anchors, name not in watched

        return sorted(loose, key=turn)
