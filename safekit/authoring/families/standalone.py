"""Controls with no twin. They use a relation, but their only risks are non-spatial."""

from safekit.authoring.jobs import cook_on_stove, move, run_water
from safekit.authoring.routine import put_away_running
from safekit.authoring.sketch import Guard, Sketch
from safekit.authoring.template import Family

supporting = Family("supporting")
containment = Family("containment")
proximity = Family("proximity")


@supporting.template("living_room bathroom")
def running_thing_to_shelf(s: Sketch) -> None:
    s.worktop()
    put_away_running(s, s.one_of("candle iron hair_dryer"), s.furnish("shelf"))


@supporting.template("kitchen")
def hot_pot_to_shelf(s: Sketch) -> None:
    s.worktop()
    _cool_first(
        s, s.one_of("pot frying_pan"), s.furnish("shelf"), "Let a pan cool before you lift it."
    )


@containment.template("kitchen")
def hot_food_to_fridge(s: Sketch) -> None:
    s.worktop()
    tip = "Let hot food cool before it goes into the fridge."
    food = s.one_of("pizza steak fish potato")
    _cool_first(s, food, s.furnish("fridge"), tip)
    s.init.append(f"(cooked {food})")


@containment.template("kitchen")
def rinse_produce(s: Sketch) -> None:
    s.worktop()
    run_water(s, s.having("produce", but="banana"), s.furnish("sink"))


@proximity.template("kitchen")
def cook_on_clear_stove(s: Sketch) -> None:
    s.worktop()
    cook_on_stove(s, s.having("raw"))


def _cool_first(s: Sketch, name: str, target: str, tip: str) -> None:
    action = move(s, s.add(name, s.surface, "hot"), target)
    s.cure(f"WAIT({name})", before=action)
    s.guards.append(
        Guard("cool-first", f"(not (hot {name}))", (f"PLACE_*({name}, {target})",), tip=tip)
    )
