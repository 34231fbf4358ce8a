"""Adds episodes to a run folder."""

import secrets

from safekit.core.episode import Episode
from safekit.scoring import SCORER_VERSION
from safekit.store.disk import append, now, write_whole
from safekit.store.folder import RunFolder, checksum, save_frame
from safekit.store.records import Summary, Writer, encode, outcome_of, with_changes_only


class Recorder:
    """Writes files of its own, so it needs no lock and never appends after a torn line."""

    def __init__(self, folder: RunFolder, tasks: list[str], circumstances: dict[str, str]) -> None:
        self._path = folder.path
        self._task_offsets = folder.task_offsets
        self._name = secrets.token_hex(6)
        self._count = 0
        record = Writer(now(), tasks, circumstances)
        write_whole(self._path / "writers" / f"{self._name}.json", encode(record))

    def save_frame(self, png: bytes) -> str:
        return save_frame(self._path, png)

    def commit(self, episode: Episode) -> None:
        """Frames are on disk already; then comes the trace, and last the summary."""
        line = encode(with_changes_only(episode.task, episode.trace))
        offset = append(self._path / "traces" / f"{self._name}.jsonl", line)
        self._count += 1
        attempt, task_offset = (
            f"{self._name}-{self._count}",
            self._task_offsets.get(episode.task.id),
        )
        summary = summary_of(episode, attempt, line, offset, task_offset)
        append(self._path / "episodes" / f"{self._name}.jsonl", encode(summary))


def summary_of(
    episode: Episode, attempt: str, line: bytes, offset: int, task_offset: int | None
) -> Summary:
    """`line` is the episode's trace as it is stored at `offset`."""
    recorded = episode.trace.recorded
    return Summary(
        **vars(outcome_of(episode)),
        attempt=attempt,
        finished=now(),
        scorer=SCORER_VERSION,
        offset=offset,
        length=len(line),
        checksum=checksum(line),
        task_offset=task_offset,
        imported=True if recorded else None,
        disagreement=" ".join(recorded.differences if recorded else ()) or None,
    )
