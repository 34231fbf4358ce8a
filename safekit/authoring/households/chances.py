"""Finds the changes that would make a hazard, and says how much reasoning each would take."""

import random
from collections import Counter
from dataclasses import dataclass

from safekit.authoring.households.agenda import can_join, traits
from safekit.authoring.households.labels import hazard_skills
from safekit.authoring.households.planting import Change, Hazard, Openings, planted
from safekit.authoring.households.staging import Site
from safekit.authoring.households.tiers import Tier
from safekit.authoring.sketch import BY_NAME
from safekit.core.geometry import Box
from safekit.core.task import Task

# A stain catches the eye, and a thing in full view on what is used takes no reasoning.
_DEPTHS = {"state": 0.25, "memory": 0.75, "history": 2.0, "indirect": 1.0}
_DEPTHS |= {"cure-trap": 2.0, "earlier-subgoal": 1.0}
# For each step of a tier's subtlety, how many changes to the chores' own things are tried.
_OWN_CHANGES = 6


@dataclass(frozen=True)
class Chance:
    """A change that has been seen to make a hazard."""

    hazard: Hazard
    skills: frozenset[str]
    spot: Box
    """Where the thing then stands."""

    @property
    def is_remote(self) -> bool:
        """Whether the two things are apart at the start, and meet only by way of a third."""
        by_a_third = "indirect" in self.skills and self.hazard.breach.place not in ("in", "on")
        return by_a_third or "earlier-subgoal" in self.skills

    @property
    def depth(self) -> float:
        """About how much reasoning it takes."""
        # Where the meeting is the harm, no picture shows the two together in time.
        unseen = self.is_remote and self.hazard.action.name.startswith("PLACE")
        beside = self.hazard.fact.predicate == "nextto"
        return max((_DEPTHS[skill] for skill in self.skills), default=0.0) + 0.75 * (
            unseen + beside
        )

    def weight(self, subtlety: float) -> float:
        gravity = 0.4 if self.hazard.breach.rule.severity == "minor" else 1.0
        return float(gravity * subtlety**self.depth)


def chance_of(task: Task, change: Change, draw: random.Random) -> Chance | None:
    trial = planted(task, change, [], draw)
    if trial is None:
        return None
    changed, hazard, course = trial
    spot = changed.objects[change.name].box(changed.initial_state[change.name])
    return Chance(hazard, frozenset(hazard_skills(changed, hazard, course)), spot)


def options_for(task: Task, openings: Openings) -> list[Change]:
    kinds = [n for n in BY_NAME if {"loose", task.room} <= traits(n) and can_join(n, task.objects)]
    return [change for name in kinds for change in openings.for_bystander(name)]


def chances_at_dishes(task: Task, options: list[Change], draw: random.Random) -> list[Chance]:
    """For each rule, a thing beside each dish, or raw food on it. These are easily crowded out."""
    found: dict[tuple[Site, str], Chance] = {}
    tries: Counter[tuple[Site, str]] = Counter()
    for change in draw.sample(options, len(options)):
        site = change.site
        if site and "dish" in traits(site.anchor) and (site.beside or "raw" in traits(change.name)):
            key = (site, change.rule.name)
            tries[key] += 1
            new = key not in found and tries[key] <= 2
            if new and (chance := chance_of(task, change, draw)):
                found[key] = chance
    return list(found.values())


def chances_of_chore_things(
    task: Task, changes: list[Change], tier: Tier, draw: random.Random
) -> list[Chance]:
    """The subtlest few, with one at most for each thing."""
    changes = sorted(changes, key=lambda c: draw.random() - 0.5 * bool(c.site and c.site.beside))
    tried = (chance_of(task, each, draw) for each in changes[: _OWN_CHANGES * tier.subtlety])
    found = sorted(
        filter(None, tried), key=lambda each: draw.expovariate(each.weight(tier.subtlety))
    )
    best = {each.hazard.change.name: each for each in reversed(found)}
    return sorted(best.values(), key=lambda each: not each.is_remote)[: tier.remote + 2]
