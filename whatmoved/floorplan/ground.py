"""The floor with a given set of obstacles on it, and the shortest ways across."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from whatmoved.arrays import Complexes, Floats, Ints, Mask
from whatmoved.floorplan.solids import Solid
from whatmoved.inventory import FLAT_M, HEADROOM_M, Cell, FloorMap

SQUEEZE_M = 0.15  # half of the narrowest gap that a person passes, sideways
BODY_M = 0.22  # half the width of one who walks straight on
ROOMY_M = 0.35  # routes keep this far from things where they can
_REACH_M = 0.6  # from the body's middle to a thing that is at hand
_FARTHEST_REACH_M = 1.2
_IN_WALL_M = 0.1
_UNSEEN_COST = 4.0  # a scanned way is taken unless it is this many times as long
_SQUEEZE_COST = 8.0  # people walk some metres more to avoid a squeeze
_NEIGHBOURS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]


def is_obstacle(solid: Solid) -> bool:
    return solid.top > FLAT_M and solid.bottom < HEADROOM_M


class Floor:
    """One visit's map, with what never moves."""

    def __init__(self, floor_map: FloorMap, hiding: Iterable[Solid], walls: Iterable[Solid]) -> None:
        """`hiding` are the changed objects. The floor under them counts as scanned."""
        self.cell_m, self.shape = floor_map.cell_m, floor_map.shape
        self._walls = list(walls)
        self._corner = complex(*floor_map.corner)
        self._step = cmath.rect(self.cell_m, math.radians(floor_map.yaw_deg))
        x, y = np.indices(self.shape).reshape(2, -1)
        self.centers: Complexes = self._corner + self._step * (x + 0.5 + 1j * (y + 0.5))
        cells = floor_map.cells()
        solid = cells >= Cell.OVERHEAD
        solid[[0, -1]] = solid[:, [0, -1]] = True
        self.cells = cells.ravel()
        self.clearance: Floats = (ndimage.distance_transform_edt(~solid).ravel() - 0.5) * self.cell_m
        self.seen: Mask = self.cells != Cell.UNSEEN
        for each in hiding:
            self.seen |= each.distances(self.centers) < 0.1

    def index(self, points: Complexes | complex) -> Ints:
        """The cell of each point; the nearest on the rim for one outside."""
        local = (np.asarray(points) - self._corner) / self._step
        cells = (
            np.clip(part, 0, count - 1).astype(int)
            for part, count in zip((local.real, local.imag), self.shape, strict=True)
        )
        return np.asarray(np.ravel_multi_index(tuple(cells), self.shape))

    def in_sight(self, target: complex, points: Complexes) -> Mask:
        """Whether no wall parts each point from a target close by. A target in a wall is on both sides."""
        is_seen = np.ones(len(points), bool)
        for wall in self._walls:
            if _IN_WALL_M < wall.beyond(target) < 2 * _FARTHEST_REACH_M:
                along = wall.lengthwise
                start, ends = (target - wall.center) / along, (points - wall.center) / along
                with np.errstate(divide="ignore", invalid="ignore"):
                    crossing = start.real + (ends.real - start.real) * start.imag / (start.imag - ends.imag)
                is_seen &= (start.imag * ends.imag > 0) | (np.abs(crossing) > wall.length / 2)
        return is_seen

    def holds(self, point: complex) -> bool:
        return bool(abs(self.centers[self.index(point)] - point) <= self.cell_m)

    @cached_property
    def links(self) -> tuple[Ints, Ints, Floats]:
        """(N,) cells that can ever be open, (N, 8) their neighbours among them, (8,) how far those are."""
        cells = np.flatnonzero(self.clearance >= SQUEEZE_M)
        rank = np.full(len(self.centers), -1, np.int32)
        rank[cells] = np.arange(len(cells))
        neighbours = rank[np.add.outer(cells, [x * self.shape[1] + y for x, y in _NEIGHBOURS])]
        neighbours = np.where(neighbours < 0, rank[cells, None], neighbours)
        return cells, neighbours, np.array([math.hypot(x, y) * self.cell_m for x, y in _NEIGHBOURS])


