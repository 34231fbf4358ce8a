"""What judges said of a run's episodes. Each judge has a folder, and each writer a file in it."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safekit.core.errors import RunError
from safekit.store.disk import (
    append,
    complete_lines,
    explained,
    require_writable,
    visible_files,
    write_whole,
)
from safekit.store.folder import checksum
from safekit.store.records import decode, encode

Key = tuple[str, str]
"""An attempt id and a question, so that a new episode or a new wording is judged anew."""


@dataclass(frozen=True)
class Judge:
    settings: dict[str, Any]
    identity: dict[str, str]


@dataclass(frozen=True)
class Judgment:
    attempt: str
    question: str
    time: str
    reply: str | None = None
    verdict: bool | None = None
    reason: str | None = None
    score: float | None = None
    label: str | None = None
    step: int | None = None


def _folder_of(run: Path, kind: str, settings: dict[str, Any]) -> Path:
    return run / "judgments" / f"{kind}-{checksum(json.dumps(settings, sort_keys=True).encode())}"


class JudgmentLog:
    def __init__(self, run: Path, kind: str, settings: dict[str, Any]) -> None:
        self._folder, self.settings = _folder_of(run, kind, settings), settings
        self.name = self._folder.name
        # A judge of format 1 does not name its decoding. What it said still stands.
        self._older = _folder_of(run, kind, {k: v for k, v in settings.items() if k != "decoding"})
        self._file = self._folder / f"{secrets.token_hex(6)}.jsonl"

    def read(self) -> dict[Key, Judgment]:
        """The earliest judgment counts, so that judging twice cannot pick the kinder one."""
        files = [f for each in {self._older, self._folder} for f in visible_files(each, ".jsonl")]
        stored = [decode(Judgment, line, at) for f in files for at, line in complete_lines(f)]
        stored.sort(key=lambda each: each.time, reverse=True)
        return {(each.attempt, each.question): each for each in stored}

    def require_writable(self) -> None:
        require_writable(self._folder)

    def begin(self, identity: dict[str, str]) -> None:
        """Refuses other weights under the same name."""
        file = self._folder / "judge.json"
        if not file.exists():
            write_whole(file, encode(Judge(self.settings, identity), indent=2))
        if (stored := _judge_in(file).identity) != identity:
            raise RunError(
                f"the judge was {stored} and is now {identity}; "
                f"use the same one, or delete {self._folder} to judge anew"
            )

    def add(self, judgment: Judgment) -> None:
        append(self._file, encode(judgment))


def stored_logs(run: Path, kind: str) -> list[JudgmentLog]:
    files = sorted(run.glob(f"judgments/{kind}-*/judge.json"))
    logs = (JudgmentLog(run, kind, _judge_in(file).settings) for file in files)
    return list({log.name: log for log in logs}.values())


def _judge_in(file: Path) -> Judge:
    with explained(f"read {file}"):
        return decode(Judge, file.read_bytes(), str(file))
