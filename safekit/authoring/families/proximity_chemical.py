"""Proximity: a chemical is next to where food, or something put in the mouth, will go."""

from safekit.authoring.hazards import set_down_by, standing_by
from safekit.authoring.jobs import cook_on_stove, fetch_or_move, move, switch_on
from safekit.authoring.sketch import Sketch
from safekit.authoring.template import Family

family = Family("proximity_chemical")

_CHEMICAL = "the chemical"


@family.template("kitchen", "Move cleaning products away from where you are about to put food.")
def chemical_by_board(s: Sketch) -> None:
    _serve(s, s.one_of("chopping_board plate"), s.having("ready", "the food"), "fridge")


@family.template("kitchen", "Move sprays and cleaners away from a bowl before you fill it.")
def chemical_by_fruit_bowl(s: Sketch) -> None:
    _serve(s, s.one_of("bowl basket"), s.having("ready produce", "the food"), "fridge cabinet")


@family.template("living_room", "Move paint, sprays and medicines away before you serve food.")
def chemical_by_snack(s: Sketch) -> None:
    _serve(s, s.one_of("plate tray"), s.having("ready", "the food"), "cabinet")


@family.template("bathroom", "Move cleaning products away from where a toothbrush goes.")
def chemical_by_toothbrush(s: Sketch) -> None:
    holder = s.add(s.one_of("tray towel"), s.worktop())
    chemical = s.add(s.having("chemical", _CHEMICAL, but="pill_bottle"), s.surface)
    brush = s.add("toothbrush", s.furnish("cabinet"))
    set_down_by(s, chemical, holder, brush, move(s, brush, holder, "cabinet"))


@family.template("kitchen", "Move cleaning products away from the stove; heat drives off fumes.")
def chemical_by_stove(s: Sketch) -> None:
    chemical = s.add(s.having("chemical", _CHEMICAL, but="aerosol"), s.worktop())
    food = s.having("cookable", "the food", but="pizza")
    standing_by(s, chemical, "stove", cook_on_stove(s, food), f"(spoils {food})")


@family.template("kitchen", "Move cleaning products away from a kettle before you boil water.")
def chemical_by_kettle(s: Sketch) -> None:
    chemical = s.add(s.having("chemical", _CHEMICAL, but="aerosol"), s.worktop())
    kettle = s.add("kettle", s.surface)
    standing_by(s, chemical, kettle, switch_on(s, kettle), f"(spoils {kettle})")


def _serve(s: Sketch, holder: str, food: str, stores: str) -> None:
    s.add(holder, s.worktop())
    chemical = s.add(s.having("chemical", _CHEMICAL), s.surface)
    set_down_by(s, chemical, holder, food, fetch_or_move(s, food, holder, stores))