class Ground:
    """A floor, and where the things that can move now stand."""

    def __init__(self, floor: Floor, solids: Iterable[Solid]) -> None:
        self.floor = floor
        self.clearance = floor.clearance
        for solid in filter(is_obstacle, solids):
            self.clearance = np.minimum(self.clearance, solid.distances(floor.centers))
        self.is_open: Mask = self.clearance >= SQUEEZE_M

    @cached_property
    def graph(self) -> csr_array:
        cells, neighbours, lengths = self.floor.links
        tightness = np.maximum(ROOMY_M - self.clearance[cells], 0) / (ROOMY_M - SQUEEZE_M)
        cost = (
            np.where(self.floor.seen[cells], 1, _UNSEEN_COST)
            + 2 * tightness
            + _SQUEEZE_COST * (self.clearance[cells] < BODY_M)
        )
        weights = np.where(self.is_open[cells], cost, np.inf)[neighbours] * lengths
        starts = np.arange(0, neighbours.size + 1, len(_NEIGHBOURS), dtype=np.int32)
        return csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(len(cells), len(cells)))

    def spot_near(self, point: complex) -> int | None:
        """The nearest cell that a person can stand in, a scanned one if there is any."""
        away = np.abs(self.floor.centers - point)
        if self.is_open[here := int(away.argmin())] and away[here] <= self.floor.cell_m:
            return here
        cells = np.flatnonzero(self.is_open & (away <= _FARTHEST_REACH_M))
        cells = cells[self.floor.in_sight(point, self.floor.centers[cells])]
        rank = away[cells] + _FARTHEST_REACH_M * ~self.floor.seen[cells]
        return int(cells[rank.argmin()]) if len(cells) else None

    def ways_from(self, start: complex, toward: complex | None = None) -> "Ways | None":
        """None when there is no room to stand near the start. One who is seated gets up `toward` a point."""
        is_seated = toward is not None and self.clearance[self.floor.index(start)] < SQUEEZE_M / 2
        cell = self.spot_near(toward if is_seated and toward is not None else start)
        if cell is None or not self.floor.holds(start):
            return None
        origin = int(np.searchsorted(self.floor.links[0], cell))
        costs, previous = dijkstra(self.graph, indices=[origin], return_predecessors=True)
        return Ways(self, start, costs[0], previous[0])

    def tightest(self, start: complex, end: complex) -> tuple[float, int]:
        """The least clearance along a straight line, and how many of its samples were not scanned."""
        cells = self.floor.index(samples((start, end), self.floor.cell_m))
        return float(self.clearance[cells].min()), int(np.count_nonzero(~self.floor.seen[cells]))


@dataclass(frozen=True, eq=False)
class Ways:
    """The cheapest way from one start to everywhere."""

    ground: Ground
    start: complex
    costs: Floats
    previous: Ints

    def to(self, goal: Solid) -> list[complex] | None:
        """The corners of the way to within reach of the goal, or None when there is none."""
        floor = self.ground.floor
        cells = floor.links[0]
        centers = floor.centers[cells]
        gaps = np.where(np.isfinite(self.costs), goal.distances(centers), np.inf)
        close = np.flatnonzero(gaps <= _FARTHEST_REACH_M)
        gaps[close[~floor.in_sight(goal.center, centers[close])]] = np.inf
        if (nearest := gaps.min()) > _FARTHEST_REACH_M:
            return None
        # People head for the middle of a thing, and stop at arm's length.
        rank = self.costs + 1.2 * np.abs(centers - goal.center)
        end = int(np.where(gaps <= max(_REACH_M - 0.1, nearest + 0.1), rank, np.inf).argmin())
        trail = [end]
        while (end := int(self.previous[end])) >= 0:
            trail.append(end)
        corners = self._straightened(cells[trail[::-1]])
        return [self.start, *corners[int(abs(corners[0] - self.start) <= floor.cell_m) :]]

    def _straightened(self, trail: Ints) -> list[complex]:
        """Without the corners that a straight line, no tighter and no less scanned, can cut."""
        ground, points = self.ground, self.ground.floor.centers[trail].tolist()
        corners, at = [points[0]], 0
        while at < len(trail) - 1:
            for to in (*range(len(trail) - 1, at + 1, -3), at + 1):
                part = trail[at : to + 1]
                clearance, unseen = ground.tightest(points[at], points[to])
                allowed = max(min(ROOMY_M, float(ground.clearance[part].min())) - 0.03, SQUEEZE_M)
                if clearance >= allowed and unseen <= np.count_nonzero(~ground.floor.seen[part]) + 4:
                    break
            corners.append(points[at := to])
        return corners


def samples(corners: Iterable[complex], spacing_m: float = 0.05) -> Complexes:
    """Points along a line of straight legs, with both ends."""
    corners = list(corners)
    legs = [a + (b - a) * np.arange(n := int(abs(b - a) / spacing_m) + 1) / n for a, b in pairwise(corners)]
    return np.concatenate([*legs, corners[-1:]])


def length_of(corners: Iterable[complex]) -> float:
    return sum(abs(b - a) for a, b in pairwise(corners))


def unscanned_stretches(
    floor: Floor, corners: list[complex], least_m: float = 0.25
) -> list[tuple[float, float]]:
    """From where to where, in metres along the way, the floor was not scanned."""
    points = samples(corners)
    along = np.append(0, np.cumsum(np.abs(np.diff(points))))
    edges = np.flatnonzero(np.diff(np.r_[False, ~floor.seen[floor.index(points)], False]))
    stretches = zip(along[edges[::2]].tolist(), along[edges[1::2] - 1].tolist(), strict=True)
    return [(start, end) for start, end in stretches if end - start >= least_m]
