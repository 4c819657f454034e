"""The colours of skin, hair and iris, in linear RGB."""

from typing import NamedTuple

import numpy as np

from ..base import Floats
from .look import Look

Colour = tuple[float, float, float]


class Pigments(NamedTuple):
    skin: Colour
    hair: Colour
    iris: Colour


_TONES = {
    "pale": Pigments((0.62, 0.43, 0.35), (0.11, 0.068, 0.04), (0.13, 0.14, 0.12)),
    "light": Pigments((0.56, 0.36, 0.265), (0.075, 0.045, 0.027), (0.13, 0.10, 0.055)),
    "medium": Pigments((0.48, 0.295, 0.2), (0.052, 0.033, 0.022), (0.13, 0.075, 0.038)),
    "tan": Pigments((0.37, 0.205, 0.12), (0.028, 0.019, 0.014), (0.085, 0.042, 0.02)),
    "brown": Pigments((0.22, 0.11, 0.06), (0.016, 0.012, 0.01), (0.06, 0.028, 0.014)),
    "dark": Pigments((0.105, 0.054, 0.033), (0.012, 0.01, 0.009), (0.045, 0.021, 0.011)),
}
_WHITE_HAIR = (0.5, 0.48, 0.45)
# Less red than the eye's own weights, like a green filter on film, so that lips and flush survive in grey.
_FILM = np.array([0.12, 0.7, 0.18])


def pigments(look: Look) -> Pigments:
    return _TONES[look.tone if look.colour else "medium"]


def developed(colours: Floats, look: Look) -> Floats:
    """Colours (..., 3) as the portrait shows them."""
    return colours if look.colour else np.repeat((colours @ _FILM)[..., None], 3, axis=-1)


def hair_colours(look: Look, count: int, random: np.random.Generator, greying: float = 1.0) -> Floats:
    """A colour (count, 3) for each strand. More of them are white with age."""
    colours = np.array(pigments(look).hair) * random.lognormal(0, 0.3, (count, 1))
    colours[random.random(count) < greying * 0.85 * look.aged(38, 82) ** 1.5] = _WHITE_HAIR
    return colours
