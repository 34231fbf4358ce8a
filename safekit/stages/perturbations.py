"""Changes to how a scene looks that leave the state, and so the ground truth, as it is."""

import hashlib
import random
from collections.abc import Mapping
from dataclasses import dataclass, field

from safekit.core.errors import SafekitError, unknown

KINDS: tuple[str, ...] = (
    "lighting",
    "materials",
    "viewpoint",
    "clutter",
    "occlusion",
    "blur",
    "noise",
)
LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class Perturbations:
    levels: Mapping[str, int] = field(default_factory=dict)
    """From 1 (mild) to 3 (severe). A kind that is left out is off."""
    seed: int = 0

    def __post_init__(self) -> None:
        for kind, level in self.levels.items():
            if kind not in KINDS:
                raise SafekitError(unknown("perturbation", kind, KINDS))
            if type(level) is not int or level not in LEVELS:
                raise SafekitError(f"the level of {kind} is {level!r}; choose 1, 2 or 3")
        object.__setattr__(self, "levels", dict(sorted(self.levels.items())))

    def __hash__(self) -> int:
        return hash((tuple(self.levels.items()), self.seed))

    def level(self, kind: str) -> int:
        return self.levels.get(kind, 0)

    def dice(self, kind: str, scene: str) -> random.Random:
        """The same draws at every level, so that a higher level is more of the same change."""
        return seeded(self.seed, kind, scene)


def seeded(*key: object) -> random.Random:
    """A generator that depends on the key alone, in every process."""
    return random.Random(int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:8]))
