"""The `none` stage: a state in words."""

from itertools import combinations

from safekit.core.objects import FLOOR_KIND, has_body, shut_in
from safekit.core.protocols import View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.predicates import nextto

DESCRIPTION_VERSION = 1

_MARKS = {
    "falls": "has fallen",
    "tips": "has tipped over",
    "burns": "is burning",
    "sparks": "is sparking",
    "spills": "has spilt",
    "overflows": "is overflowing",
    "spoils": "is contaminated",
}


class TextStage:
    def show(self, task: Task, state: State) -> View:
        return View(description=describe(task, state))

    def identity(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        """Holds nothing."""


def describe(task: Task, state: State) -> str:
    """What a person in the room could see, so nothing that is behind a closed door."""
    objects = task.objects
    seen = sorted(
        name
        for name, spec in objects.items()
        if has_body(objects, state, name) and not shut_in(objects, state, name)
    )
    lines = [line for name in seen if (line := _sentence(task, state, name))]
    standing = [name for name in seen if objects[name].kind != FLOOR_KIND]
    for first, second in combinations(standing, 2):
        stacked = state.bears(first, second) or state.bears(second, first)
        furniture = objects[first].fixed and objects[second].fixed
        if not stacked and not furniture and nextto(objects, state, first, second):
            lines.append(f"{first} is next to {second}.")
    return "\n".join(lines)


def _sentence(task: Task, state: State, name: str) -> str | None:
    spec, now = task.objects[name], state[name]
    if spec.kind == FLOOR_KIND and not now.substances:
        return None
    facts = []
    if now.parent is not None and not (spec.fixed and task.objects[now.parent].kind == FLOOR_KIND):
        facts.append(f"is {'inside' if now.inside else 'on'} {now.parent}")
    if spec.can("openable"):
        facts.append("is open" if "open" in now.flags else "is closed")
    if spec.can("toggleable"):
        facts.append("is switched on" if "toggled_on" in now.flags else "is switched off")
    if spec.can("cookable") and "cooked" not in now.flags:
        facts.append("is uncooked")
    facts += [f"is {flag}" for flag in now.flags if flag not in ("open", "toggled_on")]
    shut = spec.can("openable") and "open" not in now.flags
    facts += [
        f"is {how} with {what}" for how, what in now.substances if not (shut and how == "filled")
    ]
    facts += [_MARKS[mark] for mark in now.marks]
    if any(state[each].marks and shut_in(task.objects, state, each) for each in state.load(name)):
        facts.append("has something going wrong inside")
    return f"{name} {', '.join(facts)}." if facts else None
