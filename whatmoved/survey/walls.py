"""The walls of a room, as straight runs on its plan."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.voxels import spread, voxelize
from whatmoved.survey.plan import flattened

_CELL_M = 0.05
_LEAST_COLUMN = 8  # points over one cell; with fewer it is the edge of a floor or a shelf
_MOST_CELLS = 3000
_TURNS = np.radians(np.arange(180))
_BAND_M = 0.1  # either side of a wall's line: noise, drift and a skirting board
_WIDEST_GAP_M = 2.0  # a double door or the shadow of a wardrobe does not make two walls of one
_SHORTEST_M = 0.6
_FURNITURE_M = 3.0  # longer than a wardrobe and a bookshelf in a row
_LEAST_FILL = 0.4  # of its length; a line through the ends of other walls has less
_LOWEST_M = 0.5  # a robot's scan reaches little higher
_RELIEF_M = 0.7  # the depth of a wardrobe
_THICKNESS_M = 0.04
_MOST_TRIES = 30


@dataclass(frozen=True, eq=False)
class Wall:
    start: Floats  # (2,)
    along: Floats  # (2,) unit vector; the room lies to its left
    length_m: float
    bottom_m: float
    top_m: float

    def local(self, points: Floats) -> Floats:
        """(N, 3) points as their distance along the wall, their distance into the room, and their height."""
        x, y = points[:, 0] - float(self.start[0]), points[:, 1] - float(self.start[1])
        cos, sin = self.along.tolist()
        return np.column_stack([cos * x + sin * y, cos * y - sin * x, points[:, 2]])

    def part(self, first_m: float, last_m: float, bottom_m: float, top_m: float) -> UprightBox:
        """A thin box on the wall, between two distances along it and two heights."""
        center = np.append(self.start + self.along * (first_m + last_m) / 2, (bottom_m + top_m) / 2)
        size = np.array([last_m - first_m, _THICKNESS_M, top_m - bottom_m])
        return UprightBox(center, size, math.atan2(self.along[1], self.along[0]))

    @cached_property
    def box(self) -> UprightBox:
        return self.part(0, self.length_m, self.bottom_m, self.top_m)


def find_walls(points: Floats, doubtful: Floats, room: Floats, has_floor: bool) -> list[Wall]:
    """The walls, longest first.

    Args:
        points: (N, 3) on walls.
        doubtful: (D, 3) on tall surfaces, which count where they carry a wall on or outrun any furniture.
        room: (M, 3) within the room, which show the side that each wall faces.
    """
    sure, unsure = _columns(points), _columns(doubtful)
    plan, weights = (np.concatenate(pair) for pair in zip(sure, unsure, strict=True))
    is_sure, left = np.arange(len(plan)) < len(sure[0]), np.ones(len(plan), bool)
    points = np.vstack([points[::4], doubtful[::4]])
    walls: list[Wall] = []
    for _ in range(_MOST_TRIES):
        if np.where(is_sure, 1 / _SHORTEST_M, 1 / _FURNITURE_M)[left].sum() * _CELL_M < 1:
            break
        center, along = _strongest_line(plan[left], weights[left])
        on_line, places = np.abs((plan - center) @ (-along[1], along[0])) < _BAND_M, (plan - center) @ along
        own = on_line & left
        for first, last in _runs(places[own], places[own & is_sure], places[on_line]):
            wall = _stood_up(Wall(center + first * along, along, last - first, 0, 0), points, room, has_floor)
            walls += [wall] if wall.top_m - wall.bottom_m >= _LOWEST_M else []
        left &= ~on_line
    walls.sort(key=lambda wall: -wall.length_m)
    return [wall for k, wall in enumerate(walls) if not any(_is_relief(wall, main) for main in walls[:k])]


def _is_relief(wall: Wall, main: Wall) -> bool:
    """Whether it runs close before or behind a longer wall: the back of a recess, or a row of cupboards."""
    ends = np.column_stack([wall.start + np.outer([0, wall.length_m], wall.along), [0, 0]])
    along, ahead, _ = main.local(ends).T
    within = 0 < along.mean() < main.length_m
    return bool(within and np.abs(ahead).max() < _RELIEF_M and np.ptp(ahead) < 2 * _BAND_M)


def _columns(points: Floats) -> tuple[Floats, Floats]:
    """(C, 2) the cells of the plan that have an upright surface over them, and (C,) the points in each."""
    columns = voxelize(flattened(points), _CELL_M)
    counts = np.bincount(columns.of_point)
    cells = np.flatnonzero(counts >= _LEAST_COLUMN)
    cells = cells[spread(len(cells), _MOST_CELLS)]
    return columns.mean(points)[cells, :2].astype(float), counts[cells].astype(float)


def _strongest_line(plan: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A point on the line that passes through the most weight, and its direction."""
    offsets = np.outer(np.cos(_TURNS), plan[:, 0]) + np.outer(np.sin(_TURNS), plan[:, 1])
    bins = ((offsets - offsets.min()) / _CELL_M).astype(np.int64)
    bins += np.arange(len(_TURNS))[:, None] * (bins.max() + 2)
    votes = np.bincount(bins.ravel(), np.tile(weights, len(_TURNS)), minlength=2)
    best = int((votes[:-1] + votes[1:]).argmax())
    near = ((bins == best) | (bins == best + 1)).any(axis=0)
    for _ in range(2):
        center = np.average(plan[near], axis=0, weights=weights[near])
        centred = plan[near] - center
        across, along = np.linalg.eigh(centred.T @ (centred * weights[near, None]))[1].T
        near = np.abs((plan - center) @ across) < _CELL_M
    return center, along


def _runs(own: Floats, sure: Floats, shared: Floats) -> list[tuple[float, float]]:
    """The stretches of a line that hold a wall, from places along it. Its corners are among the `shared`."""
    own, runs = np.sort(own), []
    for run in np.split(own, np.flatnonzero(np.diff(own) > _WIDEST_GAP_M) + 1):
        is_wall = _filled_m(np.intersect1d(run, sure)) >= _SHORTEST_M or _filled_m(run) >= _FURNITURE_M
        if is_wall and _filled_m(run) >= _LEAST_FILL * np.ptp(run):
            ends = shared[(shared > run[0] - 2 * _BAND_M) & (shared < run[-1] + 2 * _BAND_M)]
            runs.append((float(ends.min()), float(ends.max())))
    return runs


def _filled_m(places: Floats) -> float:
    return len(np.unique(np.floor(places / _BAND_M))) * _BAND_M


def _stood_up(line: Wall, points: Floats, room: Floats, has_floor: bool) -> Wall:
    """The wall with its heights, and turned so that the room lies to its left."""
    along, ahead, heights = line.local(points).T
    heights = heights[(np.abs(ahead) < _BAND_M) & (along > 0) & (along < line.length_m)]
    bottom, top = np.percentile(heights, [0.5, 99.5]).tolist() if len(heights) else (0.0, 0.0)
    along, ahead, _ = line.local(room).T
    ahead = ahead[(along > 0) & (along < line.length_m) & (np.abs(ahead) > _BAND_M)]
    start, way = line.start, line.along
    if np.sum(np.sign(ahead) / (1 + ahead**2)) < 0:
        start, way = start + way * line.length_m, -way
    return Wall(start, way, line.length_m, 0.0 if has_floor else bottom, top)
