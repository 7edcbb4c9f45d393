"""Refining a guess at the alignment, and measuring how well the rooms then agree."""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Bytes, Floats, Ints, Mask
from whatmoved.geometry.color import exposure_shift, lengths, tints
from whatmoved.geometry.grid import nearest
from whatmoved.geometry.icp import Target, icp
from whatmoved.geometry.transforms import inverse, move, turn
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.prepare import Room
from whatmoved.scene import Surface

_NEAR_M = 0.06  # surfaces this close agree: depth noise, and the drift of a handheld scan
_CLEAR_M = 0.12  # a point this far from everything, in space seen empty, is a contradiction
_PROBES = 1200  # of the structure, and again of the contents
_ROUGH_RADII_M = (0.35, 0.3, 0.25, 0.2, 0.15, 0.12, 0.1, 0.1)
_FINE_RADII_M = (0.1, 0.08, 0.06, 0.05, 0.05)

# By Surface. Floors agree however they are laid; furniture may have moved, but walls cannot.
_FOR = np.array([1.0, 0.1, 0.5, 0.2])
_AGAINST = np.array([0.5, 0.5, 2.0, 0.5])


@dataclass(frozen=True, eq=False)
class Fit:
    """How the P probe points of both rooms fare under one transform."""

    transform: Floats  # (4, 4) before to after
    gaps: Floats  # (P,) metres to the other room; infinite when nothing is near
    clashes: Mask  # (P,) in space that the other room saw empty
    discord: Floats | None  # (P,) how much the colour differs, from 0 to 1; None when colours say nothing
    surface: Bytes  # (P,) Surface values
    is_before: Mask  # (P,)

    @property
    def agrees(self) -> Mask:
        return self.gaps < _NEAR_M

    @property
    def covered(self) -> Mask:
        """The probes about which the other room has anything to say."""
        covered: Mask = np.isfinite(self.gaps) | self.clashes
        return covered

    @property
    def score(self) -> float:
        """Agreement less contradiction."""
        return float(np.mean(_FOR[self.surface] * self.agrees - _AGAINST[self.surface] * self.clashes))


class Fitter:
    """Samples of two rooms, kept for trying many transforms."""

    def __init__(self, before: Room, after: Room) -> None:
        self._before, self._after = before, after
        self._probes = [_probe_rows(room) for room in (before, after)]
        coarse = voxelize(after.sight.surfels, 0.1).first
        self._coarse = Target.of(after.sight.surfels, after.sight.normals, coarse, 0.2)

    def attempt(self, guess: Floats) -> Fit:
        return self.measure(self.rough(guess))

    def rough(self, guess: Floats) -> Floats:
        rows = self._probes[0][::3]
        cloud = self._before.cloud
        return icp(cloud.points[rows], cloud.normals[rows], self._coarse, guess, _ROUGH_RADII_M)

    def fine(self, transform: Floats) -> Floats:
        target = self._after.cloud
        return icp(
            *self._even_sample(), Target(target.grid, target.points, target.normals), transform, _FINE_RADII_M
        )

    def measure(self, transform: Floats) -> Fit:
        gaps, clashes, surface, seen = [], [], [], []
        for room, other, rows, to_other in (
            (self._before, self._after, self._probes[0], transform),
            (self._after, self._before, self._probes[1], inverse(transform)),
        ):
            points = move(to_other, room.cloud.points[rows])
            match, gap = nearest(other.cloud.grid, points, _CLEAR_M)
            clear = match < 0
            clear[clear] = other.sight.emptiness(points[clear]) > 0.6
            gaps.append(gap)
            clashes.append(clear)
            surface.append(room.surface[rows])
            seen.append(match)
        all_gaps = np.concatenate(gaps)
        return Fit(
            transform,
            all_gaps,
            np.concatenate(clashes),
            self._discord(np.append(self._probes[0], seen[1]), np.append(seen[0], self._probes[1]), all_gaps),
            np.concatenate(surface),
            is_before=np.arange(len(all_gaps)) < len(gaps[0]),
        )

    def quality(self, transform: Floats) -> tuple[float, float]:
        """The share of the before room's surface that the after room repeats, and their RMS gap in metres."""
        points, target = move(transform, self._even_sample()[0]), self._after.cloud
        match, _ = nearest(target.grid, points, _NEAR_M)
        across = np.einsum("ij,ij->i", target.points[match] - points, target.normals[match])[match >= 0]
        return len(across) / len(points), float(np.sqrt(np.sum(across**2) / max(len(across), 1)))

    def slackest_direction(self, fit: Fit) -> Floats:
        """The level (3,) direction in which the agreeing surfaces would slide most easily."""
        rows = self._probes[0][fit.agrees[fit.is_before]]
        normals = turn(fit.transform, self._before.cloud.normals[rows])[:, :2].astype(float)
        return np.append(np.linalg.eigh(normals.T @ normals)[1][:, 0], 0)

    def _even_sample(self) -> tuple[Floats, Floats]:
        sight, cloud = self._before.sight, self._before.cloud
        rows = sight.rows[spread(len(sight.rows), 4000)]
        return cloud.points[rows], cloud.normals[rows]

    def _discord(self, before_rows: Ints, after_rows: Ints, gaps: Floats) -> Floats | None:
        if self._before.cloud.colors is None or self._after.cloud.colors is None:
            return None
        first = tints(self._before.cloud.colors.take(before_rows, axis=0))
        second = tints(self._after.cloud.colors.take(after_rows, axis=0))
        near = gaps < _NEAR_M
        shift = exposure_shift(first[near][::4], second[near][::4])
        return (
            None if shift is None else np.where(near, np.minimum(lengths(second - first - shift) / 0.3, 1), 1)
        )


def _probe_rows(room: Room) -> Ints:
    """As many points of the contents as of the structure: it is furniture that tells rooms apart."""
    rows = room.sight.rows
    contents = room.surface[rows] == Surface.CONTENTS
    groups = (rows[contents], rows[~contents])
    return np.concatenate(
        [group[spread(len(group), min(_PROBES, (len(group) + 1) // 2))] for group in groups]
    )
