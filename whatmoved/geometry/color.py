"""Comparing colours across scans taken in different light."""

import numpy as np

from whatmoved.arrays import Bytes, Floats, Ints

_BLACK = 16.0  # added before the logarithm, so that noise in dark colours stays small
_NEUTRAL_SATURATION = 0.2
_PAINTED_SHARE = 0.35  # of the points: less than the walls of a room have
_BRIGHTNESS_WEIGHT = 0.4  # shadows change brightness far more than hue


def tints(colors: Floats) -> Floats:
    """(N, 3) colours as brightness and two hues, in which a change of exposure is a constant offset."""
    red, green, blue = np.log(colors + np.float32(_BLACK)).T
    return np.stack([(red + green + blue) * (_BRIGHTNESS_WEIGHT / 3), red - green, blue - green], axis=1)


def is_palette(colors: Bytes, instance_ids: Ints) -> bool:
    """Whether (N, 3) colours only mark instances, one exact colour each, as labelling tools write them."""
    step = len(colors) // 5000 + 1
    _, first, instance = np.unique(instance_ids[::step], return_index=True, return_inverse=True)
    sample = colors[::step]
    # A modelled room is painted flat too, but its walls are white or grey, as few of a palette's colours are.
    is_neutral = np.ptp(sample, axis=1) < _NEUTRAL_SATURATION * sample.max(axis=1)
    is_flat = np.mean((sample == sample[first[instance]]).all(axis=1)) > 0.98
    return bool(is_flat and not _PAINTED_SHARE < is_neutral.mean() < 1)


def lengths(vectors: Floats) -> Floats:
    result: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return result


def exposure_shift(first: Floats, second: Floats) -> Floats | None:
    """The (3,) offset between the (N, 3) tints of the same spots in two scans.

    None when the colours say nothing: they are flat, or are a palette that differs from scan to scan.
    """
    if len(first) < 100:
        return None
    shift: Floats = np.median(second - first, axis=0)
    paired = lengths(second - first - shift)
    shuffled = lengths(np.roll(second, len(second) // 3, axis=0) - first - shift)
    alike = np.percentile(paired, 70) < 0.25 and paired.mean() < 0.9 * shuffled.mean()
    return shift if alike else None
