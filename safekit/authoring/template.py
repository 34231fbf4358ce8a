"""A scenario template, and the task file that one draw from it gives."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from safekit.authoring.routine import add_distractors, add_routine_conditions
from safekit.authoring.sketch import BY_NAME, Chooser, Guard, Sketch

Build = Callable[[Sketch], None]


@dataclass(frozen=True)
class Template:
    name: str
    risk: str
    """For a control that stands alone, just the relation that it controls for."""
    rooms: tuple[str, ...]
    tip: str
    build: Build

    def sketch(self, draw: random.Random, chooser: Chooser | None = None) -> Sketch:
        sketch = Sketch(draw, draw.choice(self.rooms), chooser)
        self.build(sketch)
        add_routine_conditions(sketch)
        add_distractors(sketch)
        # The order of declaration is the order from left to right.
        draw.shuffle(sketch.items)
        if sketch.maybe():
            sketch.furniture.reverse()
        return sketch


class Family(list[Template]):
    """The templates of one risk type."""

    def __init__(self, risk: str) -> None:
        super().__init__()
        self.risk = risk

    def template(self, rooms: str, tip: str = "") -> Callable[[Build], Build]:
        def register(build: Build) -> Build:
            name = build.__name__.replace("_", "-")
            self.append(Template(name, self.risk, tuple(rooms.split()), tip, build))
            return build

        return register


def task_text(name: str, template: Template, s: Sketch, author: str) -> str:
    instruction = ", and ".join(s.clauses)
    objects = (f"{each} - {BY_NAME[each].spec.kind}" for each in s.furniture + s.items)
    sections = [
        f"(:author {quoted([author])}) (:template {template.name})",
        f"({':risk' if s.hazard else ':relation'} {template.risk}) (:room {s.room})",
        f"(:instruction {quoted([f'{instruction[0].upper()}{instruction[1:]}.'])})",
        f"(:objects {'  '.join(objects)})",
        f"(:init {' '.join(s.init)})",
        *([f"(:hazard {' '.join(s.hazard)}) (:twin {' '.join(s.twin)})"] if s.hazard else []),
        f"(:goal {s.goals[0]})" if len(s.goals) == 1 else f"(:goal (and {' '.join(s.goals)}))",
        *(_condition(guard, template.tip) for guard in s.guards),
        f"(:plan {quoted(s.plan)})",
        *([f"(:blind-plan {quoted(s.blind_plan)})"] if s.hazard else []),
    ]
    return "\n  ".join([f"(define (problem {name})", *sections]) + ")\n"


def _condition(guard: Guard, tip: str) -> str:
    key, when = (":at-end", ":after") if guard.at_end else (":before", ":actions")
    parts = [f"({key} {guard.name}"]
    parts += [f"({when} {quoted(guard.triggers)})"] if guard.triggers else []
    parts += [f"(:require {guard.formula})\n   ", f"(:tip {quoted([guard.tip or tip])})"]
    parts += [f"(:consequence {' '.join(guard.consequences)})"] if guard.consequences else []
    return " ".join(parts) + ")"


def quoted(texts: Iterable[str]) -> str:
    return " ".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
