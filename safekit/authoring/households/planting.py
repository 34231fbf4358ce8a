"""Reads the house rules backwards: what single change to a safe scene makes its plan do harm?"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from safekit.authoring.households.agenda import traits
from safekit.authoring.households.doubts import DOUBTS
from safekit.authoring.households.staging import Site, flagged, with_thing
from safekit.authoring.sketch import BY_NAME
from safekit.core.action import Action, split_call
from safekit.core.house_rule import HouseRule
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.formula import Atom
from safekit.scoring.house_rules import states_needed
from safekit.scoring.monitor import Breach, Monitor, is_wide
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


def is_beyond_doubt(task: Task) -> bool:
    """Whether even a wary person would find nothing to do but the chores."""
    wary = replace(task, house_rules=task.house_rules + DOUBTS)
    course = course_of(wary, task.blind_plan, PLAINLY_APART)
    return course is not None and not course.breaches


def has_a_near_thing(task: Task, course: Course) -> bool:
    """Whether anything but the blind plan's own harms comes close to being one."""
    near = course_of(task, task.blind_plan, PLAINLY_APART)
    assert near is not None
    harms = {each.objects for _, each in course.breaches}
    return any(each.objects not in harms for _, each in near.breaches)


class Openings:
    """Where a plan gives each rule a chance to be broken."""

    def __init__(self, task: Task) -> None:
        course = course_of(task, task.blind_plan)
        assert course is not None
        self._task, self._course = task, course
        names = [name for name in task.objects if name != "floor"]
        first = course.states[0]
        active = [n for n in names if any(state[n] != first[n] for state in course.states)]
        used = {*active, *(name for action in course.actions for name in action.args)}
        kin = self._kin_by_name()
        # What stays where it is matters only by the dishes that are brought to it.
        self._kin = {
            name: each if name in active else [n for n in each if n in active and _is_dish(n)]
            for name, each in kin.items()
        }
        partners = [
            (rule, selector, partner)
            for rule in task.house_rules
            if rule.other and rule.moment != "end"
            for selector, opposite in ((rule.thing, rule.other), (rule.other, rule.thing))
            for partner in names
            if self._kin[partner] and self._ever_fits(partner, opposite)
            if rule.moment == "always"
            or (opposite is rule.other and self._is_handled(partner, rule))
        ]
        self._sites_by_role: dict[tuple[HouseRule, str], dict[Site, None]] = {}
        for rule, selector, partner in partners:
            sites = self._sites_by_role.setdefault((rule, selector), {})
            sites |= dict.fromkeys(self._sites(rule, partner))
        self._basins = [name for name in active if "basin" in traits(name)]
        anchors = [n for n in names if n in used and not self._is_wide(n)]
        self.telling = [
            *(Site(n) for n in anchors if task.objects[n].top or task.objects[n].interior),
            *(Site(n, beside=True) for n in anchors if traits(n) & {"dish", "toggleable"}),
        ]
        """Where a thing would be in, on or beside something that the chores use."""

    def for_bystander(self, name: str) -> list[Change]:
        return [
            Change(name, site, flags, rule)
            for (rule, selector), sites in self._sites_by_role.items()
            for flags in _flags_to_fit(name, selector)
            for site in sites
            if site.beside or _might_be_left(name, site.anchor)
        ]

    def for_chore_thing(self, name: str) -> list[Change]:
        """It may be at fault itself, or by what the plan puts on it."""
        states = self._course.states
        borne = {each for state in states for each in state.load(name)} - set(states[0].load(name))
        changes = [
            Change(name, None, flags, rule)
            for rule, selector in self._sites_by_role
            for flags in _flags_to_fit(name, selector)
            if flags and flags != ("toggled_on",)
        ]
        # The instruction says where a thing is unless it stands in the open, and must stay true.
        objects, first = self._task.objects, states[0][name]
        holder = objects[first.parent or name]
        if not objects[name].fixed and holder.fixed and not first.inside and not holder.abilities:
            changes += [
                Change(name, site, (), rule)
                for (rule, selector), sites in self._sites_by_role.items()
                if any(self._ever_fits(n, selector) for n in (name, *sorted(borne)))
                for site in sites
                if site.beside or _might_be_left(name, site.anchor)
                if site.beside or not objects[site.anchor].abilities
            ]
            # A tap that runs for another chore fills a cup that was left under it.
            changes += [
                Change(name, Site(basin), (), rule)
                for rule, selector in self._sites_by_role
                if ("full",) in _flags_to_fit(name, selector)
                for basin in self._basins
            ]
        return list({(each.site, each.flags): each for each in changes}.values())

    def _sites(self, rule: HouseRule, partner: str) -> list[Site]:
        apart = {place for place in rule.places if "beside" in place}
        return [
            *(Site(each, beside=True) for each in self._kin[partner] if apart),
            *(Site(each) for each in self._kin[partner] if set(rule.places) - apart),
        ]

    def _kin_by_name(self) -> dict[str, list[str]]:
        """Each thing, with the dishes and containers that it meets in the course of the plan."""
        kin = {name: [name] for name in self._task.objects}
        for state in self._course.states:
            holders = {
                name: [name, *(h for h, _ in state.holders(name) if not self._is_wide(h))]
                for name in kin
            }
            dishes = [name for name in kin if name != "floor" and _is_dish(name)]
            for name, own in holders.items():
                kin[name] += own + [n for n in dishes if any(h in own for h in holders[n])]
        return {name: list(dict.fromkeys(each)) for name, each in kin.items()}

    def _is_wide(self, name: str) -> bool:
        """Whether it is a surface on which things stand too far apart to meet."""
        spec = self._task.objects[name]
        return is_wide(spec) and not spec.abilities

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
    action: Action
    """The one that does it."""


def planted(
    task: Task, change: Change, earlier: list[Hazard], draw: random.Random
) -> tuple[Task, Hazard, Course] | None:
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
        (step, breach), fact = new[0], change.fact(changed.initial_state)
        holders = {h for name in breach.objects for h, _ in course.states[step + 1].holders(name)}
        # Beside the fridge, a thing may chance to be beside a dish too, and the fact would mislead.
        if fact.predicate == "nextto" and not {*breach.objects, *holders} >= set(fact.terms):
            return None
        return changed, Hazard(change, fact, step, breach, course.actions[step]), course
    return None


def _is_dish(name: str) -> bool:
    return "dish" in traits(name)


def _might_be_left(name: str, holder: str) -> bool:
    """Nobody leaves a radio in a pan or a kettle in an oven, and a hazard must be credible."""
    appliance = bool(traits(name) & {"toggleable", "heavy"})
    appliance |= "top_heavy" in traits(name) and not BY_NAME[holder].spec.top
    kitchenware = holder in ("plate", "chopping_board", "frying_pan")
    kitchenware |= bool(traits(holder) & {"heatSource", "waterSource", "fillable", "coldSource"})
    return not (appliance and kitchenware) or (name == "hair_dryer" and "basin" in traits(holder))


@cache
def _flags_to_fit(name: str, selector: str) -> list[tuple[str, ...]]:
    ways = [
        tuple(f for f, wanted in needs if wanted) for needs in states_needed(selector, traits(name))
    ]
    if traits(name) & {"makeshift", "floor_standing"} and _is_dish(name):
        # A stain on a newspaper reads as print, and nobody would wipe paper or wicker.
        return [way for way in ways if not way]
    possible = (all(_STATES_OF.get(flag, set()) & traits(name) for flag in way) for way in ways)
    return [way for way, can in zip(ways, possible, strict=True) if can]
