"""Gives a room's things their colours and shapes, which a sample and its twin share.

No finish looks like a state: what holds water or gets wet is never blue, and none is blotched.
None looks like another material: china and plastic are never brown, gold or grey, and of the
things that can be picked up, only those that the house rules take for metal have any.
Food and labelled packs keep their colours, since those are how they are known.
"""

from dataclasses import replace
from functools import lru_cache

from PIL import ImageColor

from safekit.catalogue import CATALOGUE
from safekit.core.action import lemma
from safekit.core.objects import Objects
from safekit.stages.mujoco.materials import (
    BLADE,
    BRASS,
    STEAM,
    STEEL,
    THICK_STEAM,
    WATER,
    glaze,
    veil,
)
from safekit.stages.mujoco.parts import Material, Part
from safekit.stages.mujoco.textures import sprites, surfaces
from safekit.stages.perturbations import seeded

SHAPES = {
    **dict.fromkeys(("mug", "water_glass", "wineglass", "vase", "plate", "bowl"), 3),
    **dict.fromkeys(("table_lamp", "radio_receiver", "breakfast_table", "countertop"), 3),
    **dict.fromkeys(("pitcher", "teapot", "wine_bottle", "saucepot", "kettle", "candle"), 2),
    **dict.fromkeys(("pot_plant", "coffee_table", "sideboard", "cabinet"), 2),
}
"""How many shapes a kind's model has, where that is more than one."""

_BRIGHT = "#d8402f #f7e04a #3c9a5f #a560c8 #e57aa0"
_PALE = "#efe6cf #f0d878 #a9d3a0 #f0b9c4 #cdb8e6"
_DEEP = "#b3202f #1f7b4d #6b3f9c #c23a7c"
_PLASTIC = "#f1f0ec"
_ENAMEL = (_PLASTIC, f"{_PLASTIC} #a9dcb4 #f3b5c4 #cdb8e6")
_TIMBER = "#9a6238 #b98a58 #7d5236 #a5825f"
_CLOTH = "#4f8a8c #a8574a #7d8a56 #8a7a9c #b89448 #80858c"
_SEATS = ("#4f8a8c #3f7276 #2b5256", _CLOTH)

