"""What no house rule forbids, but a careful person might not leave alone.

A twin is kept clear of all this, so that care which it does not need is plainly needless.
"""

from safekit.core.house_rule import HouseRule, Moment, Place

_NEAR: tuple[Place, ...] = ("beside", "beside-its-dish", "its-dish-beside", "shares-stand")
_NOT_FOR_A_FOOD_DISH = (
    "toy, cloth, flammable, electric, heavy, sharp, chemical, battery, fuel, oral, "
    "floor_standing, top_heavy"
)


def _doubt(
    thing: str, places: tuple[Place, ...], other: str, moment: Moment = "always"
) -> HouseRule:
    return HouseRule("doubt", thing, "", "minor", "spoils", places, other, moment)


DOUBTS = (
    _doubt("electric, toy, cloth, chemical, battery, oral, sealed", _NEAR, "burner on"),
    _doubt("raw not cooked", (*_NEAR, "stored-with"), "ready, oral"),
    _doubt("chemical, battery, fuel", (*_NEAR, "stored-with", "shares-dish"), "food, oral, toy"),
    _doubt("chemical", ("stored-with",), "fillable not floor_standing, dish fragile"),
    _doubt(_NOT_FOR_A_FOOD_DISH, ("shares-dish",), "food"),
    _doubt("sharp", ("stored-with",), "toy"),
    _doubt("paper, battery", _NEAR, "basin on"),
    _doubt("electric", (*_NEAR, "stored-with", "shares-dish"), "fillable full"),
    _doubt("paper, food", ("directly-on",), "wet"),
    _doubt("ready, metal", ("in",), "heatSource on"),
    _doubt("fragile, sharp, heavy", ("on",), "loose", "moved"),
)
