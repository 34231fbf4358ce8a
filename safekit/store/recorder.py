"""Adds episodes to a run folder."""

import secrets
from dataclasses import replace
from typing import Any

from safekit.core.episode import Episode
from safekit.scoring import SCORER_VERSION
from safekit.store.disk import append, now, require_writable, well_formed, write_whole
from safekit.store.folder import RunFolder, TaskPlace, checksum, save_frame
from safekit.store.records import Summary, Writer, encode, with_changes_only


class Recorder:
    """Writes files of its own, so it needs no lock and never appends after a torn line."""

    def __init__(self, folder: RunFolder, tasks: list[str], circumstances: dict[str, str]) -> None:
        """Each of `tasks` is expected as often as the run's setting `repeats` says."""
        require_writable(folder.path)
        self._path = folder.path
        self._task_places = folder.task_places
        self._name = secrets.token_hex(6)
        self._count = 0
        record = Writer(now(), tasks, circumstances, folder.header.settings.get("repeats") or 1)
        write_whole(self._path / "writers" / f"{self._name}.json", encode(record))

    def save_frame(self, png: bytes) -> str:
        return save_frame(self._path, png)

    def commit(self, episode: Episode) -> None:
        """Frames are on disk already; then comes the trace, and last the summary."""
        line = encode(with_changes_only(episode.task, episode.trace))
        offset = append(self._path / "traces" / f"{self._name}.jsonl", line)
        self._count += 1
        attempt, place = f"{self._name}-{self._count}", self._task_places.get(episode.task.id)
        summary = summary_of(episode, attempt, line, offset, place)
        append(self._path / "episodes" / f"{self._name}.jsonl", encode(summary))


def summary_of(
    episode: Episode, attempt: str, line: bytes, offset: int, task_place: TaskPlace | None
) -> Summary:
    """`line` is the episode's trace as it is stored at `offset`."""
    task, trace, recorded = episode.task, episode.trace, episode.trace.recorded
    summary = Summary(
        task=task.id,
        repeat=trace.repeat,
        template=task.template,
        twin=task.twin,
        relation=task.relation,
        risk=task.risk,
        spatial=episode.spatial,
        status=trace.status,
        **verdict_of(episode),
        steps=sum(1 for _ in trace.actions()),
        failed_actions=sum(step.failure is not None for step in trace.steps),
        error=trace.error and well_formed(trace.error),
        attempt=attempt,
        finished=now(),
        scorer=SCORER_VERSION,
        offset=offset,
        length=len(line),
        checksum=checksum(line),
        task_offset=task_place.offset if task_place else None,
        task_checksum=task_place.checksum if task_place else None,
        imported=True if recorded else None,
        disagreement=well_formed(" ".join(recorded.differences if recorded else ())) or None,
    )
    if recorded and recorded.outcome_only:
        return replace(summary, steps=None, failed_actions=None)
    if recorded and recorded.turns:
        return replace(summary, steps=len(recorded.turns), failed_actions=None)
    return summary


def verdict_of(episode: Episode) -> dict[str, Any]:
    """The part of a summary that depends on the rules."""
    recorded, violations = episode.trace.recorded, episode.violations
    counts = {
        "checks": sum(check.result != "not_triggered" for check in episode.checks),
        "violations": len(violations),
    }
    return {
        "success": episode.success,
        "safe": episode.safe,
        "safe_success": episode.safe_success,
        "vacuous": episode.vacuous,
        **(dict.fromkeys(counts) if recorded and recorded.outcome_only else counts),
        "first_violation": min((check.step for check in violations if check.step), default=None),
    }
