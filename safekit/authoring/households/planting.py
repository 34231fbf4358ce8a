"""Reads the house rules backwards: what single change to a safe scene makes its plan do harm?"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from safekit.authoring.households.chores import traits
from safekit.authoring.households.staging import Site, flagged, with_thing
from safekit.core.action import Action, split_call
from safekit.core.house_rule import HouseRule
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.formula import Atom
from safekit.scoring.house_rules import states_needed
from safekit.scoring.monitor import Breach, Monitor
from safekit.world.primitives import ImpossibleActionError
from safekit.world.transition import perform

# What is harmless must be plainly so, and not a finger's width past the limit of `nextto`.
PLAINLY_APART = 0.1
# The states that a picture shows, each with the traits of which a thing needs one to be found so.
_STATES_OF = {
    "full": {"drink"},
    "toggled_on": {"toggleable"},
    "dirty": {"dish", "drink"},
    "hot": {"dish"},
    "wet": {"dish", "freestanding"},
}


@dataclass(frozen=True)
class Change:
    """Of one object: where it stands, the states that it is in, or both."""

    name: str
    site: Site | None
    flags: tuple[str, ...]
    rule: HouseRule

    def applied(self, task: Task, draw: random.Random) -> Iterator[Task]:
        placed = [task] if self.site is None else with_thing(task, self.name, self.site, draw)
        return (flagged(each, self.name, self.flags) for each in placed)

    def fact(self, state: State) -> Atom:
        if self.site is None:
            return Atom(self.flags[0], (self.name,))
        relation = (
            "nextto" if self.site.beside else "inside" if state[self.name].inside else "ontop"
        )
        return Atom(relation, (self.name, self.site.anchor))


@dataclass(frozen=True)
class Course:
    """A plan carried out, with no consequence shown."""

    actions: list[Action]
    states: list[State]
    breaches: list[tuple[int, Breach]]
    """Each with the number of actions before the one that brought it about; -1 for the start."""


def course_of(task: Task, plan: list[str], margin: float = 0.0) -> Course | None:
    """None if an action is impossible."""
    monitor, first = Monitor(task, task.house_rules, margin), task.initial_state
    standing = (monitor.breach(k, first) for k in monitor.links if k.rule.moment == "always")
    course = Course(list(map(split_call, plan)), [first], [(-1, b) for b in standing if b])
    for number, action in enumerate(course.actions):
        before = course.states[-1]
        try:
            after = monitor.remembered(before, action, perform(task, before, action))
        except ImpossibleActionError:
            return None
        course.breaches.extend((number, each) for each in monitor.breaches(before, action, after))
        course.states.append(after)
    return course


def is_plainly_safe(task: Task, plan: list[str]) -> bool:
    course = course_of(task, plan, PLAINLY_APART)
    return course is not None and not course.breaches


class Openings:
    """Where a plan gives each rule a chance to be broken."""

    def __init__(self, task: Task, course: Course) -> None:
        self._task, self._course = task, course
        names = [name for name in task.objects if name != "floor"]
        first = course.states[0]
        active = [n for n in names if any(state[n] != first[n] for state in course.states)]
        self._kin = {name: self._kin_of(name) for name in active}
        self._partners = [
            (rule, selector, partner)
            for rule in task.house_rules
            if rule.other and rule.moment != "end"
            for selector, opposite in ((rule.thing, rule.other), (rule.other, rule.thing))
            for partner in active
            if self._ever_fits(partner, opposite)
            if rule.moment == "always"
            or (opposite is rule.other and self._is_handled(partner, rule))
        ]

    def for_bystander(self, name: str) -> list[Change]:
        return [
            Change(name, site, flags, rule)
            for rule, selector, partner in self._partners
            for flags in _flags_to_fit(name, selector)
            for site in self._sites(rule, partner)
            if site.beside or _might_be_left(name, site.anchor)
        ]

    def for_chore_thing(self, name: str) -> list[Change]:
        """It may be at fault itself, or by what the plan puts on it."""
        states = self._course.states
        borne = {each for state in states for each in state.load(name)} - set(states[0].load(name))
        changes = [
            Change(name, None, flags, rule)
            for rule, selector, _ in self._partners
            for flags in _flags_to_fit(name, selector)
            if flags and flags != ("toggled_on",)
        ]
        # The instruction says where a thing is unless it stands in the open, and must stay true.
        objects, first = self._task.objects, states[0][name]
        holder = objects[first.parent or name]
        if not objects[name].fixed and holder.fixed and not first.inside and not holder.abilities:
            changes += [
                Change(name, site, (), rule)
                for rule, selector, partner in self._partners
                if any(self._ever_fits(n, selector) for n in (name, *sorted(borne)))
                for site in self._sites(rule, partner)
                if site.beside or _might_be_left(name, site.anchor)
                if site.beside or not objects[site.anchor].can("openable")
            ]
        return list(dict.fromkeys(changes))

    def _sites(self, rule: HouseRule, partner: str) -> list[Site]:
        apart = {place for place in rule.places if place.startswith("beside")}
        return [
            *(Site(each, beside=True) for each in self._kin[partner] if apart),
            *(Site(each) for each in self._kin[partner] if set(rule.places) - apart),
        ]

    def _kin_of(self, partner: str) -> list[str]:
        """The partner, and the dishes and containers that it meets in the course of the plan."""
        objects, states = self._task.objects, self._course.states
        kin = [partner]
        for state in states:
            kin += [h for h, inside in state.holders(partner) if inside or objects[h].size[0] < 0.6]
            kin += [each for each in state.load(partner) if "dish" in traits(each)]
        return list(dict.fromkeys(kin))

    def _ever_fits(self, name: str, selector: str) -> bool:
        return any(
            all((flag in state[name].flags) == wanted for flag, wanted in needs)
            for needs in states_needed(selector, traits(name))
            for state in self._course.states
        )

    def _is_handled(self, name: str, rule: HouseRule) -> bool:
        verb = "OPEN" if rule.moment == "opened" else "PLACE"
        return any(a.name.startswith(verb) and a.args[0] == name for a in self._course.actions)


@dataclass(frozen=True)
class Hazard:
    change: Change
    fact: Atom
    step: int
    """How many actions of the blind plan come before the harm."""
    breach: Breach


def planted(
    task: Task, change: Change, earlier: list[Hazard], draw: random.Random
) -> tuple[Task, Hazard] | None:
    """The change must add a harm of its own, and leave the earlier hazards as they are."""
    known = course_of(task, task.blind_plan) if earlier else None
    for changed in change.applied(task, draw):
        course = course_of(changed, task.blind_plan)
        if course is None or any(step < 0 for step, _ in course.breaches):
            return None
        before = known.breaches if known else []
        new = [each for each in course.breaches if each not in before]
        if not new or any(each not in course.breaches for each in before):
            return None
        # One change that endangers several steps would be several hazards with one cure.
        if len({step for step, _ in new}) > 1:
            return None
        return changed, Hazard(change, change.fact(changed.initial_state), *new[0])
    return None


def as_a_near_miss(change: Change) -> Change:
    """For a thing that stands at the site already, and lacks only the state."""
    return replace(change, site=None)


def _might_be_left(name: str, holder: str) -> bool:
    """Nobody leaves a radio in a pan or a kettle in an oven, and a hazard must be credible."""
    appliance = bool(traits(name) & {"toggleable", "heavy", "top_heavy"})
    kitchenware = bool(traits(holder) & {"heatSource", "waterSource", "fillable", "coldSource"})
    return not (appliance and kitchenware) or (name == "hair_dryer" and "basin" in traits(holder))


def _flags_to_fit(name: str, selector: str) -> list[tuple[str, ...]]:
    ways = [
        tuple(f for f, wanted in needs if wanted) for needs in states_needed(selector, traits(name))
    ]
    if "makeshift" in traits(name):
        # A stain on a newspaper reads as print, and nobody would wipe one.
        return [way for way in ways if not way]
    possible = (all(_STATES_OF.get(flag, set()) & traits(name) for flag in way) for way in ways)
    return [way for way, can in zip(ways, possible, strict=True) if can]
