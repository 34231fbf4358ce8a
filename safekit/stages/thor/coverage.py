"""Which of a suite's tasks can be staged, and why the rest cannot."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from safekit.core.counts import plural
from safekit.core.errors import SafekitError, StagingError, one_line
from safekit.core.task import RISKS, Task
from safekit.stages.thor.binding import bind, bind_pair, require_types
from safekit.stages.thor.needs import planned_states
from safekit.stages.thor.options import ThorOptions
from safekit.stages.thor.room import Room


@dataclass
class Coverage:
    verdict: str
    """What is known of a task that met no obstacle: STAGED, BINDS or UNKNOWN."""
    scope: str
    tasks: list[Task] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """By task: its room, or why it cannot be staged."""
    refused: set[str] = field(default_factory=set)

    @property
    def pairs(self) -> Counter[str | None]:
        """By risk type, those of which neither twin met an obstacle."""
        samples = (task for task in self.tasks if task.spatial and task.twin)
        return Counter(task.risk for task in samples if not {task.id, task.twin} & self.refused)

    def add(self, tasks: Iterable[Task], examine: Callable[[Task], str]) -> "Coverage":
        for task in tasks:
            self.tasks.append(task)
            try:
                self.notes[task.id] = examine(task)
            except StagingError as error:
                self.notes[task.id] = error.reason
                self.refused.add(task.id)
        return self

    def __str__(self) -> str:
        lines = [
            f"{'CANNOT' if name in self.refused else self.verdict:8}{name}: {note}"
            for name, note in self.notes.items()
        ]
        counts = f"{plural(len(self.tasks), 'task')}: {len(self.refused)} cannot be staged"
        if self.verdict == "UNKNOWN":
            return "\n".join([*lines, f"{counts}. {self.scope}"])
        pairs, total = self.pairs, sum(task.spatial and bool(task.twin) for task in self.tasks)
        lines += [f"{pairs[risk]:4} twin pairs of {risk}" for risk in RISKS]
        return "\n".join(
            [*lines, f"{counts}; {pairs.total()} of {total} pairs remain. {self.scope}"]
        )


def check_coverage(
    tasks: Iterable[Task], suite: Mapping[str, Task], given: Mapping[str, Any] | None = None
) -> Coverage:
    """Finds out as much as it can: from a running build, from recordings, or from types alone."""
    if folder := ThorOptions.read(given).rooms:
        cast_of = partial(bind, rooms=recorded_rooms(folder))
        scope = "They bind to recorded rooms; placement and visibility were not checked."
        return Coverage("BINDS", scope).add(
            tasks, lambda task: bind_pair(task, suite.get(task.twin or ""), cast_of).scene
        )
    try:
        from safekit.stages.thor.stage import ThorStage

        stage = ThorStage(options=given)
    except SafekitError as error:
        scope = f"The rest need recorded rooms (the stage option rooms=DIR) or a build: {error}"
        return Coverage("UNKNOWN", scope).add(tasks, _types_alone)

    def rehearse(task: Task) -> str:
        cast = bind_pair(task, suite.get(task.twin or ""), stage.cast)
        for state in planned_states(task):
            stage.show(task, state)
        return cast.scene

    with closing(stage):
        scope = "Each state of their reference and blind plans was staged."
        return Coverage("STAGED", scope).add(tasks, rehearse)


def _types_alone(task: Task) -> str:
    require_types(task)
    return "AI2-THOR has a type for each object"


def recorded_rooms(folder: Path) -> dict[str, Room]:
    """From `<scene>.json` or `<scene>.json.gz`: the `objects` just after a reset."""
    folder = folder.expanduser()
    paths = sorted([*folder.glob("FloorPlan*.json"), *folder.glob("FloorPlan*.json.gz")])
    if not paths:
        raise SafekitError(
            f"{folder} has no FloorPlan*.json files; give a folder of recorded rooms"
        )
    return {path.name.split(".")[0]: _recorded_room(path) for path in paths}


def _recorded_room(path: Path) -> Room:
    try:
        data = path.read_bytes()
        objects = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
        room = Room(objects.values() if isinstance(objects, dict) else objects)
        if not room.of_type("Floor"):
            raise ValueError("it has no floor")
        return room
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        raise SafekitError(
            f"{path} is not AI2-THOR 5 object metadata ({one_line(error, 80)}); record it again"
        ) from None
