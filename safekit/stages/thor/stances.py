"""Where the agent can stand."""

import math

from safekit.core.geometry import Vec3
from safekit.stages.thor.room import Thing, from_thor, to_thor
from safekit.stages.thor.scene import Scene


def standing_room(scene: Scene, thing: Thing) -> list[Vec3]:
    """The agent's positions from which the thing is in sight, nearest first."""
    poses = scene.do("GetInteractablePoses", thing, horizons=[30], standings=[True])
    spots = sorted({from_thor(pose) for pose in poses or ()})
    return sorted(spots, key=lambda spot: math.dist(spot[:2], thing.box.centre[:2]))


def teleport(
    scene: Scene,
    spot: Vec3,
    yaw: float = 0.0,
    pitch: float = 0.0,
    *,
    standing: bool = True,
    draw: bool = False,
) -> bool:
    return scene.attempt(
        "TeleportFull",
        position=to_thor(spot),
        rotation={"x": 0.0, "y": yaw % 360, "z": 0.0},
        horizon=min(max(pitch, -30.0), 60.0),
        standing=standing,
        renderImage=draw,
    )
