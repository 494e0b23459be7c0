"""Blurred pictures of carpet and granite, generated for the demo."""

from io import BytesIO

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from crowdui.base.arrays import Floats

_SIZE = 256


def texture(material: str, rng: np.random.Generator, *, blur: float) -> bytes:
    """A JPEG of "carpet" or "granite", out of focus by `blur` pixels.

    Both materials draw on the same tints, brightness and contrast, so that only the structure tells them apart.
    """
    surface = _smooth({"carpet": _carpet, "granite": _granite}[material](rng), blur)
    light = rng.uniform(115, 165) + rng.uniform(17, 25) * surface
    warmth = rng.uniform(-0.03, 0.13)
    pixels = light[..., None] * np.array([1 + warmth, 1 - rng.uniform(0, 0.03), 1 - 1.2 * warmth])
    file = BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=85)
    return file.getvalue()


def _carpet(rng: np.random.Generator) -> Floats:
    """Wavering rows of loops, with flecks of a second yarn."""
    waver = 1.8 * _noise(rng, 6)
    y, x = np.indices((_SIZE, _SIZE)) + np.stack([waver, np.rot90(waver)])
    pitch, turn = rng.uniform(14, 20), rng.uniform(0, np.pi)
    along, across = (x * np.cos(turn) + y * np.sin(turn)) / pitch, (y * np.cos(turn) - x * np.sin(turn)) / pitch
    loops = np.abs(np.sin(np.pi * across) * np.sin(np.pi * (along + np.floor(across) / 2)))
    pile: Floats = rng.uniform(2, 5) * loops + 0.8 * _noise(rng, 2.4)
    return pile


def _granite(rng: np.random.Generator) -> Floats:
    """Interlocking grains of pale feldspar and grey quartz, with specks of black mica."""
    grain = rng.uniform(2.2, 4)
    feldspar, quartz, mica = (_noise(rng, size) for size in (1.4 * grain, grain, 0.8 * grain))
    return np.select([mica > 1.15, feldspar > 0.35, quartz > 0.2], [-2.2, 1.0, -0.6], 0.2)


def _noise(rng: np.random.Generator, size: float) -> Floats:
    return _smooth(rng.standard_normal((_SIZE, _SIZE)), size)


def _smooth(field: Floats, size: float) -> Floats:
    """A Gaussian blur, brought back to a mean of 0 and a standard deviation of 1."""
    blurred = gaussian_filter(field, size, mode="wrap")
    return np.asarray((blurred - blurred.mean()) / blurred.std())
