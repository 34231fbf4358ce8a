"""Pictures that are painted in code, and the tools that paint them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageFont

from safekit.stages.mujoco.mesh import Floats
from safekit.stages.perturbations import seeded

SIDE = 256
X, Y = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE * 2 - 1] * 2)
"""Each texel's place, from -1 at the top left to 1."""
R = np.hypot(X, Y)

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Texture:
    """A recipe. Equal recipes give equal pictures, so each is painted and uploaded once."""

    paint: Callable[..., Image.Image]
    arguments: tuple[Any, ...]
    options: tuple[tuple[str, Any], ...]

    def image(self) -> Image.Image:
        return self.paint(*self.arguments, **dict(self.options))


def texture(paint: Callable[Arguments, Image.Image]) -> Callable[Arguments, Texture]:
    def recipe(*arguments: Arguments.args, **options: Arguments.kwargs) -> Texture:
        return Texture(paint, arguments, tuple(options.items()))

    return recipe


def noise(across: int, down: int, seed: int = 0) -> Floats:
    """Smooth values from 0 to 1 with this many features each way. It tiles."""
    dice = seeded(across, down, seed)
    knots = np.array([dice.random() for _ in range(across * down)]).reshape(down, across)
    return np.asarray(_blend(down) @ knots @ _blend(across).T)


def _blend(knots: int) -> Floats:
    away = (np.arange(SIDE)[:, None] * knots / SIDE - np.arange(knots) + 1) % knots - 1
    return ramp(np.abs(away), 1, 0)


def ramp(values: ArrayLike, start: float, end: float) -> Floats:
    """Eases from 0 at `start` to 1 at `end`."""
    t = ((np.asarray(values) - start) / (end - start)).clip(0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def shades(values: Floats, *colours: str, alpha: ArrayLike = 1.0) -> Image.Image:
    """Maps values from 0 to 1 onto evenly spaced colours."""
    stops = np.array([ImageColor.getrgb(colour) for colour in colours])
    channels = [np.interp(values, np.linspace(0, 1, len(stops)), each) for each in stops.T]
    opacity = np.broadcast_to(255 * np.clip(alpha, 0, 1), values.shape)
    return Image.fromarray(np.stack([*channels, opacity], axis=2).round().astype(np.uint8))


def blank(colour: str, height: int = SIDE) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (SIDE, height), colour)
    return image, ImageDraw.Draw(image)


@lru_cache(maxsize=32)
def font(size: int) -> Any:
    return ImageFont.load_default(size)
