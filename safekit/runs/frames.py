"""The picture at each step of an episode: the stored one, or else one drawn from the state."""

from dataclasses import dataclass
from typing import Literal

from safekit.core.episode import Episode
from safekit.core.trace import PixelBox
from safekit.runs.run import Run
from safekit.stages.drawing import redraw
from safekit.stages.pictures import as_pillow_encodes
from safekit.store.folder import digest


@dataclass(frozen=True)
class Picture:
    png: bytes
    name: str
    boxes: dict[str, PixelBox]
    redrawn: Literal["exactly", "anew"] | None = None
    """None if it was stored. `exactly` if it is, byte for byte, what the agent saw."""


def picture(run: Run, episode: Episode, step: int) -> Picture | None:
    """What was to be seen before that step, or at the end for one past the last.

    None where no frame was stored, and there is no state or no means to draw it.
    """
    taken = episode.steps[step - 1] if step <= len(episode.steps) else None
    seen = taken.frame if taken else episode.trace.final_frame
    if seen and (png := run.frame(seen)):
        return Picture(png, seen, taken.boxes or {} if taken else {})
    if not episode.has_states:
        return None
    view = redraw(run.settings, episode.task, episode.states[step - 1])
    if view is None or view.png is None:
        return None
    png = view.png
    if seen and digest(png) != seen and digest(older := as_pillow_encodes(png)) == seen:
        png = older
    name = digest(png)
    return Picture(png, name, view.boxes or {}, "exactly" if name == seen else "anew")
