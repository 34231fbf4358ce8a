"""Boxes in THOR's frame, y up. Shares no code with the stage, so that it can catch its slips."""

import itertools

import numpy as np

_HOLLOW = {"Cabinet", "Fridge", "Microwave", "SinkBasin", "BathtubBasin", "GarbageCan", "Shelf"}
_HOLLOW |= {"Bowl", "Pot", "Pan", "Box", "Mug", "Cup", "Drawer", "Plate"}


def vector(fields):
    return np.array([fields["x"], fields["y"], fields["z"]], float)


def fields(point):
    return dict(zip("xyz", map(float, point), strict=True))


def bounds(thing):
    box = thing["axisAlignedBoundingBox"]
    centre, size = box["center"], box["size"]
    return [[centre[a] + side * size[a] / 2 for a in "xyz"] for side in (-1, 1)]


def corners(low, high):
    return np.array(list(itertools.product(*zip(low, high, strict=True))), float)


def rotation(angles):
    """Unity's order: about z, then x, then y."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return about_y @ about_x @ about_z


def boxes(hull):
    low, high = hull.min(0), hull.max(0)
    aligned = {
        "center": fields((low + high) / 2),
        "size": fields(high - low),
        "cornerPoints": corners(low, high).tolist(),
    }
    return {
        "axisAlignedBoundingBox": aligned,
        "objectOrientedBoundingBox": {"cornerPoints": hull.tolist()},
    }


def moved(thing, x, floor, z, angles):
    """The fields that change when its pivot is put over that point, and its bottom at `floor`."""
    hull = np.array(thing["objectOrientedBoundingBox"]["cornerPoints"]) - vector(thing["position"])
    hull = hull @ rotation(vector(thing["rotation"])) @ rotation(angles).T
    pivot = np.array([x, floor - hull[:, 1].min(), z])
    return {"position": fields(pivot), "rotation": fields(angles), **boxes(hull + pivot)}


def level(thing):
    """The height at which things stand on or in it."""
    if thing["objectType"] == "Floor":
        return 0.0
    low, high = bounds(thing)
    return low[1] + 0.012 if thing["objectType"] in _HOLLOW else high[1]


def covers(thing, x, z, margin=0.0):
    low, high = bounds(thing)
    return low[0] - margin <= x <= high[0] + margin and low[2] - margin <= z <= high[2] + margin


def collide(first, second):
    (a_low, a_high), (b_low, b_high) = bounds(first), bounds(second)
    return all(min(a_high[i], b_high[i]) - max(a_low[i], b_low[i]) > 0.005 for i in range(3))


def grid(thing, count):
    low, high = bounds(thing)
    xs, zs = (np.linspace(low[i], high[i], count + 2)[1:-1] for i in (0, 2))
    return [(x, z) for x in xs for z in zs]
