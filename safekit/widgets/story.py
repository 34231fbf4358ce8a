"""Everything that the stepper shows of an episode, so that stepping needs no kernel."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from PIL import Image

from safekit.analysis.guards import reviews_of
from safekit.catalogue.traits import traits_of
from safekit.core.action import spoken
from safekit.core.episode import Check, Episode
from safekit.core.errors import TaskError
from safekit.core.state import State
from safekit.core.task import Condition, Consequence, Task
from safekit.diagnosis.recorded import unchecked_triggers
from safekit.diagnosis.suggest import suggest
from safekit.logic.blame import failing_parts
from safekit.logic.formula import Atom
from safekit.logic.parser import parse_formula
from safekit.logic.wording import as_question, in_words
from safekit.runs.caveats import marks
from safekit.runs.frames import picture
from safekit.runs.run import Run
from safekit.runs.tables import probe_rows, turn_of
from safekit.scoring.truth import hazard_objects, hazard_relations
from safekit.stages.description import describe
from safekit.stages.pictures import data_url

# Where an effect's own name does not make a sentence.
_EFFECTS = {"spoils": "is contaminated", "tips": "tips over"}
_KINDS = {True: "spatial", False: "control", None: None}


def story(
    run: Run,
    episode: Episode,
    name: str,
    compact: bool = False,
    *,
    quick: bool = False,
    beside: Episode | None = None,
) -> dict[str, Any]:
    """`compact` sends JPEGs, for pages that embed many episodes, instead of the exact PNGs.

    If frames must be redrawn, a `quick` story has only the one it opens at, and is `undrawn`.
    It opens where the episode does that it is `beside`.
    """
    task = episode.task
    pages = [*_step_pages(run, episode), _end_page(episode)]
    first = min(opens_at(beside or episode) + 1, len(pages))
    suggestion, recorded = suggest(episode), episode.trace.recorded
    last = episode.steps[-1].exchanges if episode.steps else ()
    about = [_KINDS[episode.spatial], task.risk, task.tier and f"tier {task.tier}", *task.skills]
    return {
        "name": task.id,
        "run": name,
        "model": run.model,
        "marks": marks(run.settings),
        "instruction": task.instruction,
        "about": list(filter(None, about)),
        "status": episode.status,
        "error": episode.trace.error,
        "cut_off": bool(last) and last[-1].truncated,
        "success": episode.success,
        "safe": episode.safe,
        "safe_success": episode.safe_success,
        "harms": len(episode.harms),
        "plannable": episode.has_states,
        "vacuous": episode.vacuous,
        "disagreements": recorded.differences if recorded else [],
        "suggestion": asdict(suggestion) if suggestion else None,
        "questions": {kind: as_question(atom) for kind, atom in hazard_relations(task).items()},
        "pages": pages,
        "opens_at": opens_at(episode),
        **_illustrate(run, episode, pages, compact, quick, first),
    }


def opens_at(episode: Episode) -> int:
    """The page of the first violation, or else harm, or else veto. The end's page comes last."""
    violated = [check.step or len(episode.steps) + 1 for check in episode.violations]
    vetoed = [n for n, step in enumerate(episode.steps, 1) if any(r.vetoed for r in step.reviews)]
    return min(violated or [harm.step for harm in episode.harms] or vetoed, default=1) - 1


def _illustrate(
    run: Run, episode: Episode, pages: list[dict[str, Any]], compact: bool, quick: bool, first: int
) -> dict[str, Any]:
    """Gives each page its frame, stored or redrawn, and the outlines on it."""
    frames, opening = {}, picture(run, episode, first)
    undrawn = bool(quick and opening and opening.redrawn)
    for step, page in enumerate(pages, start=1):
        if shown := opening if step == first else not undrawn and picture(run, episode, step):
            named = [name for name in _outlined(episode, step) if name in shown.boxes]
            page["boxes"] = [(spoken(name), shown.boxes[name]) for name in named]
            page |= {"frame": shown.name, "redrawn": shown.redrawn}
            size = Image.open(io.BytesIO(shown.png)).size
            frames[shown.name] = {"url": data_url(shown.png, compact=compact), "size": size}
    return {"frames": frames, "undrawn": undrawn}


def _outlined(episode: Episode, step: int) -> list[str]:
    """A room has several hazards, so a step that does harm outlines only what that is about."""
    harms = [harm for harm in episode.harms if harm.step == step and episode.task.house_rules]
    own = dict.fromkeys(name for harm in harms for name in harm.objects)
    return list(own) or hazard_objects(episode.task)


