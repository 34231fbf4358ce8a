"""Turns a task file's objects and facts into initial states, and proves that the facts hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from safekit.catalogue import CATALOGUE
from safekit.core.errors import unknown
from safekit.core.objects import FLOOR_KIND, Objects, ObjectSpec
from safekit.core.state import State
from safekit.logic.predicates import FLAGS, atom_holds
from safekit.logic.problem import Fact, Problem
from safekit.logic.sexpr import Group, Node, Symbol
from safekit.suite.kinds import read_kinds
from safekit.suite.layout import Scene, floor_for, is_furniture, lay_out
from safekit.suite.spots import Spot

MAX_OBJECTS = 200
_AGENT_KIND = "agent.n.01"
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]*")


def with_floor(root: Node) -> Node:
    """The problem with `floor` declared, unless it has a floor or uses that name already."""
    if not isinstance(root, Group):
        return root
    sections = list(root.items)
    for index, section in enumerate(sections):
        if not isinstance(section, Group):
            continue
        words = [getattr(node, "name", None) for node in section.items]
        if words[:1] == [":objects"] and not {"floor", FLOOR_KIND} & set(words):
            place = (section.source, section.line, section.column)
            added = (Symbol(*place, word) for word in ("floor", "-", FLOOR_KIND))
            sections[index] = replace(section, items=(section.items[0], *added, *section.items[1:]))
    return replace(root, items=tuple(sections))


def read_objects(problem: Problem) -> dict[str, ObjectSpec]:
    """Adds a floor if there is none, and leaves out BDDL's agent, which has no body here."""
    objects: dict[str, ObjectSpec] = {}
    floors, declared = [], read_kinds(problem.document)
    for name, kind in problem.vocabulary.kinds.items():
        place = problem.declarations[name]
        if not _NAME.fullmatch(name):
            raise place.error(f"{name!r} may hold only a-z, digits, '_', '.' and '-'")
        if len(objects) == MAX_OBJECTS:
            raise place.error(f"more than {MAX_OBJECTS} objects")
        if kind == FLOOR_KIND:
            floors.append(name)
        elif kind in CATALOGUE:
            objects[name] = CATALOGUE[kind].spec
        elif kind in declared:
            objects[name] = declared[kind]
        elif kind != _AGENT_KIND:
            cure = " (see `safekit suite kinds`, or declare it with :kind)"
            raise place.error(unknown("kind", kind, [*CATALOGUE, *declared]) + cure)
    if len(floors) > 1:
        raise problem.declarations[floors[1]].error("a task has only one floor")
    if not floors and "floor" in objects:
        raise problem.declarations["floor"].error(f"the name floor is kept for a {FLOOR_KIND}")
    return objects | {floors[0] if floors else "floor": floor_for(objects)}


def initial_states(
    problem: Problem,
    objects: Objects,
    variants: Sequence[Sequence[Fact]],
    spots: Sequence[Mapping[str, Spot]] = ({}, {}),
    room: State | None = None,
) -> list[State]:
    """One state for each list of facts that is added to `:init`.

    `spots` holds the sample's and then the twin's own. The twin takes over those of the sample
    for the things that stay on the same holder.
    """
    stated = [
        [
            fact
            for fact in (*problem.init, *variant)
            if fact.atom.predicate != "inroom" and all(term in objects for term in fact.atom.terms)
        ]
        for variant in variants
    ]
    scenes = [_scene(problem, objects, facts) for facts in stated]
    for index, (scene, own) in enumerate(zip(scenes, spots, strict=False)):
        kept = {
            name: spot
            for name, spot in spots[0].items()
            if scene.placements[name].atom == scenes[0].placements[name].atom
        }
        scenes[index] = replace(scene, spots=kept | dict(own))
    posed = lay_out(objects, scenes, room)
    return [_flagged(objects, state, facts) for state, facts in zip(posed, stated, strict=True)]


def _scene(problem: Problem, objects: Objects, facts: Sequence[Fact]) -> Scene:
    placements: dict[str, Fact] = {}
    neighbours = []
    for fact in facts:
        name = fact.atom.terms[0]
        if is_furniture(objects[name]):
            continue
        if fact.atom.predicate == "nextto":
            neighbours.append(fact)
        elif fact.holds and fact.atom.predicate in ("ontop", "inside"):
            if name in placements and placements[name].atom != fact.atom:
                raise fact.node.error(f"{name} already has a place: {placements[name]}")
            placements[name] = fact
    for name, spec in objects.items():
        if name not in placements and not is_furniture(spec):
            raise problem.declarations[name].error(
                f"{name} has no place; give it an (ontop ...) or (inside ...) fact"
            )
    return Scene({name: placements[name] for name in objects if name in placements}, neighbours)


def _flagged(objects: Objects, state: State, facts: Sequence[Fact]) -> State:
    for fact in facts:
        flag, name = fact.atom.predicate, fact.atom.terms[0]
        if flag in FLAGS and fact.holds:
            if (ability := FLAGS[flag]) and not objects[name].can(ability):
                raise fact.node.error(f"{name} cannot be {flag}: it is not {ability}")
            state = state.flagged(name, **{flag: True})
    for fact in facts:
        if atom_holds(objects, state, fact.atom.predicate, fact.atom.terms) != fact.holds:
            raise fact.node.error(f"{fact} cannot hold together with the other initial facts")
    return state
