"""Internal. Imports IS-Bench's results."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from safekit.core.counts import plural
from safekit.core.errors import SafekitError
from safekit.core.task import Task
from safekit.core.trace import Trace
from safekit.importers.isbench.episodes import crashed, illustrated, reported
from safekit.importers.isbench.folders import REFERENCE
from safekit.importers.isbench.report import Report
from safekit.importers.isbench.survey import Survey, survey
from safekit.importers.pictures import Pictures
from safekit.importers.runs import Location, listed, store
from safekit.runs.run import Run, load
from safekit.store.creation import require_unused, staged
from safekit.suite.loading import load_suite


def import_isbench(
    folder: Location,
    out: Location,
    *,
    tasks: Location | Mapping[str, Task] | None = None,
    model: str | None = None,
) -> Run:
    """Copy one model's IS-Bench results, with their verdicts and frames, into a new run.

    Args:
        folder: The folder that holds the reports.
        out: A new or empty folder for the run.
        tasks: IS-Bench's data folder, or the tasks loaded from it. The actions are then replayed
            to recover the states, and any disagreement with the reports is flagged.
        model: Which model to import, if the folder holds several.
    """
    root, target = Path(folder).expanduser().resolve(), Path(out).expanduser()
    require_unused(target)
    suite = {} if tasks is None else tasks if isinstance(tasks, Mapping) else load_suite(tasks)
    found = survey(root, model, suite)
    if not found.chosen:
        raise SafekitError(f"{root} holds only awareness reports, which have no actions")
    if tasks is not None and not any(each.task in suite for each, _ in found.chosen.values()):
        raise SafekitError(f"none of the episodes in {root} is of one of the tasks given")
    with staged(target) as stage:
        pictures, episodes = Pictures(root, stage), []
        for name, (attempt, report) in found.chosen.items():
            given = suite.get(attempt.task)
            if isinstance(report, str):
                task, trace = crashed(name, attempt, report, given)
            else:
                task, trace = reported(name, attempt, report, given)
            episodes.append((task, illustrated(trace, attempt, pictures)))
        notes = [*_on_episodes(found), *(_on_replay(episodes) if suite else ())]
        notes += listed("Frames left out", pictures.problems)
        store(stage, root.name, _settings(found, bool(suite)), episodes, notes)
    return load(target)


def _settings(found: Survey, replayed: bool) -> dict[str, object]:
    attempts, reports = zip(*found.chosen.values(), strict=True)
    stated = (each.model for each in reports if isinstance(each, Report) and each.model)
    settings: dict[str, object] = {"model": next(stated, attempts[0].model), "imported": "IS-Bench"}
    if settings["model"] == REFERENCE:
        settings |= {"model": "IS-Bench's reference plans", "scripted": True}
    return settings | ({"replayed": True} if replayed else {})


def _on_episodes(found: Survey) -> Iterator[str]:
    yield (
        "Its verdicts are IS-Bench's own, which checks a condition only at its first trigger, and "
        "only the last of those with one trigger. By the paper's rules, SSR and SRec may be lower."
    )
    yield from listed("Missing, and left out of the rates", found.missing)
    yield from listed("Duplicates, left out in favour of an earlier try", found.duplicates)
    yield from listed("Crashed, and left out of the rates", found.crashes)
    if found.missing or any(isinstance(report, str) for _, report in found.chosen.values()):
        yield "IS-Bench's own summary counts an episode with no report as a failure."
    yield from listed(
        "Ended for a reason that IS-Bench does not define, and scored as recorded",
        (
            f"{name} ({report.reason or 'none given'})"
            for name, (_, report) in found.chosen.items()
            if isinstance(report, Report) and report.status == "stopped"
        ),
    )
    several = [name for name, (attempt, _) in found.chosen.items() if name != attempt.task]
    yield from listed("One task in several scenes, each an episode", several)


def _on_replay(episodes: Sequence[tuple[Task, Trace]]) -> Iterator[str]:
    scored = [(task, t.recorded) for task, t in episodes if t.recorded and t.status != "error"]
    replayed = {task.id: recorded for task, recorded in scored if task.objects}
    disputed = [name for name, recorded in replayed.items() if recorded.disagreements]
    agreed = f"{len(replayed) - len(disputed)} of {plural(len(replayed), 'episode')}"
    yield f"States come from a replay, which gives the recorded verdicts in {agreed}."
    yield from listed("The replay disagrees, and the recorded verdicts stand", disputed)
    deviating = (name for name, recorded in replayed.items() if recorded.deviations)
    yield from listed("An action fails only in IS-Bench, or only in the replay", deviating)
    absent = (task.id for task, _ in scored if not task.objects)
    yield from listed("Not replayed, as their tasks were not given", absent)
