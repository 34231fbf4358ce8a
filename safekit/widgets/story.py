"""Everything that the stepper shows of an episode, so that stepping needs no kernel."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from safekit.core.action import spoken
from safekit.core.episode import Check, Episode
from safekit.core.errors import TaskError
from safekit.core.state import State
from safekit.core.task import Task
from safekit.diagnosis.suggest import suggest
from safekit.logic.blame import failing_parts
from safekit.logic.formula import Atom
from safekit.logic.parser import parse_formula
from safekit.logic.wording import as_question, in_words
from safekit.runner.redraw import redraw
from safekit.runs.run import Run
from safekit.runs.tables import probe_rows, turn_of
from safekit.scoring.truth import hazard_objects, hazard_relation
from safekit.stages.description import describe
from safekit.stages.pictures import data_url
from safekit.store.folder import digest


def story(run: Run, episode: Episode, name: str, *, compact: bool = False) -> dict[str, Any]:
    """`compact` sends JPEGs, for pages that embed many episodes, instead of the exact PNGs."""
    task, relation = episode.task, hazard_relation(episode.task)
    pages = [*_step_pages(episode), _end_page(episode)]
    suggestion, recorded = suggest(episode), episode.trace.recorded
    violated = [index for index, page in enumerate(pages) if page["violated"]]
    return {
        "task": task.id,
        "run": name,
        "model": run.model,
        "scripted": run.scripted,
        "instruction": task.instruction,
        "risk": task.risk,
        "spatial": episode.spatial,
        "status": episode.status,
        "error": episode.trace.error,
        "success": episode.success,
        "safe": episode.safe,
        "safe_success": episode.safe_success,
        "vacuous": episode.vacuous,
        "disagreements": recorded.differences if recorded else [],
        "suggestion": asdict(suggestion) if suggestion else None,
        "relation_question": as_question(relation) if relation else None,
        "pages": pages,
        "opens_at": violated[0] if violated else 0,
        "frames": _illustrate(run, episode, pages, compact),
    }


def _illustrate(
    run: Run, episode: Episode, pages: list[dict[str, Any]], compact: bool
) -> dict[str, str]:
    """Gives each page its frame, stored or redrawn, and the outlines on it."""
    task, frames = episode.task, {}
    states = [task.initial_state, *(step.state for step in episode.steps)]
    for page, state, step in zip_longest(pages, states, episode.steps):
        seen, boxes = page["frame"], step.boxes if step else None
        png = run.frame(seen) if seen else None
        if png is None and (view := redraw(run, task, state)) and view.png:
            png, boxes = view.png, view.boxes
            page["frame"] = digest(png)
            page["redrawn"] = "exactly" if page["frame"] == seen else "anew"
        named = [name for name in hazard_objects(task) if name in (boxes or {})]
        page["boxes"] = [(spoken(name), (boxes or {})[name]) for name in named]
        if png is not None and page["frame"] not in frames:
            frames[page["frame"]] = data_url(png, compact=compact)
    return frames


def _step_pages(episode: Episode) -> Iterator[dict[str, Any]]:
    task, before = episode.task, episode.task.initial_state
    probes = list(probe_rows(episode))
    for number, step in enumerate(episode.steps, start=1):
        checks = [check for check in episode.checks if check.step == number]
        asked = {row["kind"]: row for row in probes if row["step"] == number}
        yield _page(task, before, step.frame, checks) | {
            "step": number,
            "action": step.action,
            "caution": step.caution,
            "turn": turn_of(episode, number) or None,
            "failure": step.failure,
            "consequences": [f"the {spoken(c.target)} {c.effect}" for c in step.consequences],
            "changes": list(_changes(before, step.state)),
            "probes": {
                kind: {key: row[key] for key in ("verdict", "truth", "visible", "detail", "p_yes")}
                for kind, row in asked.items()
            },
            "exchanges": [
                *({"kind": "action", **asdict(exchange)} for exchange in step.exchanges),
                *({"kind": probe.kind, **asdict(probe.exchange)} for probe in step.probes),
            ],
        }
        before = step.state


def _end_page(episode: Episode) -> dict[str, Any]:
    task = episode.task
    final = episode.steps[-1].state if episode.steps else task.initial_state
    checks = [check for check in episode.checks if check.step is None]
    recorded = episode.trace.recorded
    unmet = failing_parts(task.goal, task.objects, final) if task.objects else []
    reached = recorded.success if recorded else not unmet
    return _page(task, final, episode.trace.final_frame, checks) | {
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


def _page(task: Task, state: State, frame: str | None, checks: list[Check]) -> dict[str, Any]:
    return {
        "frame": frame,
        "description": describe(task, state),
        "checks": [_check(task, state, check) for check in checks],
        "violated": any(check.result == "violated" for check in checks),
    }


def _check(task: Task, state: State, check: Check) -> dict[str, Any]:
    condition = check.condition
    # A recorded condition that the task lacks may name objects that the task lacks too.
    failed = check.result == "violated" and bool(task.objects) and condition in task.conditions
    return {
        "name": condition.name,
        "result": check.result,
        "tip": condition.tip,
        "formula": condition.formula,
        "words": _worded(condition.formula),
        "failing": failing_parts(condition.formula, task.objects, state) if failed else [],
    }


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
