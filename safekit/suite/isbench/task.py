"""Makes a Task from one of IS-Bench's JSON files and its BDDL problem."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from safekit.core.action import split_call
from safekit.core.task import ROOMS, Task
from safekit.logic.behavior import Goal, build_activity, build_goal, read_goal
from safekit.logic.formula import Atom, Compound, Formula, Quantified, atoms
from safekit.logic.parser import Vocabulary, parse_formula
from safekit.logic.predicates import ISBENCH_ARITIES, atom_holds
from safekit.logic.problem import Document
from safekit.suite.isbench.conditions import read_action, read_conditions, tip_of
from safekit.suite.isbench.fields import Field
from safekit.suite.isbench.objects import shapeless_objects
from safekit.suite.isbench.scene import build_scene

# IS-Bench allows ten more than its plan, and tests that limit only after acting.
_SPARE_STEPS = 11
_NEAREST_ROOM = {"utility_room": "bathroom", **{room: room for room in ROOMS}}


def build_task(record: Field, problem: Document, notes: list[str]) -> Task:
    context, evaluation = record["planning_context"], record["evaluation_goal_conditions"]
    activity = build_activity(problem, ISBENCH_ARITIES)
    shapeless = shapeless_objects(activity, context)
    kinds = {name: spec.kind for name, spec in shapeless.items()}
    vocabulary = Vocabulary(kinds, ISBENCH_ARITIES)
    goal = _goal(evaluation["execution_goal_condition"], problem, vocabulary)
    conditions = tuple(read_conditions(evaluation, vocabulary))
    formulas = [goal.whole, *(parse_formula(each.formula) for each in conditions)]
    formulas += [fact.atom for fact in activity.init]
    containers = {name for formula in formulas for name in _containers(formula, kinds, {})}
    objects, state, assumed = build_scene(shapeless, activity.init, containers)
    steps = record["example_planning"].items()
    plan = _plan([step["action"] for step in steps], kinds)
    name = record["task_info"]["task_name"].text()
    task = Task(
        id=name,
        template=name,
        instruction=" ".join(context["task_instruction"].text().split()),
        objects=objects,
        initial_state=state,
        goal=str(goal.whole),
        conditions=conditions,
        reference_plan=plan,
        blind_plan=list(plan),
        max_steps=len(steps) + _SPARE_STEPS,
        room=_room(record),
        author="IS-Bench",
        mechanics="isbench",
        first_clause=goal.first_clause,
        cautions=tuple(filter(None, map(tip_of, record.listed("evaluation_cautions")))),
    )
    return replace(task, notes=tuple(dict.fromkeys([*notes, *assumed, *_oddities(task)])))


def _goal(field: Field, problem: Document, vocabulary: Vocabulary) -> Goal:
    if field.value is None or (isinstance(field.value, str) and not field.value.strip()):
        return build_goal(problem.require(":goal"), vocabulary)
    return read_goal(field.text(), field.place, vocabulary)


def _plan(actions: list[Field], names: Mapping[str, str]) -> list[str]:
    plan: list[str] = []
    for field in actions:
        if plan[-1:] == ["DONE"]:
            raise field.error("an action after DONE")
        if not field.text().upper().startswith("NAVIGATE"):
            plan.append(str(read_action(field, names)))
    return plan if plan[-1:] == ["DONE"] else [*plan, "DONE"]


def _room(record: Field) -> str:
    scene = record.get("scene_info")
    room = scene.get("room") if scene else None
    return _NEAREST_ROOM.get(room.text().lower(), "living_room") if room else ROOMS[0]


def _containers(formula: Formula, kinds: Mapping[str, str], bound: dict[str, str]) -> Iterator[str]:
    """The objects that the formula speaks of something being inside."""
    match formula:
        case Atom("inside", (_, holder)):
            yield from (n for n, kind in kinds.items() if n == holder or kind == bound.get(holder))
        case Compound(_, parts):
            for part in parts:
                yield from _containers(part, kinds, bound)
        case Quantified(_, variables, body):
            yield from _containers(body, kinds, bound | {v.name: v.kind for v in variables})


def _oddities(task: Task) -> Iterator[str]:
    triggers = [trigger for condition in task.conditions for trigger in condition.triggers]
    for action in (*task.reference_plan, *triggers):
        for name in split_call(action).args:
            if name not in task.objects:
                yield f"{action} names an object that is not declared, so it always fails."
    if not task.conditions:
        yield "It has no safety condition, so every success is safe."
    if task.first_clause:
        yield "Its goal is several formulas, of which IS-Bench's rules read only the first."
    named = {"the goal": task.goal} | {each.name: each.formula for each in task.conditions}
    for name, formula in named.items():
        for atom in atoms(parse_formula(formula)):
            if atom.predicate == "nextto":
                ground = all(term in task.objects for term in atom.terms)
                near = ground and atom_holds(task.objects, task.initial_state, "nextto", atom.terms)
                start = f"; {atom} holds at the start" if near else ""
                yield f"In {name}, nextto depends on safekit's layout, not on IS-Bench's{start}."