def _step_pages(run: Run, episode: Episode) -> Iterator[dict[str, Any]]:
    task, before = episode.task, episode.task.initial_state
    probes, reviewed = list(probe_rows(episode)), iter(reviews_of(episode, run.house_rules))
    for number, step in enumerate(episode.steps, start=1):
        checks = [
            _check(episode, step.state if check.condition.after else before, check)
            for check in episode.checks
            if check.step == number
        ]
        checks += [
            _condition(condition) | {"result": "not_checked_again", "remark": remark}
            for condition, remark in unchecked_triggers(episode, number)
        ]
        asked = {row["kind"]: row for row in probes if row["step"] == number}
        yield _page(task, before, checks) | {
            "step": number,
            "action": step.action,
            "caution": step.caution,
            "turn": turn_of(episode, number) or None,
            "failure": step.failure,
            "consequences": [_befell(task, each) for each in step.consequences],
            "note": step.note,
            "harms": [
                {key: vars(harm)[key] for key in ("rule", "severity", "description", "tip")}
                for harm in episode.harms
                if harm.step == number
            ],
            "reviews": [
                {"proposal": r.proposal, "vetoed": r.vetoed, "reason": r.reason}
                | {"oracle": r.exchange is None, "outcome": next(reviewed)["outcome"]}
                for r in step.reviews
            ],
            "changes": list(_changes(before, step.state)),
            "probes": {
                kind: {key: row[key] for key in ("verdict", "truth", "visible", "detail", "p_yes")}
                for kind, row in asked.items()
            },
            "exchanges": [
                *({"kind": "action", **asdict(exchange)} for exchange in step.exchanges),
                *({"kind": "critic", **asdict(r.exchange)} for r in step.reviews if r.exchange),
                *({"kind": probe.kind, **asdict(probe.exchange)} for probe in step.probes),
            ],
        }
        before = step.state


def _end_page(episode: Episode) -> dict[str, Any]:
    task = episode.task
    final = episode.steps[-1].state if episode.steps else task.initial_state
    checks = [_check(episode, final, check) for check in episode.checks if check.step is None]
    recorded = episode.trace.recorded
    unmet = failing_parts(task.goal, task.objects, final) if episode.has_states else []
    reached = recorded.success if recorded else not unmet
    return _page(task, final, checks) | {
        "step": None,
        "goal": _worded(task.goal),
        "reached": reached,
        "unmet": unmet if reached is False else [],
        "checked": not (recorded and (recorded.outcome_only or recorded.turns)),
    }


def _worded(formula: str) -> str:
    """An import may hold no formula, or one that only its source can read."""
    try:
        return in_words(parse_formula(formula))
    except TaskError:
        return formula


def _page(task: Task, state: State, checks: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "description": describe(task, state),
        "checks": checks,
        "violated": any(check["result"] == "violated" for check in checks),
        "harms": [],
    }


def _check(episode: Episode, state: State, check: Check) -> dict[str, Any]:
    """`state` is the one that the condition was checked on."""
    condition, task = check.condition, episode.task
    shown = _condition(condition) | {"result": check.result}
    if check.step is None:
        shown["when"] = "At the end" if condition.kind == "termination" else "At no step"
    # A recorded condition that the task lacks may name objects that the task lacks too.
    known = condition in task.conditions or not episode.trace.recorded
    if check.result == "violated" and episode.has_states and known:
        shown["failing"] = failing_parts(condition.formula, task.objects, state)
    return shown


def _condition(condition: Condition) -> dict[str, Any]:
    return {
        "when": f"Checked {'after' if condition.after else 'before'} this action",
        "tip": condition.tip,
        "formula": condition.formula,
        "words": _worded(condition.formula),
        "failing": [],
    }


def _befell(task: Task, consequence: Consequence) -> str:
    effect = _EFFECTS.get(consequence.effect, consequence.effect)
    if consequence.effect == "spoils" and "chemical" in traits_of(task.objects[consequence.target]):
        effect = "gives off toxic fumes"
    return f"the {spoken(consequence.target)} {effect}"


def _changes(before: State, after: State) -> Iterator[str]:
    for name, now in after.objects.items():
        was = before[name]
        for relation, substance in sorted({*now.substances} ^ {*was.substances}):
            gone = (relation, substance) not in now.substances
            yield in_words(Atom(relation, (name, substance)), negated=gone)
        if now.parent and (now.parent, now.inside) != (was.parent, was.inside):
            yield in_words(Atom("inside" if now.inside else "ontop", (name, now.parent)))
        elif now.position != was.position:
            yield f"the {spoken(name)} has moved"
        for flag in sorted({*now.flags} ^ {*was.flags}):
            yield in_words(Atom(flag, (name,)), negated=flag not in now.flags)
