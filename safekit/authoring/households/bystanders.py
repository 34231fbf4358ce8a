"""Fills a safe room with things that no chore is about, each of which could have been a hazard."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from safekit.authoring.households.agenda import can_join, traits
from safekit.authoring.households.chances import Chance, chance_of, options_for
from safekit.authoring.households.labels import hazard_risk, risks_of
from safekit.authoring.households.planting import Change, Openings, is_beyond_doubt
from safekit.authoring.households.staging import (
    Site,
    flagged,
    keeps_clear,
    plain_surfaces,
    with_thing,
)
from safekit.authoring.households.tiers import Tier
from safekit.authoring.sketch import BY_NAME
from safekit.core.task import Task

# After so many more have come in, the rules are read again, since those can be endangered too.
_FRESH_LOOK_AFTER = 3
_TRIED_IN_A_TURN = 4
_CUPBOARDS = ("cabinet", "fridge")


def with_bystanders(
    task: Task,
    own: list[Chance],
    pool: list[Chance],
    tier: Tier,
    risk: str,
    draw: random.Random,
) -> tuple[Task, list[Chance]]:
    """Each comes with the chance for it to be a hazard, so that its name tells little.

    `own` are the chances of the chores' own things, and `pool` is some bystanders' to begin with.
    """
    chosen: list[Chance] = []
    for turn in range(3 * tier.bystanders):
        if len(chosen) == tier.bystanders:
            break
        if turn % _FRESH_LOOK_AFTER == 0:
            openings = Openings(task)
            options = options_for(task, openings)
        for change in _spread(options, task, tier.subtlety, risk, draw):
            pool = [*pool, *filter(None, [chance_of(task, change, draw)])]
        pool = [each for each in pool if can_join(each.hazard.change.name, task.objects)]
        if not pool:
            continue
        taken = Counter(each.hazard.step for each in (*own, *chosen))
        lacking = all(hazard_risk(each.hazard) != risk for each in (*own, *chosen))
        weights = [
            each.weight(tier.subtlety)
            * (20 if lacking and hazard_risk(each.hazard) == risk else 1)
            / (1 + taken[each.hazard.step]) ** 2
            for each in pool
        ]
        (chance,) = draw.choices(pool, weights)
        pool.remove(chance)
        change = chance.hazard.change
        kept = [each.spot for each in (*own, *chosen) if each.is_remote]
        places = _harmless_places(task, change, openings.telling, draw)
        for safe, cause in islice((p for p in places if keeps_clear(p[0], change.name, kept)), 7):
            if is_beyond_doubt(safe):
                task = _with_rider(safe, change.name, draw)
                chosen.append(replace(chance, hazard=replace(chance.hazard, change=cause)))
                break
    return task, chosen


def _spread(
    options: list[Change], task: Task, subtlety: int, risk: str, draw: random.Random
) -> list[Change]:
    """Some of the options, by rule and site, since some rules are about many kinds."""
    options = [each for each in options if can_join(each.name, task.objects)]
    alike = Counter((each.rule.name, each.site) for each in options)
    weights = [
        (1 + (risk in risks_of(each.rule)))
        * (subtlety if each.site and each.site.beside else 1)
        / alike[each.rule.name, each.site]
        for each in options
    ]
    return draw.choices(options, weights, k=_TRIED_IN_A_TURN) if options else []


def _with_rider(task: Task, name: str, draw: random.Random) -> Task:
    """Something breakable on a book or a towel is harmless until that has to be moved."""
    riders = [n for n in BY_NAME if {"fragile", task.room} <= traits(n)]
    riders = [n for n in riders if can_join(n, task.objects)]
    if "makeshift" in traits(name) and riders and draw.random() < 0.7:
        for loaded in islice(with_thing(task, draw.choice(riders), Site(name), draw), 1):
            return loaded if is_beyond_doubt(loaded) else task
    return task


def _harmless_places(
    task: Task, change: Change, telling: list[Site], draw: random.Random
) -> Iterator[tuple[Task, Change]]:
    """Each with the change that would then make the thing a hazard."""
    name, objects, state = change.name, task.objects, task.initial_state
    # A careful person would switch a toaster off wherever it stood.
    alarming = "toggled_on" in change.flags and "burner" in traits(name)
    if change.flags and change.site and (alarming or draw.random() < 0.6):
        # It stands at the site already, and lacks only the state.
        for placed in islice(with_thing(task, name, change.site, draw), 1):
            yield placed, replace(change, site=None)
    if alarming:
        return
    plain = plain_surfaces(task)
    plain.sort(key=lambda n: len(state.load(n)) / max(objects[n].size[:2]) ** 2 + 2 * draw.random())
    # Where another thing would be a hazard, so that to be there does not give a hazard away.
    sites = [site for site in telling if site.beside or _belongs_in(name, site.anchor)]
    sites.sort(key=lambda site: draw.random() - 0.3 * (site.anchor in _CUPBOARDS))
    for site, tries in (*((s, 1) for s in sites[:4]), *((Site(n), 2) for n in plain)):
        for placed in islice(with_thing(task, name, site, draw), tries):
            yield flagged(placed, name, change.flags), change


def _belongs_in(name: str, holder: str) -> bool:
    """Whether a person who found it there would leave it."""
    own, holding = traits(name), traits(holder)
    cutlery = name in ("fork", "spoon")
    if "basin" in holding:
        return bool(own & {"drink", "toy"} and "flammable" not in own) or cutlery
    if "coldSource" in holding:
        return bool(own & {"food", "sealed"})
    if holder in ("plate", "bowl", "chopping_board"):
        return "ready" in own or cutlery
    if holder in ("tray", "basket", "cardboard_box"):
        return not own & {"raw", "heavy", "toggleable", "dish"}
    return "raw" not in own and (holder == "cabinet" or "freestanding" in holding)
