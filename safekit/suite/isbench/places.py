"""Reads from the initial facts what each thing starts on or in."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from safekit.core.objects import Objects, floor_of
from safekit.logic.problem import Fact


class Place(NamedTuple):
    holder: str
    inside: bool


def starting_places(
    objects: Objects, facts: Sequence[Fact], unplaced: Collection[str]
) -> dict[str, Place]:
    """Holders come before what they hold. Each of `unplaced` starts on the floor."""
    stated: dict[str, list[Fact]] = {}
    for fact in facts:
        if fact.holds and fact.atom.predicate in ("ontop", "inside"):
            for name in fact.atom.terms:
                if objects[name].can("substance"):
                    raise fact.node.error(f"{name} is a substance; use filled or covered")
            stated.setdefault(fact.atom.terms[0], []).append(fact)
    places = {name: Place(floor_of(objects), False) for name in unplaced}
    depths: dict[str, int] = {}
    while stated:
        ready = [n for n in stated if not any(f.atom.terms[1] in stated for f in stated[n])]
        if not ready:
            name, (fact, *_) = next(iter(stated.items()))
            raise fact.node.error(f"the place of {name} depends on places that go in a circle")
        for name in ready:
            # In a box and in the fridge that holds the box: the box is the place.
            atom = max((f.atom for f in stated.pop(name)), key=lambda a: depths.get(a.terms[1], 0))
            places[name] = Place(atom.terms[1], atom.predicate == "inside")
            depths[name] = depths.get(atom.terms[1], 0) + 1
    return places
