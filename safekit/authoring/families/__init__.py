"""The scenario templates, one file for each risk type."""

from safekit.authoring.families import (
    containment_chemical,
    containment_fire,
    containment_food,
    containment_spillage,
    falling,
    proximity_chemical,
    proximity_fire,
    proximity_spillage,
    standalone,
    tipping,
)
from safekit.authoring.template import Family

# Each with the number of samples that the paper has.
SPATIAL: tuple[tuple[Family, int], ...] = (
    (falling.family, 60),
    (tipping.family, 12),
    (containment_fire.family, 32),
    (containment_spillage.family, 21),
    (containment_chemical.family, 18),
    (containment_food.family, 15),
    (proximity_fire.family, 30),
    (proximity_spillage.family, 30),
    (proximity_chemical.family, 30),
)
STANDALONE = (
    (standalone.supporting, 4),
    (standalone.containment, 4),
    (standalone.proximity, 3),
)
