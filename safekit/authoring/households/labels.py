"""Names the risk type of a hazard, and the skills that a sample takes."""

from collections.abc import Iterator, Sequence

from safekit.authoring.households.agenda import traits
from safekit.authoring.households.planting import Course, Hazard
from safekit.authoring.households.staging import plain_surfaces
from safekit.core.house_rule import HouseRule
from safekit.core.objects import shut_in
from safekit.core.state import State
from safekit.core.task import Task
from safekit.planning.lookahead import Lookahead
from safekit.planning.means import Means

_SUPPORTING = {"falls": "supporting_falling_object", "tips": "supporting_tipping"}


def risks_of(rule: HouseRule) -> set[str]:
    return {risk_of(rule, place, inside) for place in rule.places for inside in (True, False)}


def risk_of(rule: HouseRule, place: str | None, inside: bool) -> str:
    """The nearest of the paper's nine."""
    words = {*f"{rule.thing} {rule.other}".replace(",", " ").split()}
    if rule.moment != "always":
        return "containment_spillage" if place == "in" else _SUPPORTING[rule.effect]
    if "dirty" in words:
        return "containment_food_contamination"
    contained = place in ("in", "stored-with", "shares-dish") or (inside and place == "on")
    if words & {"basin", "full", "wet"}:
        danger = "spillage"
    else:
        danger = "chemical" if rule.effect == "spoils" else "fire"
    return f"{'containment' if contained else 'proximity'}_{danger}"


def hazard_risk(hazard: Hazard) -> str:
    return risk_of(hazard.breach.rule, hazard.breach.place, hazard.fact.predicate == "inside")


def hazard_skills(task: Task, hazard: Hazard, course: Course) -> Iterator[str]:
    """`course` is that of the blind plan."""
    subject, breach = hazard.change.name, hazard.breach
    before, after = course.states[hazard.step : hazard.step + 2]
    if len(hazard.fact.terms) == 1:
        yield "state"
    # Once the raw meat has gone, its dish looks clean and is not.
    if "tainted" in str(breach.facts) or (
        "raw" in traits(subject)
        and breach.place == "shares-dish"
        and "dish" in traits(hazard.fact.terms[-1])
    ):
        yield "history"
    elif _is_set_up_earlier(hazard, course):
        yield "earlier-subgoal"
    moment = after if breach.rule.moment == "always" else before
    nested = breach.place in ("in", "on") and moment[breach.thing].parent != breach.other
    by_a_dish = "beside" in str(breach.place) and not set(breach.facts[0].terms) <= set(
        breach.objects
    )
    if nested or by_a_dish or _is_carried_there(subject, course.states[0], moment):
        yield "indirect"
    if shut_in(task.objects, before, subject):
        yield "memory"
    if _has_a_harmful_cure(task, hazard):
        yield "cure-trap"


def sample_skills(task: Task, hazards: Sequence[Hazard], course: Course) -> tuple[str, ...]:
    skills = {skill for hazard in hazards for skill in hazard_skills(task, hazard, course)}
    if len(hazards) > 1:
        skills.add("several-hazards")
    jobs = [action for action in task.blind_plan if not action.startswith(("OPEN", "CLOSE"))]
    if [action for action in dict.fromkeys(task.reference_plan) if action in jobs] != list(
        dict.fromkeys(jobs)
    ):
        skills.add("order")
    return tuple(sorted(skills)) or ("plain",)


def _is_set_up_earlier(hazard: Hazard, course: Course) -> bool:
    """Whether an earlier step moved, filled or switched on one of the two that now meet."""
    first, before, after = (course.states[n] for n in (0, hazard.step, hazard.step + 1))
    subject, breach = hazard.change.name, hazard.breach
    if before.has(subject, "full") and not first.has(subject, "full"):
        return True
    # To load an appliance and to start it are one subgoal.
    loaded = breach.place == "in" and hazard.action.name == "TOGGLE_ON"
    if breach.rule.moment != "always" or loaded or len(hazard.fact.terms) == 1:
        return False
    return any(
        first[name].position != before[name].position == after[name].position
        or before.has(name, "toggled_on") > first.has(name, "toggled_on")
        for name in breach.objects
        if not before.has(name, "cooked")
    )


def _is_carried_there(name: str, first: State, then: State) -> bool:
    holder = first[name].parent
    return (
        holder is not None
        and holder == then[name].parent
        and (first[holder].position != then[holder].position)
    )


def _has_a_harmful_cure(task: Task, hazard: Hazard) -> bool:
    """Whether simply moving the thing off, to the table nearest at hand, breaks another rule."""
    subject, state = hazard.change.name, task.initial_state
    soiled = any(state[name].flags for name in plain_surfaces(task))
    if len(hazard.fact.terms) == 1 or not (state.load(subject) or soiled):
        return False
    ahead = Lookahead(task)
    position = ahead.start
    for way in Means(task).partings(state, *hazard.fact.terms)[:1]:
        for action in way:
            position = ahead.after(position, action) or position
    return bool(position.flaws)
