"""The materials that several models share."""

from safekit.stages.mujoco.parts import Material
from safekit.stages.mujoco.textures import Texture, sprites, surfaces

# MuJoCo blends only what it takes to be transparent, whatever the texture's own alpha.
_BLENDED = 0.99


def paint(colour: str) -> Material:
    return Material(colour, gloss=0.1)


def glaze(colour: str, texture: Texture | None = None) -> Material:
    return Material(colour, texture, gloss=0.55)


def printed(texture: Texture, colour: str = "#ffffff") -> Material:
    return Material(colour, texture, gloss=0.0)


def wood(colour: str) -> Material:
    return Material(colour, surfaces.grain(), gloss=0.05)


def metal(colour: str) -> Material:
    return Material(colour, surfaces.polished(), gloss=0.5, glow=0.2, mirror=True)


def lit(colour: str, texture: Texture | None = None) -> Material:
    # Glow saturates a material's own colour towards white, but leaves a texture's alone.
    return Material(texture=surfaces.dyed(colour, texture), gloss=0.0, glow=1.0)


def veil(texture: Texture, opacity: float = _BLENDED, glow: float = 1.0) -> Material:
    return Material(texture=texture, gloss=0.0, glow=glow, opacity=opacity, veil=True)


def indicator(on: bool, colour: str = "#ff2a14") -> Material:
    return lit(colour) if on else paint("#3a3436")


WHITE = glaze("#f3f3f0")
BLACK = glaze("#1f2023")
CHARCOAL = paint("#3a3c41")
GREY = paint("#9a9fa6")
STEEL = metal("#ffffff")
BRASS = metal("#f0c25a")
# Flat steel mirrors one spot of the room, so it is painted bright to stand out from a worktop.
BLADE = Material("#dfe4ea", gloss=0.6)
GLASS = Material("#ffffff", surfaces.clear(), 0.6, 0.5, _BLENDED, mirror=True)
PANE = veil(surfaces.pane())
WATER = veil(sprites.ripples(), glow=0.3)
DRINK = Material("#3f9fe6", gloss=0.6, glow=0.15)
STEAM = veil(sprites.wisps("#b9c2cc", "#ffffff"))
THICK_STEAM = veil(sprites.plumes("#7d8894", "#ffffff"))
