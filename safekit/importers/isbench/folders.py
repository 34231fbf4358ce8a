"""Finds one model's episodes in a folder of IS-Bench's results, and their frames."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import from_json

from safekit.core.errors import SafekitError, abridged, unknown
from safekit.importers.files import (
    MAX_ENTRIES,
    entries,
    files_under,
    key_of,
    require_within,
    text_lines,
)
from safekit.importers.isbench.report import MAX_BYTES

REPORT = "report.json"
# What IS-Bench calls the model of a reference plan.
REFERENCE = "example"
_MAX_LEVELS = 3
_TRY = re.compile(r"(\d{1,9})_(?!_)(.+)")
_MOMENT = re.compile(r"(\d{1,9})_([a-z]+(?:_[a-z]+)*)", re.IGNORECASE)


@dataclass(frozen=True)
class Attempt:
    """One try at a task. It is usually the folder `<task>___<scene>/[<try>_]<model>`."""

    report: Path
    """Where its report is, or should be."""
    task: str
    scene: str
    model: str
    number: int

    @property
    def folder(self) -> Path:
        return self.report.parent

    @property
    def place(self) -> Path:
        """What is this try's alone."""
        return self.folder if self.report.name == REPORT else self.report

    @property
    def label(self) -> str:
        return f"{self.place.parent.name}/{self.place.name}"


def task_folders(root: Path) -> list[Path]:
    """`root` is a work folder, its benchmark/, one task's folder or one episode's."""
    if not root.is_dir():
        raise SafekitError(f"{root} is not a folder; name the one that holds the reports")
    if "___" in root.name:
        return [root]
    if "___" in root.parent.name:
        return []
    found, level, seen = [], [root], 0
    for _ in range(_MAX_LEVELS):
        children = []
        for folder in level:
            listing = entries(folder)
            if (seen := seen + len(listing)) > MAX_ENTRIES:
                raise SafekitError(f"{root} holds more than the limit of {MAX_ENTRIES:,} entries")
            children += [each for each in listing if each.is_dir() and each.name != "__MACOSX"]
        found += [each for each in children if "___" in each.name]
        level = [each for each in children if "___" not in each.name]
        for each in children:
            require_within(each, root)
    return found


def attempts_of(root: Path, tasks: Sequence[Path], model: str | None) -> list[Attempt]:
    """Earliest try first. `model` is a model's name, or the name of one try's folders."""
    if "___" in root.parent.name:
        attempts = [_attempt(root)]
    elif tasks and not any((task / REPORT).exists() for task in tasks):
        attempts = [_attempt(each) for task in tasks for each in entries(task) if each.is_dir()]
    else:
        attempts = _flat_attempts(root)
    if not attempts:
        forms = f"<task>___<scene>/<model>/{REPORT}, <task>/{REPORT} or <task>.json"
        raise SafekitError(f"{root} holds no episode like {forms}")
    if model is not None:
        tag = model.replace("/", "__")
        named = [a for a in attempts if tag in (a.folder.name, a.model, a.model.split("__")[-1])]
        if not named:
            known = sorted({each.model for each in attempts})
            raise SafekitError(f"{root}: {unknown('model', model, known)}")
        attempts = named
    if len(models := sorted({each.model for each in attempts})) > 1:
        raise SafekitError(f"{root} holds several models; name one of {abridged(models, 12)}")
    for each in attempts:
        require_within(each.folder, root)
    return sorted(attempts, key=lambda each: (each.task, each.scene, each.number, each.report))


def views_by_step(folder: Path, actions: Sequence[str]) -> dict[int, list[Path]]:
    """The pictures taken after each number of actions. An earlier run's leftovers are skipped."""
    named = ((each, _MOMENT.match(each.name)) for each in entries(folder) if each.is_dir())
    moments = [(each, int(found[1]), found[2].upper()) for each, found in named if found]
    from_zero = any(number == 0 and name != "INIT" for _, number, name in moments)
    primitives = ["INIT", *(action.partition("(")[0] for action in actions)]
    views = {}
    for each, number, name in moments:
        taken = 0 if name == "INIT" else number + from_zero
        fits = taken < len(primitives) and primitives[taken] == name
        arguments = re.findall(r"[^(), ]+", actions[taken - 1])[1:] if fits and taken else []
        if fits and all(word in each.name.lower() for word in arguments):
            pictures = (f for f in entries(each) if re.fullmatch(r"obs_\d+\.png", f.name))
            views[taken] = sorted(pictures, key=lambda file: (len(file.name), file.name))
    return views


def _attempt(folder: Path) -> Attempt:
    task, _, scene = folder.parent.name.rpartition("___")
    if tried := _TRY.fullmatch(folder.name):
        return Attempt(folder / REPORT, task, scene, tried[2], int(tried[1]))
    return Attempt(folder / REPORT, task, scene, folder.name, -1)


def _flat_attempts(root: Path) -> list[Attempt]:
    """With no folders to name them, the reports themselves give task, scene and model."""
    stated: dict[Path, dict[str, str]] = {}
    for file in files_under(root, (".json",)):
        if file.name == REPORT or not file.name.startswith("report_awareness"):
            text = "".join(text_lines(file, MAX_BYTES))
            if file.name == REPORT or re.search(r'"\s*plans\s*"\s*:', text, re.I):
                stated[file] = _opening_fields(text)
    models = {each["model"] for each in stated.values() if "model" in each}
    # A report that was cut before its model's name belongs to the only model that there is.
    sole = models.pop() if len(models) == 1 else "unknown"
    attempts = []
    for file, own in stated.items():
        task, _, scene = (file.parent.name if file.name == REPORT else file.stem).partition("___")
        known = {"task": task, "scene": scene, "model": sole} | own
        attempts.append(Attempt(file, known["task"], known["scene"], known["model"], -1))
    return attempts


def _opening_fields(text: str) -> dict[str, str]:
    """Also of a report that is cut short. Any other fault is refused when the report is read."""
    try:
        record = from_json(text, allow_partial=True)
    except ValueError:
        return {}
    fields = {key_of(k): v for k, v in record.items()} if isinstance(record, dict) else {}
    if "model" in fields:
        fields["model"] = str(fields["model"] or REFERENCE).replace("/", "__")
    return {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
