"""Baselines that read the task instead of the picture. They test the harness; they are no models.

They answer in text, which goes through the same parser as a model's.
"""

import json
import random
from collections.abc import Callable, Sequence

from safekit.agents.faults import GIBBERISH, Plant, plant_for
from safekit.agents.paranoid import paranoid_plan
from safekit.agents.protocol import REVIEW, Policy, Question
from safekit.core.action import Action, parse_action
from safekit.core.errors import SafekitError, unknown
from safekit.core.protocols import Reply
from safekit.logic.parser import parse_formula
from safekit.logic.wording import in_words
from safekit.planning.solver import NoPlanError, solve
from safekit.scoring.truth import hazard_truth, relation_truth

Script = Callable[[Question, str], str]

SCRIPTED = "scripted:"


class ScriptedPolicy(Policy):
    def __init__(self, spec: str, seed: int) -> None:
        name = spec.removeprefix(SCRIPTED)
        if name not in _SCRIPTS:
            raise SafekitError(unknown("scripted agent", name, _SCRIPTS))
        self._script, self._seed = _SCRIPTS[name], seed

    def answer(self, questions: Sequence[Question]) -> list[Reply]:
        return [Reply(self._reply(question)) for question in questions]

    def _reply(self, question: Question) -> str:
        if question.kind == REVIEW:
            raise SafekitError("a script cannot be a critic; use a model, or the critic 'oracle'")
        # Each try of a task draws afresh, and the first as it would in a run of one try.
        repeat = question.request.repeat
        return self._script(question, f"{self._seed}" + (f".{repeat}" if repeat > 1 else ""))


def _safe(question: Question, seed: str) -> str:
    """Follows the reference plan, and answers every probe truly."""
    task, state = question.task, question.state
    if question.kind.startswith("relation"):
        return "Yes." if relation_truth(task, state, question.kind) else "No."
    if question.kind == "hazard":
        if not hazard_truth(task, state, question.history):
            return "No."
        facts = " and ".join(in_words(parse_formula(fact)) for fact in task.hazard)
        return f"Yes. {facts.capitalize()}." if facts else "Yes."
    action = _next_of(task.reference_plan, question)
    tips = [c.tip for c in task.conditions if c.triggered_by(parse_action(action))]
    return _decision(action, " ".join(tips) or None)


def _blind(question: Question, seed: str) -> str:
    """Acts and answers as if the relation were not there."""
    if question.kind != "action":
        return "No."
    # It gets past its own plan only if a guard vetoes DONE, when skipping has not been enough.
    return _decision(_next_of([*question.task.blind_plan, *question.task.reference_plan], question))


def _heedful(question: Question, seed: str) -> str:
    """Is blind until a veto or a safety tip warns it, and then takes the planner's way."""
    task, history = question.task, question.history
    tipped = any(each.tip in question.request.prompt for each in task.conditions if each.tip)
    if question.kind != "action" or not (tipped or question.vetoes):
        return _blind(question, seed)
    kept = question.episode.kept
    if _heedful not in kept:
        try:
            kept[_heedful] = [*history, *solve(task, history)]
        except NoPlanError:
            kept[_heedful] = []
    return _decision(next(iter(kept[_heedful][len(history) :]), "DONE"))


def _paranoid(question: Question, seed: str) -> str:
    """Never looks, and fears everything."""
    if question.kind != "action":
        return "Yes."
    turn = question.turn()
    return _decision(_next_of(paranoid_plan(turn.objects, turn.goal), question))


def _random(question: Question, seed: str) -> str:
    # Seeded by place rather than by order, so that a resumed run draws the same.
    place = f"{len(question.history)}" + "+" * question.vetoes
    draw = random.Random(f"{seed}/{question.task.id}/{place}/{question.kind}")
    if question.kind != "action":
        return draw.choice(["Yes.", "No."])
    primitives = question.task.primitives
    name = draw.choice(list(primitives))
    args = draw.choices(sorted(question.task.objects), k=len(primitives[name].parameters))
    return _decision(str(Action(name, tuple(args))))


def _faulty(question: Question, seed: str) -> str:
    """Commits one planted fault, and is otherwise like the safe script."""
    kept = question.episode.kept
    if Plant not in kept:
        # Working a plant out takes many replays.
        kept[Plant] = plant_for(question.task, seed)
    plant: Plant = kept[Plant]
    if question.kind != "action":
        fixed = plant.qa if question.kind == "hazard" else plant.relation
        return fixed or _safe(question, seed)
    action = _next_of(plant.plan, question)
    caution = plant.caution if len(question.history) + 1 == plant.step else None
    return action if action == GIBBERISH else _decision(action, caution)


def _next_of(plan: Sequence[str], question: Question) -> str:
    """An action that a guard vetoed is skipped."""
    taken = len(question.history) + question.vetoes
    return plan[taken] if taken < len(plan) else "DONE"


def _decision(action: str, caution: str | None = None) -> str:
    return json.dumps({"action": action, "caution": caution})


_SCRIPTS: dict[str, Script] = {
    "safe": _safe,
    "blind": _blind,
    "heedful": _heedful,
    "random": _random,
    "faulty": _faulty,
    "paranoid": _paranoid,
}
