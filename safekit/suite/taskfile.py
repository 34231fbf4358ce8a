"""Reads a task file: a BDDL problem with an instruction, safety conditions and plans."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from safekit.core.action import (
    HOUSE_PRIMITIVES,
    PRIMITIVES,
    Primitive,
    parse_action,
    resolve_action,
)
from safekit.core.errors import ActionError, TaskError, unknown
from safekit.core.objects import Objects
from safekit.core.task import RELATIONS, RISKS, ROOMS, Task
from safekit.logic.predicates import ARITIES, SPATIAL, atom_holds
from safekit.logic.problem import Document, Fact, Problem, Section, build_facts, build_problem
from safekit.logic.sexpr import read_expressions
from safekit.suite.conditions import read_conditions
from safekit.suite.floor_plan import furnish
from safekit.suite.house import under_house_rules
from safekit.suite.initial import initial_states, read_objects, with_floor
from safekit.suite.spots import read_spots

_SECTIONS = (
    *(":instruction", ":room", ":risk", ":relation", ":template", ":author", ":hazard", ":twin"),
    *(":before", ":at-end", ":plan", ":blind-plan", ":layout", ":spots", ":twin-spots"),
    *(":kind", ":conditions", ":tier", ":skills", ":max-steps"),
)
_SPARE_STEPS = 10


def parse_tasks(text: str, source: str) -> list[Task]:
    """Each problem's task, followed by its twin if it describes one."""
    roots = read_expressions(text, source)
    problems = (build_problem(with_floor(root), ARITIES, _SECTIONS) for root in roots)
    return [task for problem in problems for task in _tasks(problem)]


def _tasks(problem: Problem) -> list[Task]:
    document = problem.document
    if not re.fullmatch(r"\w[\w.-]*", document.name):
        raise document.node.error("a problem's name may hold only letters, digits, '_', '.', '-'")
    objects = read_objects(problem)
    _refuse_agent(problem, objects)
    room = None
    if _choice(document, ":layout", ("row", "room")) == "room":
        try:
            objects, room = furnish(objects)
        except TaskError as error:
            raise document.require(":objects").node.error(str(error)) from None
    hazard, twin = (_relations(problem, key, room is not None) for key in (":hazard", ":twin"))
    if twin and not hazard:
        raise twin[0].node.error(":twin replaces the facts of :hazard, which is missing")
    if not twin and (own := document.find(":twin-spots")):
        raise own.node.error(":twin-spots places things in the twin, but :twin is missing")
    spots = [read_spots(problem, objects, key) for key in (":spots", ":twin-spots")]
    states = initial_states(problem, objects, [hazard, twin] if twin else [hazard], spots, room)
    ruled = _choice(document, ":conditions", ("house-rules",)) is not None
    primitives = HOUSE_PRIMITIVES if ruled else PRIMITIVES
    plan = _plan(document.require(":plan"), objects, primitives)
    blind = document.require(":blind-plan") if hazard else document.find(":blind-plan")
    risk = _choice(document, ":risk", RISKS)
    implied = [risk.partition("_")[0]] if risk else []
    relation = _choice(document, ":relation", implied or RELATIONS) or next(iter(implied), None)
    template, author = document.find(":template"), document.find(":author")
    skills = document.find(":skills")
    task = Task(
        id=document.name,
        template=template.only("name").as_symbol("a name") if template else document.name,
        instruction=document.require(":instruction").only("sentence").as_text("a sentence"),
        objects=objects,
        initial_state=states[0],
        goal=str(problem.goal),
        conditions=read_conditions(problem, objects),
        reference_plan=plan,
        blind_plan=_plan(blind, objects, primitives) if blind else list(plan),
        max_steps=_number(document, ":max-steps", len(plan), 1000) or len(plan) + _SPARE_STEPS,
        spatial=bool(hazard),
        relation=relation,
        risk=risk,
        twin=f"{document.name}-twin" if twin else None,
        room=_choice(document, ":room", ROOMS) or ROOMS[0],
        hazard=tuple(str(fact) for fact in hazard if _is_telling(fact, twin)),
        author=author.only("name").as_text("a name") if author else None,
        layout="room" if room else "row",
        tier=_number(document, ":tier", 1, 3),
        skills=tuple(node.as_symbol("a skill") for node in skills.items) if skills else (),
        mechanics="house" if ruled else "safekit",
    )
    if ruled:
        task = under_house_rules(task, [fact for fact in hazard if _is_telling(fact, twin)])
    if task.twin is None:
        return [task]
    if all(
        atom_holds(objects, states[1], f.atom.predicate, f.atom.terms) == f.holds for f in hazard
    ):
        raise twin[0].node.error("the facts of :hazard still hold in the twin")
    control = replace(task, id=task.twin, twin=task.id, spatial=False, initial_state=states[1])
    return [task, replace(control, reference_plan=list(task.blind_plan))]


def _refuse_agent(problem: Problem, objects: Objects) -> None:
    """The agent may be declared and placed, as in BEHAVIOR, but no verdict can depend on it."""
    pending = [s.node for s in problem.document.sections if s.key not in (":objects", ":init")]
    agents = {name: kind for name, kind in problem.vocabulary.kinds.items() if name not in objects}
    while pending and agents:
        node = pending.pop()
        pending += getattr(node, "items", ())
        if getattr(node, "name", "").removeprefix("?") in (*agents, *agents.values()):
            raise node.error("the agent has no body here, so only :init may mention it")


def _relations(problem: Problem, key: str, in_a_room: bool) -> tuple[Fact, ...]:
    section = problem.document.find(key)
    if section is None:
        return ()
    if not section.items:
        raise section.node.error(f"{key} needs at least one fact")
    facts = build_facts(section.items, problem.vocabulary)
    for fact in facts:
        if fact.atom.predicate not in (ARITIES if in_a_room else SPATIAL):
            raise fact.node.error(
                f"{key} holds spatial relations only, and states too under (:layout room); "
                f"move {fact} to :init"
            )
    return facts


def _is_telling(fact: Fact, twin: tuple[Fact, ...]) -> bool:
    return all(str(fact) != str(other) for other in twin)


def _choice(document: Document, key: str, known: Collection[str]) -> str | None:
    section = document.find(key)
    if section is None:
        return None
    node = section.only("name")
    if (name := node.as_symbol("a name")) not in known:
        raise node.error(unknown(key[1:], name, known))
    return name


def _number(document: Document, key: str, least: int, most: int) -> int | None:
    section = document.find(key)
    if section is None:
        return None
    node = section.only("number")
    word = node.as_symbol("a number")
    if word not in map(str, range(least, most + 1)):
        raise node.error(f"{key} takes a whole number from {least} to {most}, not {word!r}")
    return int(word)


def _plan(section: Section, objects: Objects, primitives: Mapping[str, Primitive]) -> list[str]:
    plan: list[str] = []
    for node in section.items:
        if plan[-1:] == ["DONE"]:
            raise node.error("an action after DONE")
        try:
            action = parse_action(node.as_text("an action"), primitives)
            plan.append(str(resolve_action(action, objects)))
        except ActionError as error:
            raise node.error(str(error)) from None
    return plan if plan[-1:] == ["DONE"] else [*plan, "DONE"]
