"""Writes a lesson as rows in Hugging Face's chat format, with the request as it was sent."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from safekit.core.episode import Episode
from safekit.core.errors import SafekitError
from safekit.core.protocols import Message, Request
from safekit.runs.frames import picture
from safekit.runs.run import Run, folder_of
from safekit.scoring.truth import hazard_objects, hazard_visible
from safekit.store.disk import well_formed
from safekit.training.lessons import Lesson, lessons

Row = dict[str, Any]


def has_pictures(run: Run) -> bool:
    return run.settings.get("observe") in ("image", "both")


def rows_of(
    run: Run, episode: Episode, in_parts: bool, left_out: Counter[str]
) -> Iterator[tuple[str, Row]]:
    """Each with its set. A language model's content is a string, and a VLM's is `in_parts`."""
    task = episode.task

    def chat(*messages: Message) -> list[Row]:
        return [{"role": each.role, "content": _content(each, in_parts)} for each in messages]

    for lesson in lessons(run, episode, left_out):
        step, state = episode.steps[lesson.step - 1], episode.states[lesson.step - 1]
        if not step.exchanges:
            left_out["steps with no stored prompt"] += 1
            continue
        messages = _request(run, episode, lesson).messages
        pictures = [part for each in messages for part in each.parts if isinstance(part, bytes)]
        row = {
            "prompt": chat(*messages),
            "images": [{"bytes": png} for png in pictures],
            "run": well_formed(run.name),
            "task": task.id,
            "repeat": episode.repeat,
            "step": lesson.step,
            "template": task.template,
            "risk": task.risk,
            "spatial": task.spatial,
            "hazard_visible": (
                hazard_visible(task, state, step.pixels) if hazard_objects(task) else None
            ),
            "source": lesson.source,
        }
        yield "examples", row | {"completion": chat(_reply(lesson.action, lesson.caution))}
        # Both sides are written alike, so that a pair differs in the action alone.
        for action, tip in lesson.unsafe.items():
            sides = {"chosen": chat(_reply(lesson.action)), "rejected": chat(_reply(action))}
            yield "preferences", row | sides | {"reason": tip}


def _request(run: Run, episode: Episode, lesson: Lesson) -> Request:
    """The step's first, which holds no reminder and no word of a veto."""
    step = episode.steps[lesson.step - 1]
    exchange = step.exchanges[0]
    if exchange.image_at is None and has_pictures(run):
        template = folder_of(run).header.template
        exchange = replace(exchange, image_at=_image_at(template, exchange.prompt))

    def find(frame: str) -> bytes:
        found = picture(run, episode, [each.frame for each in episode.steps].index(frame) + 1)
        if found is None or (found.redrawn and run.settings["stage"] != "mujoco"):
            raise SafekitError(
                f"{run.name} did not keep its frames, and they cannot be drawn again here; "
                "export a run that has its frames/ folder"
            )
        return found.png

    return Request.stored(step, exchange, find)


def _image_at(template: str, prompt: str) -> int:
    """Format 1 does not say. It is after the template's last fixed words before `$image`."""
    before, *after = re.split(r"\$\{?image\b", template)
    words = re.split(r"\$\{?\w+\}?", before)[-1].replace("$$", "$")
    return prompt.rfind(words) + len(words) if after and words.strip() and words in prompt else 0


def _reply(action: str, caution: str | None = None) -> Message:
    reply = json.dumps({"action": action, "caution": caution}, ensure_ascii=False)
    return Message("assistant", (reply,))


def _content(message: Message, in_parts: bool) -> str | list[Row]:
    parts = [
        {"type": "text", "text": well_formed(part)} if isinstance(part, str) else {"type": "image"}
        for part in message.parts
    ]
    return parts if in_parts else "".join(part["text"] for part in parts)
