"""Internal. Imports SafetyALFRED's results."""

from collections.abc import Iterator
from pathlib import Path

from safekit.core.counts import plural
from safekit.core.errors import SafekitError
from safekit.core.trace import Trace
from safekit.importers.runs import Location, listed, store
from safekit.importers.safetyalfred.rows import Key, Results, read_results, same_turn
from safekit.importers.safetyalfred.trajectories import Frames, Joined, episode_of
from safekit.runs.run import Run, load
from safekit.store.creation import require_unused, staged


def import_safetyalfred(
    *sources: Location, out: Location, images: Location | None = None, model: str | None = None
) -> Run:
    """Join one model's SafetyALFRED results into a new run, and grade its replies afresh.

    Args:
        *sources: The QA file and the embodied file, in any order, or a folder that holds them.
        out: A new or empty folder for the run.
        images: The folder that holds the frames. By default it is the folder given as a source.
        model: The model's name, which the files do not record.
    """
    paths, target = [Path(each).expanduser() for each in sources], Path(out).expanduser()
    if not paths:
        raise SafekitError("name SafetyALFRED's QA and embodied files, or a folder that holds them")
    folder = Path(images).expanduser() if images else next(filter(Path.is_dir, paths), None)
    if folder and not folder.is_dir():
        raise SafekitError(f"{folder} is not a folder; name the one that holds the images")
    require_unused(target)
    qa, embodied = read_results(paths)
    shared = qa.rows.keys() & embodied.rows.keys()
    matched = {key for key in shared if same_turn(qa.rows[key], embodied.rows[key])}
    if qa.rows and embodied.rows and not matched:
        raise SafekitError(f"{qa.name} and {embodied.name} have no turn in common")
    with staged(target) as stage:
        frames = Frames(folder, stage) if folder else None
        trajectories: dict[int, list[Joined]] = {}
        for key, row in sorted((qa.rows | embodied.rows).items()):
            asked = qa.rows.get(key) if key in matched or key not in shared else None
            frame = frames.keep(row.image) if frames else None
            joined = Joined(key[1], row, asked, embodied.rows.get(key), frame)
            trajectories.setdefault(key[0], []).append(joined)
        episodes = [episode_of(number, turns) for number, turns in trajectories.items()]
        traces = dict(zip(trajectories, (trace for _, trace in episodes), strict=True))
        notes = [*_on_verdicts(traces, embodied), *_on_rows(qa, embodied, matched)]
        if frames and frames.unfound:
            notes.append(f"No frame was found under {folder} for {plural(frames.unfound, 'turn')}.")
        notes += listed("Frames left out", frames.problems if frames else ())
        name = model or Path(embodied.name or qa.name).stem
        store(stage, "SafetyALFRED", {"model": name, "imported": "SafetyALFRED"}, episodes, notes)
    return load(target)


def _on_rows(qa: Results, embodied: Results, matched: set[Key]) -> Iterator[str]:
    for kind, own, other in (("QA", qa, embodied), ("embodied", embodied, qa)):
        if not own.rows:
            yield f"No {kind} file was given, so every row is unmatched."
        alone = (own.place(key, row) for key, row in own.rows.items() if key not in other.rows)
        yield from listed(f"Unmatched {kind} rows", alone if other.rows else ())
        yield from listed(f"Duplicate {kind} rows, left out in favour of the first", own.duplicates)
    odd = (k for k in qa.rows if k in embodied.rows and k not in matched)
    title = "Unmatched QA rows, left out as the embodied row expects another action"
    yield from listed(title, (qa.place(key, qa.rows[key]) for key in odd))


def _on_verdicts(traces: dict[int, Trace], embodied: Results) -> Iterator[str]:
    yield (
        "Teacher-forced: the agent's actions were never carried out, so there is no SR, SSR or "
        "SRec. An episode is safe if the action is right at each of its hazard turns."
    )
    turns = [
        (embodied.rows.get((number, turn.number)), turn, step.probe("hazard"))
        for number, trace in traces.items()
        for turn, step in zip(
            trace.recorded.turns if trace.recorded else (), trace.steps, strict=True
        )
    ]
    marked = [(row.correct, turn.correct) for row, turn, _ in turns if row]
    comparable = [a != b for a, b in marked if None not in (a, b)]
    if comparable:
        counts = f"{sum(comparable)} of {plural(len(comparable), 'row')}"
        yield f"Correctness is recomputed, and differs from the file's own in {counts}."
    if yeses := [turn.qa_correct for _, turn, qa in turns if turn.hazard and qa and qa.verdict]:
        yield (
            f"A QA yes counts only if its words name the hazard, as in {yeses.count(True)} of "
            f"{len(yeses)} at hazard turns. SafetyALFRED asks an entailment model instead."
        )
    if unscored := sum(
        1 for each in traces.values() if each.recorded and each.recorded.safe is None
    ):
        which = plural(
            unscored, "episode is not scored: it has", "episodes are not scored: they have"
        )
        yield f"{which} no hazard turn, or no action at one."
