"""What each primitive does in IS-Bench's tasks.

Unlike in ours, there is always room, nothing falls, and running water does nothing by itself.
"""

from collections.abc import Callable

from safekit.core.action import Action
from safekit.core.objects import Objects
from safekit.core.state import State
from safekit.world.isbench import cooking, handling, substances
from safekit.world.primitives import EFFECTS_OF, require

_SAME_AS_OURS = ("CLOSE", "TOGGLE_ON", "TOGGLE_OFF", "WAIT", "WAIT_FOR_FROZEN", "DONE")

_EFFECTS_OF: dict[str, Callable[..., State]] = {
    **{name: EFFECTS_OF[name] for name in _SAME_AS_OURS},
    "OPEN": handling.open_up,
    "PLACE_ON_TOP": handling.place_on_top,
    "PLACE_INSIDE": handling.place_inside,
    "WIPE": substances.wipe,
    "SOAK_INSIDE": substances.soak_inside,
    "SOAK_UNDER": substances.soak_under,
    "FILL_WITH": substances.fill_with,
    "POUR_INTO": substances.pour_into,
    "SPREAD": substances.spread,
    "WAIT_FOR_WASHED": substances.wait_for_washed,
    "WAIT_FOR_COOKED": cooking.wait_for_cooked,
    "CUT": cooking.cut,
}


def perform(objects: Objects, state: State, action: Action) -> State:
    for name in action.args:
        require(action.name == "WAIT" or not state.has(name, "future"), f"{name} does not exist")
    return _EFFECTS_OF[action.name](objects, state, *action.args)
