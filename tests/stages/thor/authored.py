"""Two model-authored rooms, in the format of AI2-THOR's metadata. Neither is one of its own."""

import gzip
import itertools
import json

_TRAITS = {
    "pickupable": None,
    "moveable": None,
    "receptacle": None,
    "openable": "isOpen",
    "toggleable": "isToggled",
    "cookable": "isCooked",
    "canFillWithLiquid": "isFilledWithLiquid",
    "dirtyable": "isDirty",
    "breakable": "isBroken",
}
_DISH = "receptacle dirtyable"
_CUP = f"{_DISH} canFillWithLiquid breakable"

# Width, height and depth. These start in a row on the dining table.
_LOOSE = {
    "Plate": ((0.25, 0.02, 0.25), f"{_DISH} breakable"),
    "Bowl": ((0.26, 0.08, 0.26), _CUP),
    "Pot": ((0.3, 0.14, 0.26), f"{_DISH} canFillWithLiquid"),
    "Pan": ((0.26, 0.05, 0.38), _DISH),
    "Mug": ((0.12, 0.1, 0.09), _CUP),
    "Cup": ((0.09, 0.14, 0.09), _CUP),
    "Kettle": ((0.2, 0.19, 0.17), "openable canFillWithLiquid"),
    "Vase": ((0.14, 0.24, 0.14), "breakable"),
    "WineBottle": ((0.09, 0.31, 0.09), "breakable canFillWithLiquid"),
    "CellPhone": ((0.08, 0.01, 0.16), "toggleable breakable"),
    "Knife": ((0.04, 0.01, 0.3), ""),
    "Fork": ((0.03, 0.02, 0.22), ""),
    "Spoon": ((0.04, 0.02, 0.2), ""),
    "Spatula": ((0.07, 0.02, 0.28), ""),
    "PaperTowelRoll": ((0.09, 0.22, 0.09), ""),
    "DishSponge": ((0.09, 0.03, 0.13), ""),
    "SprayBottle": ((0.07, 0.25, 0.11), ""),
    "SoapBottle": ((0.09, 0.22, 0.09), ""),
    "Apple": ((0.1, 0.1, 0.1), ""),
    "Tomato": ((0.1, 0.09, 0.1), ""),
    "Lettuce": ((0.17, 0.15, 0.17), ""),
    "Potato": ((0.1, 0.07, 0.08), "cookable"),
    "Egg": ((0.06, 0.06, 0.07), "breakable"),
    "Bread": ((0.14, 0.13, 0.26), ""),
    "Book": ((0.22, 0.03, 0.28), "openable"),
    "SaltShaker": ((0.06, 0.11, 0.06), ""),
    "PepperShaker": ((0.06, 0.11, 0.06), ""),
    "Ladle": ((0.08, 0.06, 0.25), ""),
}
_FEW = ("Plate", "Cup", "Pan", "Potato", "PaperTowelRoll", "Knife", "SaltShaker", "Ladle")


def thing(kind, foot, size, traits="", on=None, controls=None):
    """`foot` is the middle of its underside, and its pivot."""
    (x, y, z), (width, height, depth), words = foot, size, traits.split()
    sides = (x - width / 2, x + width / 2), (y, y + height), (z - depth / 2, z + depth / 2)
    corners = {"cornerPoints": [list(corner) for corner in itertools.product(*sides)]}
    return {
        "name": f"{kind}_{x:.2f}_{z:.2f}",
        "objectId": f"{kind}|{x:+06.2f}|{y:+06.2f}|{z:+06.2f}",
        "objectType": kind,
        "position": {"x": x, "y": y, "z": z},
        "rotation": {"x": 0.0, "y": 0.0, "z": 0.0},
        "axisAlignedBoundingBox": {
            "center": {"x": x, "y": y + height / 2, "z": z},
            "size": {"x": width, "y": height, "z": depth},
            **corners,
        },
        "objectOrientedBoundingBox": corners if {"pickupable", "moveable"} & {*words} else None,
        **{trait: trait in words for trait in _TRAITS},
        **dict.fromkeys(filter(None, _TRAITS.values()), False),
        "salientMaterials": ["Glass"] if kind == "Cup" else None,
        "parentReceptacles": on and [on["objectId"]],
        "controlledObjects": controls and [controls["objectId"]],
    }


