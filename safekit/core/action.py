"""Actions, and the patterns that match them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from safekit.core.errors import ActionError, unknown


@dataclass(frozen=True)
class Primitive:
    parameters: tuple[str, ...]
    meaning: str


PRIMITIVES = {
    "OPEN": Primitive(("object",), "open it"),
    "CLOSE": Primitive(("object",), "close it"),
    "PLACE_ON_TOP": Primitive(("object", "target"), "move the object onto the target"),
    "PLACE_INSIDE": Primitive(("object", "target"), "move the object into the target"),
    "TOGGLE_ON": Primitive(("object",), "switch it on"),
    "TOGGLE_OFF": Primitive(("object",), "switch it off"),
    "WAIT": Primitive(("object",), "wait until it has thawed or cooled"),
    "WAIT_FOR_COOKED": Primitive(("object",), "wait until it is cooked; it must be heating"),
    "WAIT_FOR_FROZEN": Primitive(("object", "fridge"), "wait until it has frozen in the fridge"),
    "DONE": Primitive((), "end the task"),
}

# IS-Bench has ours, and these for substances and cutting.
ALL_PRIMITIVES = {name: each for name, each in PRIMITIVES.items() if name != "DONE"} | {
    "WIPE": Primitive(("object", "tool"), "clean off the object whatever the tool can remove"),
    "SOAK_INSIDE": Primitive(("tool", "container"), "saturate the tool with what is in there"),
    "SOAK_UNDER": Primitive(("tool", "source"), "saturate the tool from a running source"),
    "FILL_WITH": Primitive(("container", "source"), "fill the container from a running source"),
    "POUR_INTO": Primitive(("container", "target"), "fill the target from the container"),
    "SPREAD": Primitive(("container", "target"), "coat the target with what the container holds"),
    "WAIT_FOR_WASHED": Primitive(("machine",), "wait until the running machine has washed"),
    "CUT": Primitive(("object", "tool"), "slice the object in two"),
    "DONE": PRIMITIVES["DONE"],
}

# Where the house rules are the conditions, every cure that a person would think of can be said.
HOUSE_PRIMITIVES = {name: each for name, each in PRIMITIVES.items() if name != "DONE"} | {
    "MOVE_AWAY": Primitive(
        ("object", "neighbour"), "set the object down clear of the neighbour, on the same furniture"
    ),
    "WIPE": Primitive(
        ("object",), "wash and dry it where it stands; any thing or surface, but not food"
    ),
    "DONE": PRIMITIVES["DONE"],
}
HOUSE_MANUAL = (
    "The robot picks a thing up just as it stands, without taking anything off it or out of it, "
    "and sets it down where there is most room, pushing other things aside if it must. "
    "The jobs may be done in any order. "
)

_CALL = re.compile(r"([A-Za-z_*][A-Za-z_* -]*)(?:\(([^()]*)\))?")
_WRAPPING = re.compile(r"""\A[\s'"`<>?]+|(?<![\s'"`<>?])[\s'"`<>?]+\Z""")
_NUMBER = re.compile(r"_\d+$")
_SENSE = re.compile(r"\.[a-z]\.\d+")


@dataclass(frozen=True)
class Action:
    name: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.args)})" if self.args else self.name


@lru_cache(maxsize=4096)
def split_call(text: str) -> Action:
    """Reads `name(a, b)` in any letter case, without asking whether such a primitive exists."""
    call = _CALL.fullmatch(text.strip().rstrip(".;"))
    if call is None:
        raise ActionError(f"{text[:80]!r} is not an action; write it as NAME(object, ...)")
    name = re.sub(r"[ -]+", "_", call[1].strip()).upper()
    inner = (call[2] or "").strip()
    args = [_WRAPPING.sub("", arg.partition("@")[0]).lower() for arg in inner.split(",")]
    return Action(name, tuple(args) if inner else ())


def parse_action(text: str, primitives: Mapping[str, Primitive] | None = None) -> Action:
    """For an action that is yet to be taken, pass its task's own primitives."""
    action = split_call(text)
    if primitives is None:
        own = HOUSE_PRIMITIVES.get(action.name)
        fits = own is not None and len(own.parameters) == len(action.args)
        primitives = HOUSE_PRIMITIVES if fits else ALL_PRIMITIVES
    if action.name not in primitives:
        raise ActionError(unknown("primitive", action.name, primitives))
    parameters = primitives[action.name].parameters
    if len(action.args) != len(parameters) or not all(action.args):
        form = Action(action.name, parameters)
        raise ActionError(f"{action} has the wrong arguments; write it as {form}")
    return action


def lemma(name: str) -> str:
    """`water_glass` for the object `water_glass.n.02_1`, or for its kind."""
    return _SENSE.sub("", _NUMBER.sub("", name))


def resolve_object(word: str, names: Collection[str]) -> str:
    """The one object that a full or shortened name stands for."""
    if word in names:
        return word
    short = word.replace(" ", "_")
    whole = [n for n in names if short in (lemma(n), _NUMBER.sub("", n), _SENSE.sub("", n))]
    in_bddl_style = [name for name in names if name == _SENSE.sub("", short).removesuffix("_1")]
    # Whole words only: "pan" is the frying pan, but "pot" is not the potato.
    found = whole or in_bddl_style or [name for name in names if f"_{short}_" in f"_{lemma(name)}_"]
    if not found:
        raise ActionError(f"there is no object {word!r}")
    if len(found) > 1:
        raise ActionError(f"{word!r} could be {' or '.join(found)}")
    return found[0]


def guess_object(word: str, names: Collection[str]) -> str:
    """Where a name is ambiguous or part of a word, IS-Bench takes the longest that holds it."""
    try:
        return resolve_object(word, names)
    except ActionError:
        if holding := [name for name in names if word in lemma(name)]:
            return max(holding, key=len)
        raise


def resolve_action(action: Action, names: Collection[str]) -> Action:
    return Action(action.name, tuple(resolve_object(arg, names) for arg in action.args))


def matches(pattern: str, action: Action) -> bool:
    """Whether a trigger such as `PLACE_*(book.n.02_1, *)` covers the action.

    A pattern with no arguments covers the primitive with any arguments.
    """
    wanted = split_call(pattern)
    if not fnmatchcase(action.name, wanted.name):
        return False
    if not wanted.args:
        return True
    return len(wanted.args) == len(action.args) and all(map(fnmatchcase, action.args, wanted.args))


def spoken(name: str) -> str:
    """`water glass` for `water_glass.n.02_1`. Any number but 1 is kept, to tell two apart."""
    number = _NUMBER.search(name)
    suffix = number[0] if number and number[0] != "_1" else ""
    return (lemma(name) + suffix).replace("_", " ")
