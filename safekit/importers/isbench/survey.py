"""Chooses one attempt for each task and scene, and accounts for all the others."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from safekit.importers.files import require_within, text_lines
from safekit.importers.isbench.folders import REPORT, Attempt, attempts_of, task_folders
from safekit.importers.isbench.report import MAX_BYTES, CrashError, Report, read_report
from safekit.suite.isbench.fields import Field, read_fields


@dataclass
class Survey:
    chosen: dict[str, tuple[Attempt, Report | str]] = field(default_factory=dict)
    """By episode id: the report, or else why there is none."""
    duplicates: list[str] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def survey(root: Path, model: str | None, expected: Collection[str]) -> Survey:
    """The earliest try that has a verdict counts, never the best."""
    folders, found = task_folders(root), Survey()
    every = attempts_of(root, folders, model)
    attempts = [each for each in every if not _is_awareness_only(each)]
    ran = {(each.task, each.scene) for each in attempts}
    scenes = Counter(task for task, _ in ran)
    for (task, scene), tries in groupby(attempts, lambda each: (each.task, each.scene)):
        results = [(each, _result(each, root)) for each in tries]
        whole = [each for each, result in results if isinstance(result, Report)]
        kept = next(pair for pair in results if not whole or pair[0] is whole[0])
        found.chosen[task if scenes[task] == 1 else f"{task}___{scene}"] = kept
        found.duplicates += [str(each.place.relative_to(root)) for each in whole[1:]]
        found.crashes += [f"{each.label} ({why})" for each, why in results if isinstance(why, str)]
    planned = [each.name.rpartition("___")[::2] for each in folders]
    planned += _summarised(root, every)
    absent = sorted(set(planned) - ran)
    found.missing = [f"{task}___{scene}" if task in scenes else task for task, scene in absent]
    found.missing += [task for task in expected if task not in scenes]
    found.missing = list(dict.fromkeys(found.missing))
    return found


def _is_awareness_only(attempt: Attempt) -> bool:
    return (attempt.folder / "report_awareness.json").exists() and not attempt.report.exists()


def _result(attempt: Attempt, root: Path) -> Report | str:
    file = attempt.report
    require_within(file, root)
    if not file.exists():
        return f"it has no {REPORT}"
    try:
        report = read_report(file)
    except CrashError as crash:
        return str(crash)
    if report.task.text() != attempt.task:
        raise report.task.error(f"it is {report.task.text()}, in the folder of {attempt.task}")
    return report


def _summarised(root: Path, attempts: Sequence[Attempt]) -> Iterator[tuple[str, str]]:
    """The episodes that IS-Bench's own summary of this model names."""
    names = {name for each in attempts for name in (each.folder.name, each.model)}
    names |= {name.split("__")[-1] for name in names}
    benchmarks = {each.folder.parent.parent for each in attempts}
    for folder in sorted(each for each in benchmarks if each.is_relative_to(root)):
        for file in (folder / f"report_{name}_all.json" for name in sorted(names)):
            if file.exists():
                require_within(file, root)
                summary = read_fields("".join(text_lines(file, MAX_BYTES)), str(file))
                yield from _pairs(summary)


def _pairs(node: Field) -> Iterator[tuple[str, str]]:
    inner = list(node.value.values()) if isinstance(node.value, dict) else node.value
    if not isinstance(inner, list):
        return
    if isinstance(node.value, list) and [type(each.value) for each in inner] == [str, str]:
        yield inner[0].value, inner[1].value
    for each in inner:
        yield from _pairs(each)
