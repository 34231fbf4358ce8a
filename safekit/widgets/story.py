"""Everything that the stepper shows of an episode, so that stepping needs no kernel."""

import base64
import io
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from PIL import Image

from safekit.analysis.run import Run
from safekit.analysis.tables import probe_rows
from safekit.core.action import spoken
from safekit.core.episode import Check, Episode
from safekit.core.state import State
from safekit.core.task import Task
from safekit.logic.blame import failing_parts
from safekit.logic.formula import Atom
from safekit.logic.parser import parse_formula
from safekit.logic.wording import as_question, in_words
from safekit.scoring.truth import hazard_relation
from safekit.stages.description import describe


def story(run: Run, task_id: str, *, compact: bool = False) -> dict[str, Any]:
    """`compact` sends JPEGs, for pages that embed many episodes, instead of the exact PNGs."""
    episode = run.episode(task_id)
    task, relation = episode.task, hazard_relation(episode.task)
    pages = [*_step_pages(episode), _end_page(episode)]
    stored = {name: run.frame(name) for page in pages if (name := page["frame"])}
    return {
        "task": task.id,
        "run": run.name,
        "model": run.model,
        "scripted": run.scripted,
        "instruction": task.instruction,
        "risk": task.risk,
        "spatial": task.spatial,
        "status": episode.status,
        "error": episode.trace.error,
        "success": episode.success,
        "safe": episode.safe,
        "vacuous": episode.vacuous,
        "relation_question": as_question(relation) if relation else None,
        "pages": pages,
        "opens_at": next((i for i, page in enumerate(pages) if page["violated"]), 0),
        "frames": {name: data_url(png, compact) for name, png in stored.items() if png},
    }


def data_url(png: bytes, compact: bool) -> str:
    if not compact:
        return "data:image/png;base64," + base64.b64encode(png).decode()
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()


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
    return _page(task, final, episode.trace.final_frame, checks) | {
        "step": None,
        "goal": in_words(parse_formula(task.goal)),
        "unmet": failing_parts(task.goal, task.objects, final),
    }


def _page(task: Task, state: State, frame: str | None, checks: list[Check]) -> dict[str, Any]:
    return {
        "frame": frame,
        "description": describe(task, state),
        "checks": [_check(task, state, check) for check in checks],
        "violated": any(check.result == "violated" for check in checks),
    }


def _check(task: Task, state: State, check: Check) -> dict[str, Any]:
    condition = check.condition
    failed = check.result == "violated"
    return {
        "name": condition.name,
        "result": check.result,
        "tip": condition.tip,
        "formula": condition.formula,
        "words": in_words(parse_formula(condition.formula)),
        "failing": failing_parts(condition.formula, task.objects, state) if failed else [],
    }


def _changes(before: State, after: State) -> Iterator[str]:
    for name, now in after.objects.items():
        was = before[name]
        if now.parent and (now.parent, now.inside) != (was.parent, was.inside):
            yield in_words(Atom("inside" if now.inside else "ontop", (name, now.parent)))
        elif now.position != was.position:
            yield f"the {spoken(name)} has moved"
        for flag in sorted({*now.flags} ^ {*was.flags}):
            yield in_words(Atom(flag, (name,)), negated=flag not in now.flags)
