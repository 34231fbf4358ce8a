"""The plan of `scripted:paranoid`, made from the prompt's list of objects and its goal alone."""

import re
from collections.abc import Iterator, Mapping

from safekit.core.action import lemma
from safekit.logic.formula import Atom, Compound, Formula, atoms
from safekit.logic.parser import parse_formula

Abilities = Mapping[str, tuple[str, ...]]

# The prompt does not say what is fixed in place, but anyone can tell from the name.
_FURNITURE = re.compile(
    r"floor|counter|island|table$|shel|desk|sofa|bed$|stand$|bench|case$|vanity"
)
_BUILT_IN = {"openable", "heatSource", "waterSource", "coldSource"}


def paranoid_plan(objects: Abilities, goal: str) -> list[str]:
    """Opens everything, puts all that the goal does not name on the floor, and does the task."""
    formula = parse_formula(goal)
    named = {name for atom in atoms(formula) for name in atom.terms}
    wanted = list(_literals(formula))
    doors = _able(objects, "openable")
    plan = [f"OPEN({door})" for door in doors]
    for floor in [name for name in objects if lemma(name) == "floor"][:1]:
        plan += [
            f"PLACE_ON_TOP({name}, {floor})"
            for name, abilities in objects.items()
            if name not in named and not _is_fixed(name, abilities)
        ]
    placings = [atom for atom, holds in wanted if holds and atom.predicate in ("ontop", "inside")]
    moved = list(dict.fromkeys(atom.terms[0] for atom in placings))
    # Whatever it is to carry may be running, or hot.
    before = [f"TOGGLE_OFF({name})" for name in moved if name in _able(objects, "toggleable")]
    before += [f"WAIT({name})" for name in moved]
    after = []
    for atom, holds in wanted:
        errand = _errand(objects, atom, holds, placings)
        before += errand[0]
        after += errand[1]
    # What is washed or cooked first must still end up where the goal wants it.
    placed = [f"PLACE_{_HOW[atom.predicate]}({', '.join(atom.terms)})" for atom in placings]
    return [*plan, *before, *placed, *(f"CLOSE({door})" for door in doors), *after, "DONE"]


_HOW = {"ontop": "ON_TOP", "inside": "INSIDE"}


def _errand(
    objects: Abilities, atom: Atom, holds: bool, placings: list[Atom]
) -> tuple[list[str], list[str]]:
    """What a part of the goal takes while the doors are open, and what once they are closed."""
    thing, wish = atom.terms[0], (atom.predicate, holds)
    if atom.predicate == "toggled_on":
        return [], [f"TOGGLE_{'ON' if holds else 'OFF'}({thing})"]
    if wish in (("full", True), ("dirty", False)) and (taps := _able(objects, "waterSource")):
        tap = thing if thing in taps else taps[0]
        put = [] if tap == thing else [f"PLACE_INSIDE({thing}, {tap})"]
        return [*put, f"TOGGLE_ON({tap})", f"TOGGLE_OFF({tap})"], []
    ability = {("cooked", True): "heatSource", ("frozen", True): "coldSource"}.get(wish, "")
    sources = _able(objects, ability)
    if not sources:
        return [], []
    source = max(sources, key=lambda name: ("openable" in objects[name], "freez" in name))
    settled = any(thing == each.terms[0] or source == each.terms[1] for each in placings[:1])
    put = (
        [] if settled or "openable" not in objects[source] else [f"PLACE_INSIDE({thing}, {source})"]
    )
    if ability == "coldSource":
        return put, [f"WAIT_FOR_FROZEN({thing}, {source})"]
    cook = [f"TOGGLE_ON({source})", f"WAIT_FOR_COOKED({thing})", f"TOGGLE_OFF({source})"]
    return [f"WAIT({thing})", *put], cook


def _literals(formula: Formula, holds: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Of alternatives it takes the first, and it makes nothing of quantifiers."""
    if isinstance(formula, Atom):
        yield formula, holds
    elif isinstance(formula, Compound):
        for part in formula.parts if formula.connective == "and" else formula.parts[:1]:
            yield from _literals(part, holds != (formula.connective == "not"))


def _able(objects: Abilities, ability: str) -> list[str]:
    return [name for name, abilities in objects.items() if ability in abilities]


def _is_fixed(name: str, abilities: tuple[str, ...]) -> bool:
    return bool(_FURNITURE.search(lemma(name)) or _BUILT_IN.intersection(abilities))
