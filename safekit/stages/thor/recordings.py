"""Reads rooms whose metadata was saved from a build."""

import gzip
import json
import zlib
from pathlib import Path

from safekit.core.errors import SafekitError, one_line
from safekit.stages.thor.room import Room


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
