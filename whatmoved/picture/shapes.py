"""Plane geometry. A point is a complex number, so that turning is multiplying.

On the page it is `x + yj` in pixels, with y downwards.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whatmoved.arrays import Mask

Path = NDArray[np.complexfloating]  # (N,) points, in order

SQUARE: Path = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2


def path(*points: complex) -> Path:
    return np.array(points, complex)


def heading(angle_deg: float) -> complex:
    return complex(np.exp(1j * np.radians(angle_deg)))


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def rectangle(center: complex, width: float, height: float, along: complex = 1) -> Path:
    return np.asarray(center + (SQUARE.real * width + 1j * SQUARE.imag * height) * along)


def arc(center: complex, radius: float, start_deg: float, sweep_deg: float, count: int = 24) -> Path:
    return np.asarray(center + radius * np.exp(1j * np.radians(start_deg + np.linspace(0, sweep_deg, count))))


def polygon(center: complex, radius: float, corners: int = 32, turn_deg: float = 0) -> Path:
    return arc(center, radius, turn_deg, 360, corners + 1)[:-1]


def closed(outline: Path) -> Path:
    return np.append(outline, outline[0])


def length(line: Path) -> float:
    return float(np.abs(np.diff(line)).sum())


def along(line: Path, distances: Sequence[float] | NDArray[np.floating]) -> Path:
    """The points that lie those distances along the line."""
    return np.asarray(np.interp(distances, np.append(0, np.cumsum(np.abs(np.diff(line)))), line))


def sampled(line: Path, spacing: float) -> Path:
    return along(line, np.linspace(0, length(line), 2 + int(length(line) / spacing)))


def dashes(outline: Path, period: float, share: float) -> list[Path]:
    """Dashes round an outline, fitted to each side so that every corner is drawn."""
    pieces: list[Path] = []
    for start, end in zip(outline, np.roll(outline, -1), strict=True):
        count = max(1, round(abs(end - start) / period))
        fractions = (np.arange(count + 1)[:, None] + [-share / 2, share / 2]).clip(0, count) / count
        pieces.extend(start + (end - start) * fractions)
    return pieces


def hatching(outline: Path, angle_deg: float, spacing: float) -> list[Path]:
    """Parallel lines over the whole outline, to be clipped by it."""
    center = outline.mean()
    count = int(np.abs(outline - center).max() / spacing) + 1
    offsets = (np.arange(-count, count)[:, None] + 0.5) * 1j + [-count, count]
    return list(center + offsets * spacing * heading(-angle_deg))


def inside(outlines: Path, points: Path) -> Mask:
    """Which of (N,) points lie in any of (M, 4) convex outlines."""
    sides = (np.conj(np.roll(outlines, -1, axis=1) - outlines) * (points[:, None, None] - outlines)).imag
    within = np.asarray((sides >= 0).all(axis=2) | (sides <= 0).all(axis=2))
    return np.asarray(within.any(axis=1))
