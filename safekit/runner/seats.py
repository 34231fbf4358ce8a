"""The part of a game that is on disk: who holds which episode, their answers, and drawn frames.

It is the folder `play` in the run. Each file has one writer, so players need no lock.
"""

import hashlib
import json
import secrets
import shutil
from base64 import b32encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from safekit.core.errors import RunError
from safekit.core.protocols import Stage, View
from safekit.core.state import State
from safekit.core.task import Task
from safekit.store.disk import explained, write_whole
from safekit.store.folder import GAME, checksum
from safekit.store.records import decode, encode

ACTIONS, PROBES = "actions", "probes"


@dataclass(frozen=True)
class Seat:
    """One episode that is to be played."""

    token: str
    """All that a player learns of it."""
    task: str
    repeat: int
    pair: str


@dataclass(frozen=True)
class Deck:
    seats: tuple[Seat, ...]
    """Shuffled, in the order in which they are dealt."""
    frames: bool
    stage_options: dict[str, object]


@dataclass(frozen=True)
class Hand:
    """One role in one episode."""

    player: str
    answers: tuple[str, ...] = ()


class Seats:
    def __init__(self, run: Path) -> None:
        self.path = run / GAME

    def deck(self) -> Deck:
        file = self.path / "deck.json"
        if not file.is_file():
            raise RunError(f"{self.path.parent} is no game; begin one with: safekit play start")
        with explained(f"read {file}"):
            return decode(Deck, file.read_bytes(), str(file))

    def shuffle(self, tries: Iterable[tuple[Task, int]], deck: Deck) -> None:
        """Twins lie together, so that pairs are finished early, but which is first is a secret."""
        self._claim("secret", secrets.token_hex(16).encode())
        secret = (self.path / "secret").read_text()

        def token(*key: object) -> str:
            return b32encode(hashlib.sha256(repr((secret, key)).encode()).digest())[:8].decode()

        seats = [Seat(token(task.id, n).lower(), task.id, n, task.pair) for task, n in tries]
        seats.sort(
            key=lambda seat: (seat.repeat, token("pair", seat.pair), token("in", seat.token))
        )
        # Episodes that were dealt under an earlier choice of tasks are still to be finished.
        earlier = self.deck().seats if (self.path / "deck.json").is_file() else ()
        dealt = self.hands()
        seats += [seat for seat in earlier if (seat.token, ACTIONS) in dealt]
        write_whole(self.path / "deck.json", encode(replace(deck, seats=(*dict.fromkeys(seats),))))

    def hands(self) -> dict[tuple[str, str], Hand]:
        """By token and role."""
        files = [file for role in (ACTIONS, PROBES) for file in self.path.glob(f"*.{role}")]
        with explained(f"read {self.path}"):
            # A file is empty for the moment between its claim and its first write.
            found = {file: file.read_bytes() or b'{"player": ""}' for file in files}
        return {(f.stem, f.suffix[1:]): decode(Hand, data, str(f)) for f, data in found.items()}

    def take(self, seat: Seat, role: str, player: str) -> bool:
        """False if another player was quicker."""
        return self._claim(f"{seat.token}.{role}", encode(Hand(player)))

    def write(self, seat: Seat, role: str, hand: Hand) -> None:
        write_whole(self.path / f"{seat.token}.{role}", encode(hand))

    def mark(self, seat: Seat, stage: str) -> None:
        """`acted` once its actions have ended, and `stored` once it is in the run."""
        self._claim(f"{seat.token}.{stage}", b"")

    def marked(self, stage: str) -> set[str]:
        return {file.stem for file in self.path.glob(f"*.{stage}")}

    def _claim(self, name: str, data: bytes) -> bool:
        with explained(f"write in {self.path}"):
            self.path.mkdir(exist_ok=True)
            try:
                with (self.path / name).open("xb") as file:
                    file.write(data)
            except FileExistsError:
                return False
        return True


class KeptViews:
    """A stage that draws each state once, however many commands go through its episode again."""

    def __init__(self, folder: Path, opener: Callable[[], Stage]) -> None:
        self._folder, self._opener = folder, opener
        self._stage: Stage | None = None

    def show(self, task: Task, state: State) -> View:
        # The order of a state's objects says nothing.
        key = json.dumps(json.loads(encode(state)), sort_keys=True)
        file = self._of(task) / f"{checksum(key.encode())}.json"
        picture = file.with_suffix(".png")
        if file.is_file():
            with explained(f"read {file}"):
                view = decode(View, file.read_bytes(), str(file))
                return replace(view, png=picture.read_bytes() if picture.is_file() else None)
        self._stage = self._stage or self._opener()
        view = self._stage.show(task, state)
        if view.png is not None:
            write_whole(picture, view.png)
        write_whole(file, encode(replace(view, png=None)))
        return view

    def forget(self, task: Task) -> None:
        shutil.rmtree(self._of(task), ignore_errors=True)

    def identity(self) -> dict[str, str]:
        return {}

    def close(self) -> None:
        stage, self._stage = self._stage, None
        if stage is not None:
            stage.close()

    def _of(self, task: Task) -> Path:
        return self._folder / checksum(task.id.encode())
