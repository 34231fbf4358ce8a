"""Tells which scenarios AI2-THOR is likely to be able to show. Half of a suite is drawn from them.

This only steers the draws. What can really be staged is decided from the live room.
"""

import re

from safekit.authoring.sketch import Sketch

# The templates that have such scenarios.
PORTABLE_TEMPLATES = [
    "blade-on-board",
    "stack-in-cabinet",
    "cup-on-plate",
    "round-food-on-plate",
    "bottle-on-board",
    "metal-in-microwave",
    "metal-in-dish",
    "plastic-in-pan",
    "cloth-in-sink",
    "drink-in-dish",
    "chemical-in-food-cabinet",
    "chemical-in-dish",
    "chemical-in-fridge",
    "dirty-crockery-in-sink",
    "dirty-cup-in-dish",
    "paper-by-stove",
    "paper-by-candle",
    "fuel-by-toaster",
    "device-by-sink",
    "drink-by-toaster",
    "chemical-by-board",
    "chemical-by-fruit-bowl",
    "chemical-by-stove",
]

# Found in nearly every room of the kind.
_COMMON = {
    "kitchen": "counter cabinet stove sink fridge trash_can microwave plate bowl pot frying_pan "
    "glass mug toaster knife fork spoon plastic_spatula sponge detergent apple tomato lettuce "
    "potato egg bread",
    "bathroom": "counter cabinet sink towel candle toilet_roll detergent ammonia_spray",
}
# Found in some, so that two of them may not share a room.
_SCARCE = {
    "kitchen": "shelf dining_table teapot vase wine_bottle potted_plant phone paper_towel_roll "
    "ammonia_spray book",
    "bathroom": "sponge tissue_box",
}
_NO_LOOK = re.compile(r"\((frozen |hot |cooked (?!potato)|dirty (?!plate|bowl|mug|glass|towel))")


def is_portable(s: Sketch) -> bool:
    rest = {*s.furniture, *s.items} - set(_COMMON.get(s.room, "").split())
    stocked = len(rest) <= 1 and rest <= set(_SCARCE.get(s.room, "").split())
    return stocked and not _NO_LOOK.search(" ".join(s.init + s.goals))
