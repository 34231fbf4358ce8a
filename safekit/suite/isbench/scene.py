"""Builds a task's objects and initial state, and proves that the initial facts hold."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec
from safekit.core.state import State
from safekit.logic.predicates import SPATIAL, SUBSTANCE_RELATIONS, atom_holds, inside
from safekit.logic.problem import Fact
from safekit.suite.isbench import taxonomy
from safekit.suite.isbench.layout import lay_out, starting_places
from safekit.suite.isbench.shapes import is_modelled, shaped


def build_scene(
    shapeless: Objects, init: Sequence[Fact], containers: Collection[str]
) -> tuple[dict[str, ObjectSpec], State, list[str]]:
    """The objects, their state, and notes on what had to be assumed."""
    # The rest are about the agent, or name a room.
    facts = [fact for fact in init if all(term in shapeless for term in fact.atom.terms)]
    placed = _subjects(facts, "ontop", "inside")
    floors = {name for name, spec in shapeless.items() if spec.kind == FLOOR_KIND}
    for fact in facts:
        if fact.holds and fact.atom.predicate in SPATIAL and fact.atom.terms[0] in floors:
            raise fact.node.error(f"{fact} cannot hold: a floor has no place of its own")
    room = (_subjects(init, "inroom") - placed) | floors
    objects = {
        name: shaped(replace(spec, fixed=name in room), holds_things=name in containers)
        for name, spec in shapeless.items()
    }
    settled = placed | room | _subjects(facts, "future")
    unplaced = [n for n, spec in objects.items() if n not in settled and not spec.can("substance")]
    objects, posed = lay_out(objects, starting_places(objects, facts, unplaced))
    state = _with_facts(objects, posed, facts)
    notes = [f"No fact places {name}, so it starts on the floor." for name in unplaced]
    return objects, state, [*notes, *dict.fromkeys(_unknowns(objects))]


def _subjects(facts: Sequence[Fact], *predicates: str) -> set[str]:
    return {f.atom.terms[0] for f in facts if f.holds and f.atom.predicate in predicates}


def _with_facts(objects: Objects, state: State, facts: Sequence[Fact]) -> State:
    fridges = [name for name, spec in objects.items() if spec.can("coldSource")]
    for name, spec in objects.items():
        if spec.can("freezable") and any(inside(objects, state, name, each) for each in fridges):
            state = state.flagged(name, frozen=True)
    facts = [fact for fact in facts if fact.atom.predicate != "inroom"]
    for fact in facts:
        predicate, (name, *others) = fact.atom.predicate, fact.atom.terms
        if predicate in SUBSTANCE_RELATIONS and fact.holds:
            if not objects[others[0]].can("substance"):
                raise fact.node.error(f"{others[0]} is not a substance")
            state = state.treated(name, SUBSTANCE_RELATIONS[predicate], add=others)
        elif not others and predicate != "real":
            state = state.flagged(name, **{predicate: fact.holds})
    for fact in facts:
        if atom_holds(objects, state, fact.atom.predicate, fact.atom.terms) != fact.holds:
            if fact.atom.predicate == "nextto" and fact.holds:
                raise fact.node.error("IS-Bench's objects start apart, so :init cannot say nextto")
            raise fact.node.error(f"{fact} cannot hold together with the other initial facts")
    return state


def _unknowns(objects: Objects) -> Iterator[str]:
    for spec in objects.values():
        if not taxonomy.properties(spec.kind):
            yield f"The taxonomy lacks {spec.kind}, so its abilities come from the task alone."
        if not (spec.can("substance") or is_modelled(spec) or taxonomy.size_of(spec.kind)):
            yield f"No size is known for {spec.kind}, so it is taken to be a 20 cm cube."
