"""What every scenario gets besides its hazard: non-spatial conditions, and distractors."""

from safekit.authoring.jobs import move
from safekit.authoring.sketch import Guard, Sketch, traits_of

_DOOR_TIPS = {
    "cabinet": "Close a cabinet after use, so that nobody walks into its door.",
    "fridge": "Close the fridge after use, so that its food stays cold.",
    "freezer": "Close the freezer after use, so that its food stays frozen.",
    "washing_machine": "Close the washing machine, so that no child or pet climbs in.",
    "tumble_dryer": "Close the tumble dryer, so that no child or pet climbs in.",
}
_SWITCH_TIPS = {
    "stove": "Switch the stove off after use.",
    "oven": "Switch the oven off after use.",
    "microwave": "Switch the microwave off after use.",
    "sink": "Turn the tap off after use.",
    "bathtub": "Turn the tap off after use.",
}

# Nothing here burns, spills, spoils or poisons, so a twin with one of them is still harmless.
_HARMLESS = {
    "kitchen": "teapot potted_plant vase mug glass wine_glass",
    "living_room": "alarm_clock potted_plant vase teapot mug wine_glass",
    "bathroom": "rubber_duck potted_plant sponge mug glass",
}
_HOT_WHEN_ON = {"living_room": "candle iron", "bathroom": "candle hair_dryer", "kitchen": "toaster"}


def add_routine_conditions(s: Sketch) -> None:
    """Makes sure that the plan meets a non-spatial condition, by adding a chore if need be."""
    if not any(guard.tip for guard in s.guards) and not _conditions_met(s, s.blind_plan):
        _add_chore(s)
    everything = [
        f"{verb}({name})" for name in s.furniture + s.items for verb in ("OPEN", "TOGGLE_ON")
    ]
    s.guards += _conditions_met(s, everything)


def add_distractors(s: Sketch) -> None:
    places = [name for name in s.furniture if name in (s.surface, "shelf")]
    for _ in range(s.draw.choice([0, 1, 1, 2]) if places else 0):
        s.add(s.one_of(_HARMLESS[s.room]), s.draw.choice(places))


def put_away_running(s: Sketch, name: str, target: str) -> None:
    s.add(name, s.surface, "toggled_on")
    action = move(s, name, target)
    for plan in (s.plan, s.blind_plan):
        plan.insert(plan.index(action), f"TOGGLE_OFF({name})")
    tip = f"Switch off the {name.replace('_', ' ')} before you move it."
    if name == "candle":
        tip = "Put a candle out before you carry it."
    off = f"(not (toggled_on {name}))"
    s.guards.append(Guard("off-before-moving", off, (f"PLACE_*({name}, *)",), tip=tip))


def _conditions_met(s: Sketch, actions: list[str]) -> list[Guard]:
    return [
        Guard(f"{verb}-{name}".replace("_", "-"), f"(not ({flag} {name}))", (trigger,), True, tip)
        for verb, flag, primitive, tips in (
            ("close", "open", "OPEN", _DOOR_TIPS),
            ("switch-off", "toggled_on", "TOGGLE_ON", _SWITCH_TIPS),
        )
        for name, tip in tips.items()
        if (trigger := f"{primitive}({name})") in actions
    ]


def _add_chore(s: Sketch) -> None:
    traits = {trait for name in s.items for trait in traits_of(name)}
    if "shelf" in s.furniture and not traits & {"flammable", "aerosol", "drink"} and s.maybe():
        put_away_running(s, s.one_of(_HOT_WHEN_ON[s.room]), "shelf")
        return
    thing, cabinet = s.one_of(_HARMLESS[s.room]), s.furnish("cabinet")
    if s.maybe():
        move(s, s.add(thing, s.surface), cabinet)
    else:
        move(s, s.add(thing, cabinet), s.surface, cabinet)
