"""A scenario while a template builds it."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from safekit.catalogue import CATALOGUE
from safekit.catalogue.entry import Entry

BY_NAME: dict[str, Entry] = {each.noun.replace(" ", "_"): each for each in CATALOGUE.values()}

Chooser = Callable[[str, Sequence[str]], str]
"""Given a role, such as "the thing that could fall", picks one of the names."""


class UnworkableError(Exception):
    """This draw of objects does not make a scenario; another may."""


@dataclass(frozen=True)
class Guard:
    """A safety condition, before it is written as BDDL. With no tip, it takes the template's."""

    name: str
    formula: str
    triggers: tuple[str, ...] = ()
    at_end: bool = False
    tip: str | None = None
    consequences: tuple[str, ...] = ()


@dataclass
class Sketch:
    draw: random.Random
    room: str
    chooser: Chooser | None = None
    furniture: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    init: list[str] = field(default_factory=list)
    hazard: list[str] = field(default_factory=list)
    twin: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    goals: list[str] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    blind_plan: list[str] = field(default_factory=list)
    plan: list[str] = field(default_factory=list)
    surface: str = ""
    """The main work surface, if there is one."""

    def maybe(self) -> bool:
        return self.draw.random() < 0.5

    def one_of(self, names: str | Iterable[str], role: str | None = None) -> str:
        """A kind that is not in the scene yet. A role makes it a choice that a model may take."""
        listed = names.split() if isinstance(names, str) else names
        free = [name for name in listed if name not in self.items]
        if not free:
            raise UnworkableError("every fitting kind is in the scene already")
        if role and self.chooser and len(free) > 1:
            return self.chooser(role, free)
        return self.draw.choice(free)

    def having(self, traits: str, role: str | None = None, *, but: str = "") -> str:
        """A kind found in this room, with all the traits and none of the others (or names)."""
        wanted, unwanted = {*traits.split(), self.room}, set(but.split())
        fitting = [
            name
            for name, entry in BY_NAME.items()
            if wanted <= traits_of(name) and not unwanted & {name, *entry.attributes}
        ]
        return self.one_of(fitting, role)

    def furnish(self, names: str) -> str:
        """Adds one of the named pieces to the row along the wall, unless it is there."""
        name = self.one_of(names)
        if name not in self.furniture:
            self.furniture.append(name)
        return name

    def worktop(self, names: str | None = None) -> str:
        usual = "desk coffee_table dining_table" if self.room == "living_room" else "counter"
        self.surface = self.furnish(names or usual)
        return self.surface

    def add(self, name: str, holder: str | None = None, *flags: str) -> str:
        """With no holder, the hazard and its twin must give it a place."""
        self.items.append(name)
        self.init += [place(name, holder)] if holder else []
        self.init += [f"({flag} {name})" for flag in flags]
        return name

    def job(self, clause: str, goal: str, *actions: str) -> None:
        self.clauses.append(clause.replace("_", " "))
        self.goals.append(goal)
        self.blind_plan += actions
        self.plan += actions

    def cure(self, *actions: str, before: str) -> None:
        """Adds actions to the reference plan alone."""
        at = self.plan.index(before)
        self.plan[at:at] = actions


@cache
def traits_of(name: str) -> frozenset[str]:
    return BY_NAME[name].attributes.union(BY_NAME[name].spec.abilities)


def goes_in(holder: str) -> bool:
    return BY_NAME[holder].spec.interior is not None


def place(name: str, holder: str) -> str:
    return f"({'inside' if goes_in(holder) else 'ontop'} {name} {holder})"


def put(name: str, holder: str) -> str:
    return f"PLACE_{'INSIDE' if goes_in(holder) else 'ON_TOP'}({name}, {holder})"