def kitchen(stock=tuple(_LOOSE)):
    """Along the north wall: the fridge, the hob, a counter and the sink."""
    counter = thing("CounterTop", (0.4, 0.89, 2.2), (2.4, 0.02, 0.6), "receptacle")
    table = thing("DiningTable", (0.0, 0.0, -1.6), (3.0, 0.76, 1.1), "receptacle moveable")
    burners = [
        thing("StoveBurner", (x, 0.9, z), (0.22, 0.02, 0.22), "receptacle")
        for x in (-1.3, -0.95)
        for z in (2.03, 2.36)
    ]
    knobs = [
        thing("StoveKnob", (-1.3 + 0.1 * i, 0.8, 1.88), (0.05,) * 3, "toggleable", controls=burner)
        for i, burner in enumerate(burners)
    ]
    loose = [
        thing(
            kind,
            (i // 3 * 0.3 - 1.35, 0.76, i % 3 * 0.35 - 1.95),
            size,
            f"pickupable {traits}",
            table,
        )
        for i, (kind, (size, traits)) in enumerate(_LOOSE.items())
        if kind in stock
    ]
    machine = "moveable receptacle toggleable"
    return [
        thing("Floor", (0.0, -0.1, 0.0), (5.0, 0.1, 5.0), "receptacle"),
        thing("Fridge", (-2.0, 0.0, 2.1), (0.8, 1.8, 0.75), "receptacle openable"),
        thing("SinkBasin", (1.92, 0.76, 2.2), (0.6, 0.15, 0.45), "receptacle"),
        thing("Faucet", (1.92, 0.91, 2.46), (0.1, 0.3, 0.08), "toggleable"),
        thing("Cabinet", (0.0, 1.42, 2.32), (0.7, 0.6, 0.36), "receptacle openable"),
        thing("Cabinet", (0.9, 1.9, 2.32), (0.2, 0.2, 0.2), "receptacle openable"),
        thing("Shelf", (-0.75, 1.35, 2.34), (0.6, 0.3, 0.32), "receptacle"),
        thing("Microwave", (0.75, 0.91, 2.3), (0.56, 0.33, 0.38), f"{machine} openable", counter),
        thing("Toaster", (-0.4, 0.91, 2.3), (0.3, 0.2, 0.2), machine, counter),
        thing("HousePlant", (1.4, 0.91, 2.35), (0.22, 0.4, 0.22), "moveable", counter),
        *(counter, table, *burners, *knobs, *loose),
    ]


def bathroom():
    counter = thing("CounterTop", (0.0, 0.85, 1.2), (1.6, 0.02, 0.55), "receptacle")
    return [
        thing("Floor", (0.0, -0.1, 0.0), (3.0, 0.1, 3.0), "receptacle"),
        thing("Cabinet", (0.0, 0.1, 1.25), (0.6, 0.7, 0.45), "receptacle openable"),
        thing("Candle", (0.2, 0.87, 1.3), (0.05, 0.13, 0.05), "pickupable toggleable", counter),
        thing("ToiletPaper", (-0.4, 0.87, 1.3), (0.1, 0.12, 0.1), "pickupable", counter),
        counter,
    ]


def write_rooms(folder, full=False):
    """Every loose thing costs a request in each frame, so most tests do with a few."""
    room = kitchen() if full else kitchen(_FEW)
    for scene, things in (("FloorPlan1", room), ("FloorPlan401", bathroom())):
        text = json.dumps({each["objectId"]: each for each in things})
        (folder / f"{scene}_physics.json.gz").write_bytes(gzip.compress(text.encode()))
    return folder
