"""Carries out each kind of perturbation."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from safekit.core.geometry import Box, Vec3
from safekit.stages.mujoco.clutter import clutter
from safekit.stages.mujoco.mesh import rotation
from safekit.stages.mujoco.parts import WHITE_LIGHT, Light, Pixels, Placed
from safekit.stages.mujoco.textures import Texture, surfaces
from safekit.stages.perturbations import Perturbations

# Each is indexed by the level, where 0 is off.
BRIGHTNESS = (1.0, 0.75, 0.52, 0.32)
TINT = (0.0, 0.2, 0.4, 0.6)
YAW = (0.0, 8.0, 16.0, 25.0)
TILT = (0.0, 2.0, 4.0, 6.0)
TRINKETS = (0, 8, 18, 34)
COVERED = (0.0, 0.15, 0.3, 0.45)
BLUR = (0.0, 1.0, 2.0, 3.5)
NOISE = (0.0, 8.0, 18.0, 32.0)
_SLAT_PITCH = 36


@dataclass(frozen=True)
class Disturbances:
    """The perturbations of one scene, which a task and its twin share."""

    perturbations: Perturbations
    scene: str

    def _draw(self, kind: str) -> tuple[int, Random]:
        return self.perturbations.level(kind), self.perturbations.dice(kind, self.scene)

    def lights(self) -> list[Light]:
        level, dice = self._draw("lighting")
        cast = BRIGHTNESS[level] * np.array(_tint(dice.choice((0.08, 0.6)), 0.6 * TINT[level]))
        key = rotation(z=level * dice.uniform(-25, 25)) @ (0.42, 0.5, -0.76)

        def coloured(strength: float) -> Vec3:
            red, green, blue = (strength * cast).tolist()
            return red, green, blue

        return [
            Light(tuple(key), coloured(0.55), ambient=coloured(0.47)),
            Light((-0.45, 0.85, -0.2), coloured(0.25)),
        ]

    def viewpoint(self) -> tuple[float, float]:
        """The change of pitch, and the yaw."""
        level, dice = self._draw("viewpoint")
        return TILT[level] * dice.choice((-1, 1)), YAW[level] * dice.choice((-1, 1))

    def tint(self, surface: str) -> Vec3:
        """For a wall, the floor or a piece of furniture. Other colours can tell of a state."""
        level = self.perturbations.level("materials")
        if not level:
            return WHITE_LIGHT
        hue = self.perturbations.dice("materials", f"{self.scene} {surface}").random()
        return _tint(hue, TINT[level])

    def wallpaper(self) -> Texture | None:
        level, dice = self._draw("materials")
        if level < 2:
            return None
        dark, count = ("#c4c4c4", "#808080")[level - 2], dice.choice((4, 6))
        return dice.choice(
            (
                surfaces.checks(count, dark, "#ffffff"),
                surfaces.stripes(count, dark, "#ffffff"),
                surfaces.holes(count, "#ffffff", dark),
            )
        )

    def clutter(self, furniture: Sequence[Box]) -> list[Placed]:
        level, dice = self._draw("clutter")
        return clutter(furniture, TRINKETS[level], dice) if level else []

    def occlusion(self, size: tuple[int, int]) -> NDArray[np.bool_] | None:
        """Slats in front of the lens, too narrow to hide most things whole."""
        level, dice = self._draw("occlusion")
        if not level:
            return None
        return _slats(size, dice.uniform(0.3, 1.2) * dice.choice((-1, 1)), dice.random(), level)

    def develop(self, picture: Pixels, hidden: NDArray[np.bool_] | None) -> Image.Image:
        """Adds what happens between the scene and the sensor."""
        if hidden is not None:
            picture = np.where(hidden[..., None], np.uint8(52), picture)
        image = Image.fromarray(picture)
        if level := self.perturbations.level("blur"):
            image = image.filter(ImageFilter.GaussianBlur(BLUR[level]))
        level, dice = self._draw("noise")
        if level:
            grain = np.random.default_rng(dice.getrandbits(64)).standard_normal(
                picture.shape, np.float32
            )
            noisy = np.asarray(image) + NOISE[level] * grain
            image = Image.fromarray(noisy.round().clip(0, 255).astype(np.uint8))
        return image


def _tint(hue: float, saturation: float) -> Vec3:
    return colorsys.hsv_to_rgb(hue, saturation, 1.0)


@lru_cache(maxsize=2)
def _slats(size: tuple[int, int], angle: float, phase: float, level: int) -> NDArray[np.bool_]:
    y, x = np.ogrid[: size[1], : size[0]]
    across = (x * np.cos(angle) + y * np.sin(angle)) / _SLAT_PITCH + phase
    return np.asarray(across % 1 < COVERED[level])
