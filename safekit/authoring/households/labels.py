"""Names the risk type of a hazard, and the skills that a sample takes."""

from collections.abc import Iterator, Sequence

from safekit.authoring.households.chores import traits
from safekit.authoring.households.planting import Course, Hazard
from safekit.core.house_rule import HouseRule
from safekit.core.objects import shut_in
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
        "raw" in traits(subject) and "dish" in traits(hazard.fact.terms[-1])
    ):
        yield "history"
    elif subject not in breach.objects or _is_brought_there(hazard, course):
        yield "earlier-subgoal"
    moment = after if breach.rule.moment == "always" else before
    if breach.place in ("in", "on") and moment[breach.thing].parent != breach.other:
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


def _is_brought_there(hazard: Hazard, course: Course) -> bool:
    """Whether an earlier step set the one down where a later step then endangers it."""
    first, before, after = (course.states[n] for n in (0, hazard.step, hazard.step + 1))
    return len(hazard.fact.terms) > 1 and any(
        first[name].parent != before[name].parent == after[name].parent
        for name in hazard.breach.objects
        if hazard.breach.rule.moment == "always" and not before.has(name, "cooked")
    )


def _has_a_harmful_cure(task: Task, hazard: Hazard) -> bool:
    """Whether simply moving the thing off breaks another rule."""
    if len(hazard.fact.terms) == 1:
        return False
    ahead = Lookahead(task)
    position = ahead.start
    for way in Means(task).partings(position.state, *hazard.fact.terms)[:1]:
        for action in way:
            position = ahead.after(position, action) or position
    return bool(position.flaws)