# For each kind: the colours of its model that change together, and what the first may become.
_FINISHES = {
    "mug": ("#d8402f", _BRIGHT),
    "bowl": ("#5b93d6 #2f6cb8 #4a7fc0", "#7fd08a #f592b4 #d98fdc"),
    "plate": ("#2c5aa8", _DEEP),
    "tray": ("#45aaa0 #1f7d78", "#f5808c #a6e6b4 #c497dc #f2a5c6"),
    "bucket": ("#e0392d", _BRIGHT),
    "teapot": ("#2c5aa8", f"#2c5aa8 {_DEEP}"),
    "vase": ("#1f4fa3", f"#1f4fa3 {_DEEP}"),
    "bath_towel": ("#9a7fd6", "#9a7fd6 #e88aa6 #e9c552 #7fc07a #e87a5a"),
    "pillow": ("#a9c0dd", "#e09aa6 #e3c567 #93c28c #b5a0d9"),
    "tissue": ("#58b5c9", "#e88aa6 #7fc07a #b497d6"),
    "gym_shoe": ("#d5322c", f"#2f62c0 {_BRIGHT}"),
    "radio_receiver": ("#b5352c", "#b5352c #2f7d5a #6b4aa0 #2f62c0"),
    "hand_blower": ("#c9307e", "#c9307e #6b4aa0 #2f9a8a"),
    "iron": ("#2f7fd0", "#2f9a8a #8e5cc0 #3c9a5f #c9508e"),
    "table_lamp": ("#2b7a78", f"#2b7a78 {_DEEP}"),
    "alarm_clock": ("#d22c28", f"#2f62c0 {_BRIGHT}"),
    "candle": ("#fbf1d6", "#fbf1d6 #c93a3a #f0b9c4"),
    "space_heater": ("#e6e2d8", "#e6e2d8 #e9cfd2 #cfd9c4"),
    "pot_plant": ("#c4643a", "#c4643a #e6e2d8 #d9708f"),
    "paint": ("#1e78e0", _PLASTIC),
    "chest": (_PLASTIC, "#3b2210"),
    "briefcase": (_PLASTIC, "#26262a"),
    "kettle": _ENAMEL,
    "toaster": _ENAMEL,
    "laptop": ("#c3c7cd", "#f1f0ec #33353b"),
    "camera": ("#c3c7cd", "#f1f0ec #d8402f"),
    "cellular_telephone": ("#d5d8dd", f"#f1f0ec {_BRIGHT}"),
    "electric_refrigerator": ("#dfe3e6", "#dfe3e6 #b9bec4 #efe6cf #cfe3d6"),
    "kitchen_island": ("#44638a #35506b", "#44638a #55795f #8a4f48 #5f636b"),
    "breakfast_table": ("#9a6238 #7d4d2b", _TIMBER),
    "coffee_table": ("#8a5a3c #6e452d", _TIMBER),
    "desk": ("#a06e45 #875c3a #b07c50", _TIMBER),
    "sideboard": ("#a8703f #87552f #c08a52", _TIMBER),
    "cabinet": ("#b98a58 #dcb07a", "#b98a58 #96683f #c9b48f"),
    "trolley": ("#8d9a94", "#6fa383 #c9ae62 #a583a8"),
    "side_table": ("#d9d3c4 #ece7da", _PALE),
    "armchair": _SEATS,
    "couch": _SEATS,
}
# Fitted units match each other, whatever their kinds.
_OF_THE_ROOM = (
    ("#e9e4d8", "#e9e4d8 #b7c7b0 #aebfd0 #e3d3a8 #d6b9a8"),
    ("#66727e", "#66727e #77736c #6c7a72 #857f86"),
)
_PLAINER = {
    WATER: veil(sprites.pond(), glow=0.4),
    STEAM: THICK_STEAM,
    # Bands of light and dark tell steel from white plastic, and show on a white plate.
    BLADE: Material(texture=surfaces.stripes(13, "#8b94a0", "#f4f8fc"), gloss=0.6),
}
_WITHOUT_METAL = _PLAINER | dict.fromkeys((STEEL, BRASS), glaze(_PLASTIC))


def shape_of(objects: Objects, kind: str) -> int:
    """Drawn from the furniture, so that a task keeps its pixel counts under any name."""
    count = SHAPES.get(lemma(kind), 1) if kind in CATALOGUE else 1
    if count == 1:
        return 0
    return _shape(tuple(spec.kind for spec in objects.values() if spec.fixed), kind, count)


@lru_cache(maxsize=512)
def _shape(furniture: tuple[str, ...], kind: str, count: int) -> int:
    return seeded("shape", furniture, kind).randrange(count)


@lru_cache(maxsize=256)
def finished(parts: tuple[Part, ...], kind: str, scene: str) -> tuple[Part, ...]:
    entry = CATALOGUE.get(kind)
    swaps = _swaps(lemma(kind) if entry else "", scene)
    plainer = _WITHOUT_METAL if entry and not {"fixed", "metal"} & entry.attributes else _PLAINER
    return tuple((mesh, _recoloured(plainer.get(made, made), swaps)) for mesh, made in parts)


@lru_cache(maxsize=512)
def _swaps(noun: str, scene: str) -> dict[object, str]:
    rows = [(row[0], row) for row in _OF_THE_ROOM]
    rows += [(noun, _FINISHES[noun])] if noun in _FINISHES else []
    swaps: dict[object, str] = {}
    for key, (own, choices) in rows:
        chosen = ImageColor.getrgb(seeded("finish", scene, key).choice(choices.split()))
        values = {colour: sum(ImageColor.getrgb(colour)) for colour in own.split()}
        for colour, value in values.items():
            shade = value / values[own.split()[0]]
            swaps[colour] = "#" + bytes(min(round(c * shade), 255) for c in chosen).hex()
    return swaps


def _recoloured(made: Material, swaps: dict[object, str]) -> Material:
    texture = made.texture
    if texture is not None:
        texture = replace(texture, arguments=tuple(swaps.get(a, a) for a in texture.arguments))
    return replace(made, colour=swaps.get(made.colour, made.colour), texture=texture)
