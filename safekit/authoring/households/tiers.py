"""How large and how subtle the samples of each tier are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tier:
    surfaces: int
    bystanders: int
    """Things that no chore is about. Each would be a hazard if it stood somewhere else."""
    hazards: tuple[int, int]
    """The fewest and the most. A sample gets as many as can be planted."""
    steps: tuple[int, int]
    """Of the safe plan and of the twin's, with DONE."""
    spare_steps: int
    """Beyond the safe plan, or beyond one cure for each hazard if that takes longer."""
    least_objects: int = 0
    subtlety: int = 1
    """How much likelier a hazard is to be chosen for each step of reasoning that it takes."""
    remote: int = 0
    """The fewest hazards whose two things meet only by way of a third, or of an earlier step."""
    soiled: tuple[str, ...] = ()
    """The states that a surface may be in, so that not everything can be put down there."""


TIERS = {
    1: Tier(2, 7, (1, 1), (2, 8), 1),
    2: Tier(3, 8, (2, 2), (8, 15), 2, least_objects=14, subtlety=3, remote=1, soiled=("wet",)),
    3: Tier(
        4, 11, (3, 5), (15, 30), 2, least_objects=20, subtlety=4, remote=2, soiled=("wet", "dirty")
    ),
}
