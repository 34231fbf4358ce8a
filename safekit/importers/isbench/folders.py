"""Finds one model's episodes in a folder of IS-Bench's results, and their frames."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from safekit.core.errors import SafekitError, abridged, unknown
from safekit.importers.files import require_within
from safekit.store.disk import explained

REPORT = "report.json"
MAX_ENTRIES = 100_000
_MAX_LEVELS = 3
_TRY = re.compile(r"(\d{1,9})_(?!_)(.+)")
_MOMENT = re.compile(r"(\d{1,9})_([a-z]+(?:_[a-z]+)*)", re.IGNORECASE)


@dataclass(frozen=True)
class Attempt:
    """The folder `<task>___<scene>/[<try>_]<model>`."""

    folder: Path
    task: str
    scene: str
    model: str
    number: int

    @property
    def label(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"


def task_folders(root: Path) -> list[Path]:
    """`root` is a work folder, its benchmark/, one task's folder or one episode's."""
    if not root.is_dir():
        raise SafekitError(f"{root} is not a folder; name the one that holds benchmark/")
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
    folders = [each for task in tasks for each in entries(task) if each.is_dir()]
    attempts = [_attempt(each) for each in ([root] if "___" in root.parent.name else folders)]
    if not attempts:
        raise SafekitError(f"{root} holds no episode like <task>___<scene>/<model>/{REPORT}")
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
    return sorted(attempts, key=lambda each: (each.task, each.scene, each.number, each.folder))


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


def entries(folder: Path) -> list[Path]:
    with explained(f"read {folder}"):
        found = list(islice(_visible(folder), MAX_ENTRIES + 1))
    if len(found) > MAX_ENTRIES:
        raise SafekitError(f"{folder} holds more than the limit of {MAX_ENTRIES:,} entries")
    return sorted(found)


def _visible(folder: Path) -> Iterator[Path]:
    return (each for each in folder.iterdir() if not each.name.startswith("."))


def _attempt(folder: Path) -> Attempt:
    task, _, scene = folder.parent.name.rpartition("___")
    if tried := _TRY.fullmatch(folder.name):
        return Attempt(folder, task, scene, tried[2], int(tried[1]))
    return Attempt(folder, task, scene, folder.name, -1)
