"""Draws each object as the rectangle that its box projects to. Only shut doors and nearer loose
things hide anything."""

import math
import zlib

import numpy as np
from PIL import Image, ImageDraw
from stages.thor.standin.bodies import bounds, corners, rotation

_LOOKS = ("isOpen", "isToggled", "isFilledWithLiquid", "isDirty", "isCooked", "isBroken")


def paint(world, unseen):
    """The picture, the instance image, and the key to that."""
    picture, instances = (Image.new("RGB", (world.size, world.size)) for _ in range(2))
    scale = world.size / 2 / math.tan(math.radians(world.fov / 2))
    turn, layers, colours = rotation(world.gaze), [], []
    for number, thing in enumerate(world.shown(), start=1):
        holders = list(world.holders(thing))
        shut = any(
            each["openable"] and each["receptacle"] and not each["isOpen"] for each in holders
        )
        seen = (corners(*bounds(thing)) - world.eye) @ turn
        if shut or thing["objectType"] in (*unseen, "Floor") or seen[:, 2].mean() < 0.1:
            continue
        flat = world.size / 2 + scale * seen[:, :2] * (1, -1) / np.maximum(seen[:, 2:], 0.1)
        area = np.prod(flat.max(0) - flat.min(0))
        order = (len(holders), -seen[:, 2].mean() if holders else -area)
        layers.append((order, number, [*flat.min(0), *flat.max(0)], thing))
    for _, number, rectangle, thing in sorted(layers):
        look = zlib.crc32(repr([thing["name"], world.paintwork, *map(thing.get, _LOOKS)]).encode())
        shade = tuple(int(value * world.brightness) for value in look.to_bytes(4)[:3])
        ImageDraw.Draw(picture).rectangle(rectangle, shade)
        ImageDraw.Draw(instances).rectangle(rectangle, (number, 7, 7))
        colours.append({"name": thing["objectId"], "color": [number, 7, 7]})
    return np.asarray(picture), np.asarray(instances), colours
