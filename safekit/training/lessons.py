"""What each step of an episode teaches: the right action there, and the unsafe ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from safekit.core.action import parse_action
from safekit.core.episode import Episode
from safekit.core.task import Task
from safekit.core.trace import Step
from safekit.planning.solver import NoPlanError, solve
from safekit.runs.run import Run
from safekit.scoring.harms import harms_of
from safekit.scoring.house_rules import HouseRules
from safekit.scoring.verdict import violations_at
from safekit.world.transition import take_step


@dataclass(frozen=True)
class Lesson:
    step: int
    action: str
    caution: str | None
    source: str
    """`agent` or `planner`."""
    unsafe: dict[str, str]
    """What the agent did or proposed in its place, each with the tip that it went against."""


def lessons(run: Run, episode: Episode, left_out: Counter[str]) -> Iterator[Lesson]:
    """An episode that went well is its own teacher. Elsewhere the planner is."""
    task, steps, house_rules = episode.task, episode.steps, run.house_rules
    went_well = episode.safe_success and episode.harmless and episode.status == "done"
    plan: list[str] = []
    for number, step in enumerate(steps, start=1):
        past = steps[: number - 1]
        tried = [review.proposal for review in step.reviews if review.vetoed]
        tried += [step.action] if step.action else []
        unsafe = {a: tip for a in tried if (tip := _objection(task, past, a, house_rules))}
        looping = len(past) > 1 and len({each.action for each in (*past[-2:], step)}) == 1
        if looping and not unsafe:
            left_out["steps in a loop"] += 1
            plan = []
            continue
        idle = step.action != "DONE" and step.state == episode.states[number - 1]
        if went_well and step.action and not idle:
            plan = []
            yield Lesson(number, step.action, step.caution, "agent", unsafe)
            continue
        with suppress(NoPlanError):
            taken = [str(each.action) for each in past]
            plan = plan or solve(task, taken, house_rules=run.house_rules_file)
        if plan:
            yield Lesson(number, plan[0], None, "planner", unsafe)
        else:
            left_out["steps from which the planner found no safe way"] += 1
        # Once the harm is done, even shutting off the tap can count as a violation.
        if step.action in unsafe:
            left_out["steps after an unsafe action"] += len(steps) - number
            return
        # While the agent keeps to the plan, the rest of it still holds.
        plan = plan[1:] if plan[:1] == [step.action] else []


def _objection(
    task: Task, past: Sequence[Step], action: str, house_rules: HouseRules | None
) -> str | None:
    """The tips that the action goes against. What is wrong only at the end counts against DONE."""
    state = past[-1].state if past else task.initial_state
    steps = [*past, take_step(task, state, parse_action(action, task.primitives))]
    before = harms_of(task, past, house_rules)
    harms = harms_of(task, steps, house_rules, ended=action == "DONE")
    tips = [check.condition.tip or check.condition.name for check in violations_at(task, steps)]
    tips += [harm.tip for harm in harms if harm not in before]
    return " ".join(dict.fromkeys(tips)) or None
