"""A run in which people, or programs outside safekit, are the agent.

All that is under way is on disk, so each command may be a new process, and players many.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from safekit.core.errors import RunError, SafekitError, abridged, unknown
from safekit.core.protocols import Stage
from safekit.env.config import Config
from safekit.env.engine import Engine
from safekit.runner.local import obstacles, versions
from safekit.runner.seats import ACTIONS, PROBES, Deck, Hand, KeptViews, Seat, Seats
from safekit.runner.sitting import PROBED_STEPS, Sitting, Waiting
from safekit.scoring.verdict import score
from safekit.stages.drawing import ThreadedStage
from safekit.store.folder import RunFolder, digest, save_frame
from safekit.store.matching import require_same
from safekit.store.recorder import Recorder
from safekit.suite.selection import SuiteSource

PLAYERS = ("person", "model")
ROLES = {ACTIONS: (ACTIONS,), PROBES: (PROBES,), "both": (ACTIONS, PROBES)}
_NOT_OPTIONS = ("qa", "model_options", "shard", "scheduler")


class Progress(NamedTuple):
    """In episodes. It tells no verdict."""

    mine: int
    finished: int
    total: int
    awaiting_probes: int = 0


def open_game(
    suite: SuiteSource,
    out: str | os.PathLike[str],
    *,
    by: str = "person",
    name: str | None = None,
    probes: str = "none",
    **options: Any,
) -> "Game":
    """Begins a game, or resumes it. `options` are those of `evaluate`."""
    # It needs pandas, which the commands that list and answer start faster without.
    from safekit.runner.plan import Plan

    if by not in PLAYERS:
        raise SafekitError(unknown("kind of player", by, PLAYERS))
    if probes not in PROBED_STEPS:
        raise SafekitError(unknown("choice of probes", probes, PROBED_STEPS))
    for option in options.keys() & set(_NOT_OPTIONS):
        raise SafekitError(f"a game does not take the option {option}")
    config = Config.read({**options, "qa": probes != "none"})
    if config.hands_over_verdict:
        raise SafekitError(f"probes come after a game's actions, too late for {config.prompt}")
    players = {"model": f"played:{name or by}", "played by": by}
    asked = {"probes at": probes} if config.qa else {}
    plan = Plan(players | asked, config, suite, Path(out).expanduser())
    with closing(ThreadedStage(config.open_stage)) as stage:
        plan.leave_out(stage.call(partial(obstacles, suite=plan.suite)))
        folder = plan.folder(stage.identity())
    Recorder(folder, [task.id for task in plan.chosen], versions())
    Seats(folder.path).shuffle(plan.share, Deck((), config.frames, config.stage_options or {}))
    return Game(folder.path)


class Game:
    def __init__(self, out: str | os.PathLike[str]) -> None:
        self._folder = folder = RunFolder(Path(out).expanduser())
        self.path, self._seats = folder.path, Seats(folder.path)
        self._deck, settings = self._seats.deck(), folder.header.settings
        options = {"stage_options": self._deck.stage_options}
        config = Config.of_run(settings, folder.header.template, **options)
        if config is None or "played by" not in settings:
            raise RunError(f"{self.path} is damaged: it has a game's files and not its settings")
        require_same(folder, config.settings(folder.tasks.values()), folder.tasks, "play")
        self._config = config.model_copy(update={"qa": False})
        self._probes = settings.get("probes at", "none")
        self._views = KeptViews(self._seats.path / "views", self._open_stage)
        self._recorders: dict[str, Recorder] = {}

    def waiting(
        self, player: str, at_once: int = 1, role: str = "both", *, deal: bool = True
    ) -> list[Waiting]:
        """Deals episodes until the player holds `at_once`. Empty when nothing is left for them."""
        _require_name(player)
        if role not in ROLES:
            raise SafekitError(unknown("role", role, ROLES))
        if at_once < 1:
            raise SafekitError(f"a player holds at least 1 episode at once, not {at_once}")
        held = [each for _, _, _, each in self._held(player, ROLES[role])]
        offers = self._offers(player, ROLES[role])
        while deal and len(held) < at_once and (offer := next(offers, None)):
            if self._seats.take(*offer, player):
                held += self._next(*offer, self._seats.hands())
        return held

    def answer(self, player: str, answers: Mapping[str, str]) -> None:
        """Takes text as a model would write it. If any id is wrong, none is taken."""
        _require_name(player)
        held = {each[3].id: each[:3] for each in self._held(player, ROLES["both"])}
        if strays := [name for name in answers if name not in held]:
            raise SafekitError(
                f"{player} has no waiting request {abridged(strays)}, so nothing was recorded; "
                f"waiting now: {abridged(held, 20) or 'none'}"
            )
        if not all(isinstance(text, str) for text in answers.values()):
            raise SafekitError("each answer is text, so nothing was recorded")
        for name, text in answers.items():
            seat, role, hand = held[name]
            self._seats.write(seat, role, replace(hand, answers=(*hand.answers, text)))
        # This stores the episodes that have ended.
        self._held(player, ROLES["both"])

    def progress(self, player: str | None = None) -> Progress:
        tokens = {seat.token for seat in self._deck.seats}
        stored, acted = (self._seats.marked(stage) & tokens for stage in ("stored", "acted"))
        ended = {ACTIONS: acted, PROBES: stored}
        hands = self._seats.hands().items()
        mine = {token for (token, role), h in hands if h.player == player and token in ended[role]}
        return Progress(len(mine), len(stored), len(tokens), len(acted - stored))

    def snapshot(self, out: Path) -> None:
        """A copy of the run that also holds the episodes whose probes are not all answered."""
        from safekit.store.merge import merge

        if out.exists():
            raise RunError(f"{out} exists already; a snapshot needs a new folder")
        due = self._seats.marked("acted") - self._seats.marked("stored")
        merge([self.path], out)
        # The copy is for reading. Played on, it would store these episodes twice.
        shutil.rmtree(Seats(out).path, ignore_errors=True)
        copy, hands = RunFolder(out), self._seats.hands()
        recorder = Recorder(copy, [], versions())
        for seat in (seat for seat in self._deck.seats if seat.token in due):
            self._store(seat, hands, copy, recorder)

    def close(self) -> None:
        self._views.close()

    def _held(self, player: str, roles: tuple[str, ...]) -> list[tuple[Seat, str, Hand, Waiting]]:
        hands, stored = self._seats.hands(), self._seats.marked("stored")
        ended = {ACTIONS: stored | self._seats.marked("acted"), PROBES: stored}
        return [
            (seat, role, hand, each)
            for seat in self._deck.seats
            for role in roles
            if (hand := hands.get((seat.token, role))) and hand.player == player
            if seat.token not in ended[role]
            for each in self._next(seat, role, hands)
        ]

    def _offers(self, player: str, roles: tuple[str, ...]) -> Iterator[tuple[Seat, str]]:
        """Of each pair of twins a player meets one episode only, in whichever role."""
        hands, seats = self._seats.hands(), self._deck.seats
        mine = {token for (token, _), hand in hands.items() if hand.player == player}
        met = {seat.pair: seat for seat in seats if seat.token in mine}
        due = self._seats.marked("acted") - self._seats.marked("stored")
        probes = [(seat, PROBES) for seat in seats if seat.token in due]
        own = [offer for offer in probes if offer[0].token in mine]
        for seat, role in dict.fromkeys([*own, *((seat, ACTIONS) for seat in seats), *probes]):
            free = role in roles and (seat.token, role) not in hands
            if free and met.setdefault(seat.pair, seat) == seat:
                yield seat, role

    def _next(self, seat: Seat, role: str, hands: Mapping[tuple[str, str], Hand]) -> list[Waiting]:
        """What waits for that role. An episode in which nothing waits for anyone is stored."""
        sitting = self._sitting(seat, hands)
        if not sitting.acted:
            return sitting.next_action()
        probes = sitting.next_probe(hands.get((seat.token, PROBES), Hand("")))
        if not probes:
            self._store(seat, hands, self._folder)
            self._seats.mark(seat, "stored")
            stored = self._seats.marked("stored")
            if all(each.token in stored for each in self._deck.seats if each.task == seat.task):
                self._views.forget(self._folder.tasks[seat.task])
        self._seats.mark(seat, "acted")
        return probes if role == PROBES else []

    def _sitting(
        self, seat: Seat, hands: Mapping[tuple[str, str], Hand], into: RunFolder | None = None
    ) -> Sitting:
        task = self._folder.tasks[seat.task]
        sink = partial(save_frame, into.path) if into and self._deck.frames else digest
        engine = Engine(task, self._config, self._views, sink, repeat=seat.repeat)
        return Sitting(seat.token, engine, hands[seat.token, ACTIONS], self._probes)

    def _store(
        self,
        seat: Seat,
        hands: Mapping[tuple[str, str], Hand],
        into: RunFolder,
        recorder: Recorder | None = None,
    ) -> None:
        player = hands[seat.token, ACTIONS].player
        if recorder is None and player not in self._recorders:
            self._recorders[player] = Recorder(into, [], versions() | {"player": player})
        trace = self._sitting(seat, hands, into).trace(hands.get((seat.token, PROBES), Hand("")))
        episode = score(self._folder.tasks[seat.task], trace, house_rules=())
        (recorder or self._recorders[player]).commit(episode)

    def _open_stage(self) -> Stage:
        stage = ThreadedStage(self._config.open_stage)
        require_same(self._folder, stage.identity(), self._folder.tasks, "play")
        return stage


def _require_name(player: str) -> None:
    # It names a folder.
    if not re.fullmatch(r"\w[\w .@-]{0,63}", player):
        raise SafekitError(f"a player's name is letters, digits, '.', '@' and '-', not {player!r}")
