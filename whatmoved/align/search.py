"""First guesses at how one levelled room lies in another, by correlating their floor plans."""

import math
from dataclasses import dataclass

import numpy as np
from numpy import fft  # SciPy's takes longer to import than a comparison's transforms take to run

from whatmoved.arrays import Complexes, Floats, Ints
from whatmoved.geometry.transforms import about_z, rigid
from whatmoved.geometry.voxels import voxelize
from whatmoved.prepare import Room
from whatmoved.scene import Surface

_FINEST_CELL_M = 0.1
_WIDEST_PLAN = 100  # cells; a larger room gets larger cells
_YAW_PEAKS = 4  # each with its opposite
_SWEEP_DEG = 4
_PEAKS_PER_YAW = 3
_DISTINCT_M = 0.4
_DISTINCT_RAD = math.radians(10)
_HEIGHT_BIN_M = 0.05
_RISES = 3


@dataclass(frozen=True, eq=False)
class _Plan:
    """What a room looks like from above, without its floor."""

    xy: Complexes  # (N,) from `center`
    heading: Complexes  # (N,) upright surfaces' direction at twice its angle, so either sign agrees
    contents: Floats  # (N,) 1 for furniture, 0 for walls and ceiling
    center: Floats  # (3,)
    radius_m: float

    @classmethod
    def of(cls, room: Room) -> "_Plan":
        rows = room.sight.rows[voxelize(room.sight.surfels, _FINEST_CELL_M).first]
        if np.count_nonzero(room.surface[rows] != Surface.FLOOR) > 10:
            rows = rows[room.surface[rows] != Surface.FLOOR]
        points, normals = room.cloud.points[rows], room.cloud.normals[rows]
        center = np.append(np.percentile(points[:, :2], [2, 98], axis=0).mean(axis=0), 0)
        xy = points[:, 0] - center[0] + 1j * (points[:, 1] - center[1])
        radius = float(np.percentile(np.abs(xy), 97)) + 0.3
        near = np.abs(xy) < radius
        heading = (normals[:, 0] + 1j * normals[:, 1]) ** 2
        contents = (room.surface[rows] == Surface.CONTENTS).astype(float)
        return cls(xy[near], heading[near], contents[near], center, radius)

    def spectrum(self, yaw: float, cell_m: float, size: int) -> Complexes:
        """(3, size, size // 2 + 1) transforms of the plan's images, after a turn."""
        xy = self.xy * np.exp(1j * yaw) / cell_m
        cells = np.floor(xy.real).astype(int) % size * size + np.floor(xy.imag).astype(int) % size
        heading = self.heading * np.exp(2j * yaw)
        # Square roots keep tall walls from drowning out the furniture.
        damping = 1 / np.sqrt(np.bincount(cells, minlength=size * size)[cells])
        images = [
            np.bincount(cells, w * damping, size * size) for w in (heading.real, heading.imag, self.contents)
        ]
        spectrum: Complexes = fft.rfft2(np.array(images, np.float32).reshape(3, size, size))
        return spectrum

    def headings(self) -> Floats:
        """(180,) how much upright surface faces each degree."""
        degrees = np.round(np.degrees(np.angle(self.heading)) / 2).astype(int) % 180
        return np.bincount(degrees, np.abs(self.heading) ** 2, 180).astype(float)


def first_guesses(before: Room, after: Room, most: int, *, sweep: bool) -> list[Floats]:
    """(4, 4) transforms, best first: at the yaws where upright surfaces line up or, with `sweep`, at all."""
    source, target = _Plan.of(before), _Plan.of(after)
    reach = source.radius_m + target.radius_m
    cell_m = max(_FINEST_CELL_M, reach / _WIDEST_PLAN)
    size = 16 * math.ceil((2 * reach / cell_m + 2) / 16)  # only small factors, for a fast transform
    wanted = target.spectrum(0, cell_m, size) * _band(size)
    peaks = []
    for yaw in np.radians(np.arange(0, 360, _SWEEP_DEG) if sweep else _likely_yaws(source, target)):
        match = fft.irfft2((wanted * source.spectrum(yaw, cell_m, size).conj()).sum(axis=0), (size, size))
        for score, cell in _peaks(match, math.ceil(_DISTINCT_M / cell_m)):
            shift = ((cell + size // 2) % size - size // 2) * cell_m
            peaks.append((score, float(yaw), np.append(shift, 0)))
    chosen: list[tuple[float, Floats]] = []
    for _, yaw, shift in sorted(peaks, key=lambda peak: -peak[0]):
        if len(chosen) < most and not any(
            abs(math.remainder(yaw - y, math.tau)) < _DISTINCT_RAD and math.dist(shift, s) < _DISTINCT_M
            for y, s in chosen
        ):
            chosen.append((yaw, shift))
    on_floors = before.has_floor and after.has_floor
    rises = [0.0] if on_floors and not sweep else likely_rises(before, after, _RISES)
    return [
        rigid(about_z(yaw), target.center + shift - about_z(yaw) @ source.center + (0, 0, rise))
        for rise in rises
        for yaw, shift in chosen
    ]


def _band(size: int) -> Floats:
    """A filter that forgives a cell of error, and ignores how much of a room two plans merely cover."""
    squared = fft.fftfreq(size)[:, None] ** 2 + fft.rfftfreq(size) ** 2
    band: Floats = (np.exp(-10 * squared) - np.exp(-800 * squared)).astype(np.float32)
    return band


def _likely_yaws(source: _Plan, target: _Plan) -> Ints:
    blur = np.exp(-((np.arange(91) / 20) ** 2))
    match = fft.irfft(fft.rfft(target.headings()) * fft.rfft(source.headings()).conj() * blur, 180)
    peaks = np.flatnonzero((match >= np.roll(match, 1)) & (match >= np.roll(match, -1)))
    best = peaks[np.argsort(-match[peaks], kind="stable")[:_YAW_PEAKS]]
    return np.concatenate([best, best + 180])


def _peaks(match: Floats, apart: int) -> list[tuple[float, Ints]]:
    peaks = []
    around = np.arange(-apart, apart + 1)
    for _ in range(_PEAKS_PER_YAW):
        cell = np.array(divmod(int(match.argmax()), len(match)))
        peaks.append((float(match[cell[0], cell[1]]), cell))
        match[np.ix_((cell[0] + around) % len(match), (cell[1] + around) % len(match))] = -np.inf
    return peaks


def likely_rises(before: Room, after: Room, most: int) -> list[float]:
    """How far to lift the before room: until the floors meet, or else until other level surfaces do."""
    rises = [0.0] if before.has_floor and after.has_floor else []
    lows, profiles = [], []
    for room in (before, after):
        z, level = room.sight.surfels[:, 2], room.sight.normals[:, 2] ** 4
        level = level * (room.surface[room.sight.rows] != Surface.FLOOR)  # it would pair off with any top
        lows.append(float(z.min()))
        profiles.append(np.bincount(((z - lows[-1]) / _HEIGHT_BIN_M).astype(int), level))
    match = np.pad(np.correlate(np.sqrt(profiles[1]), np.sqrt(profiles[0]), "full"), 1)
    peaks = np.flatnonzero((match[1:-1] >= match[:-2]) & (match[1:-1] >= match[2:]))
    for peak in peaks[np.argsort(-match[peaks + 1], kind="stable")]:
        rise = float(peak - len(profiles[0]) + 1) * _HEIGHT_BIN_M + lows[1] - lows[0]
        if all(abs(rise - other) > 0.2 for other in rises):
            rises.append(rise)
    return rises[:most]
