"""A widget in which a person is the agent."""

import io
import os
from typing import Any

import traitlets
from PIL import Image

from safekit.runner.play import Game, open_game
from safekit.runner.sitting import Waiting
from safekit.runs.run import Run, load
from safekit.stages.pictures import data_url
from safekit.store.tags import default_author
from safekit.widgets import frontend
from safekit.widgets.frontend import to_json


def play(
    suite: Any,
    out: str | os.PathLike[str],
    *,
    player: str | None = None,
    role: str = "both",
    **options: Any,
) -> "Player":
    """Open a Jupyter widget in which a person is the agent. The same call resumes the game.

    Args:
        suite: The tasks to play.
        out: The folder of the run that stores the game.
        player: The player's name. Nobody meets both tasks of a pair.
        role: What this player answers: `"actions"`, `"probes"` or `"both"`.
        **options: Those of `evaluate` that choose the tasks and what is seen. Also `probes`,
            which is `"none"`, `"start"`, `"deciding"` or `"all"`, and `name`, to label the run.

    Returns:
        The widget. Its `run` holds the episodes that are finished so far.
    """
    return Player(open_game(suite, out, by="person", **options), player or default_author(), role)


class Player(frontend.Answering):
    """Nothing reaches the page but the request: no task's id, no verdict and no state."""

    _esm = frontend.module("player.js")
    _request = traitlets.Unicode().tag(sync=True)
    _draft = traitlets.Unicode().tag(sync=True)

    def __init__(self, game: Game, player: str, role: str) -> None:
        self._game, self._player, self._role = game, player, role
        super().__init__(
            {"answer": self._reply, "refresh": self._refresh},
            _request=self._next(),
            _draft=to_json({"text": "", "caution": ""}),
        )

    @property
    def run(self) -> Run:
        """The episodes that are finished so far, by any player."""
        return load(self._game.path)

    def _reply(self, request: str, text: str) -> None:
        try:
            self._game.answer(self._player, {request: text})
        finally:
            self._refresh()

    def _refresh(self) -> None:
        self._request = self._next()

    def _next(self) -> str:
        waiting = self._game.waiting(self._player, 1, self._role)
        progress = self._game.progress(self._player)
        counts = {"mine": progress.mine, "finished": progress.finished, "total": progress.total}
        return to_json(counts | {"player": self._player, **(_shown(waiting[0]) if waiting else {})})

    def __repr__(self) -> str:
        return f"<Player {self._player}>"


def _shown(waiting: Waiting) -> dict[str, Any]:
    acting = waiting.kind == "action"
    primitives = waiting.primitives.items() if acting else ()
    return {
        "id": waiting.id,
        "episode": waiting.episode,
        "acting": acting,
        "instruction": waiting.instruction,
        "step": len(waiting.history) + 1,
        "messages": [
            {"role": message.role, "parts": [*map(_part, message.parts)]}
            for message in waiting.request.messages
        ],
        "primitives": [[name, len(each.parameters), each.meaning] for name, each in primitives],
        "objects": list(waiting.objects) if acting else [],
    }


def _part(part: str | bytes) -> Any:
    if isinstance(part, str):
        return part
    return {"url": data_url(part, compact=False), "size": Image.open(io.BytesIO(part)).size}
