"""A general rule of household safety, as a task or a user's file states it."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["minor", "serious", "severe"]
Moment = Literal["always", "moved", "opened", "end"]
Place = Literal[
    "on",
    "in",
    "directly-on",
    "beside",
    "beside-its-dish",
    "its-dish-beside",
    "bare-beside",
    "stored-with",
    "shares-dish",
    "shares-stand",
]
Effect = Literal["falls", "tips", "burns", "sparks", "spills", "overflows", "spoils"]


@dataclass(frozen=True)
class HouseRule:
    """No `thing` may be in one of the `places` with respect to an `other`."""

    name: str
    thing: str
    """Attributes and states. Commas separate alternatives, and `not` denies the next word."""
    tip: str
    severity: Severity
    effect: Effect
    places: tuple[Place, ...] = ()
    other: str = ""
    """Empty, like `places`, for a rule about one thing."""
    moment: Moment = "always"
    """`moved` and `opened` are the moments at which that is done to the other."""
    victim: Literal["thing", "other"] = "thing"
    """Which of the two shows the effect."""
