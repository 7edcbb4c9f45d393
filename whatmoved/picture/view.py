"""Where the room lies on the page: turned so that its walls are square, and scaled to fit."""

from dataclasses import dataclass, replace

import numpy as np

from whatmoved.arrays import Floats, Mask
from whatmoved.picture.canvas import Rect
from whatmoved.picture.shapes import Path, heading, path, rectangle, unit
from whatmoved.scene import Scene, Surface
from whatmoved.schemas import Box, Situation

_PADDING = 44  # pixels round the room, where numbers and the person can stand
_SAMPLE_SIZE = 20_000
_WALL_SAMPLE_SIZE = 2_000
_FEWEST_WALL_POINTS = 50
_TURN_SEARCH = ((45, 1.5, 0.03), (1, 0.1, 0.005))  # reach and step in degrees, bin in metres
_SOFT_BIN = (1, 2, 3, 2, 1)  # so that it does not matter where a wall falls within its bin
_MOST_BINS = 4_000
_SMALLEST_VIEW_M = 1.0
_STRAY_SHARE = 0.002  # of the points may be cropped on each side
_PERSON_REACH = 1.5  # in room sizes from its centre; someone further off does not shrink the room
_ELONGATED = 1.15  # a room this much deeper than wide is turned to lie across the page
_SMALLEST_SIDE = 11  # pixels; a smaller box is drawn larger than life


@dataclass(frozen=True)
class Person:
    """In the room frame, seen from above."""

    position: complex
    facing: complex  # of unit length; 0 when they face straight up or down


@dataclass(frozen=True)
class View:
    area: Rect
    center: complex  # the point of the room that lies in the middle of the area
    turn: complex  # of unit length
    pixels_per_m: float

    def direction(self, vector: complex) -> complex:
        return (vector * self.turn).conjugate()

    def to_page(self, points: Path) -> Path:
        page: Path = self.area.center + np.conj((points - self.center) * self.turn) * self.pixels_per_m
        return page

    def outline(self, box: Box) -> Path:
        """(4,) corners on the page."""
        width, depth = (max(side * self.pixels_per_m, _SMALLEST_SIDE) for side in box.size[:2])
        center = self.to_page(path(complex(*box.center[:2])))[0]
        return rectangle(center, width, depth, self.direction(heading(box.yaw_deg)))


def from_above(points: Floats) -> Path:
    """(N, 3) to (N,)."""
    return points[:, 0] + 1j * points[:, 1]


def person_in_room(situation: Situation | None, scene: Scene) -> Person | None:
    if situation is None:
        return None
    after_to_room = np.linalg.inv(scene.room_to_after)
    position = after_to_room @ np.array([*situation.position, 1])
    facing = after_to_room[:3, :3] @ np.divide(situation.facing, np.abs(situation.facing).max() or 1)
    level = complex(*facing[:2])
    return Person(complex(*position[:2]), unit(level) if abs(level) > 0.01 * abs(facing[2]) else 0)


def fit_view(scene: Scene, shown: Mask, person: Person | None, area: Rect, least_height: int) -> View:
    """A view of the room, every change and the person. Its area is as high as the room's shape needs."""
    points = _without_strays(_sample(scene, shown, _SAMPLE_SIZE)) if shown.any() else path(0)
    walls = _sample(scene, shown & (scene.after.surface == Surface.WALL), _WALL_SAMPLE_SIZE)
    if len(walls) < _FEWEST_WALL_POINTS:
        walls = points[:: 1 + len(points) // _WALL_SAMPLE_SIZE]
    turn = _squaring_turn(_without_strays(walls), next(iter(level_axes(scene).values())))
    size = np.diff(_bounds(points * turn, _STRAY_SHARE))[0]
    if size.imag > _ELONGATED * size.real:
        turn *= -1j

    low, high = _bounds(points * turn, _STRAY_SHARE)
    wanted = [path(low, high)]
    for item in scene.objects:
        boxes = [box for box in (item.before, item.after) if box and item.kind != "unchanged"]
        wanted += [turn * rectangle(complex(*b.center[:2]), *b.size[:2], heading(b.yaw_deg)) for b in boxes]
    reach_m = _PERSON_REACH * max(abs(high - low), _SMALLEST_VIEW_M)
    if person and np.abs(person.position * turn - (low + high) / 2) < reach_m:
        wanted.append(path(person.position * turn))
    low, high = _bounds(np.concatenate(wanted), 0)

    width_m, depth_m = (max(side, _SMALLEST_VIEW_M) for side in ((high - low).real, (high - low).imag))
    scale = min((area.width - 2 * _PADDING) / width_m, (area.height - 2 * _PADDING) / depth_m)
    height = max(least_height, round(depth_m * scale) + 2 * _PADDING)
    return View(replace(area, height=height), complex((low + high) / 2 / turn), turn, float(scale))


def level_axes(scene: Scene) -> dict[str, complex]:
    """The two axes of the after scan that do not point up, as directions in the room."""
    axes = scene.room_to_after[:3, :3]
    upright = np.abs(axes[:, 2]).argmax()
    return {name: unit(complex(*axes[index, :2])) for index, name in enumerate("xyz") if index != upright}


def _sample(scene: Scene, chosen: Mask, most: int) -> Path:
    indices = np.flatnonzero(chosen)
    return from_above(scene.after.points[indices[:: 1 + len(indices) // most]].astype(float))


def _bounds(points: Path, cropped_share: float) -> Path:
    """The lowest and the highest corner."""
    shares = [cropped_share, 1 - cropped_share]
    return np.quantile(points.real, shares) + 1j * np.quantile(points.imag, shares)


def _without_strays(points: Path) -> Path:
    """Without what lies far outside the bulk, such as a street seen through a window."""
    distance = np.abs(points - _bounds(points, 0.5)[0])
    kept: Path = points[distance <= 2.5 * np.quantile(distance, 0.8)]
    return kept


def _squaring_turn(walls: Path, rightwards: complex) -> complex:
    """Of the four turns that pile the walls into fewest rows and columns, the one nearest the scan's own."""

    def sharpness(angle_deg: float, bin_m: float) -> float:
        turned = walls * heading(angle_deg)
        bins = (((axis - axis.min()) / bin_m).astype(int) for axis in (turned.real, turned.imag))
        return sum(float(np.square(np.convolve(np.bincount(index), _SOFT_BIN)).sum()) for index in bins)

    size_m = float(np.abs(walls - walls[0]).max())
    best_deg = -float(np.angle(rightwards, deg=True))
    for reach_deg, step_deg, bin_m in _TURN_SEARCH:
        angles = best_deg + np.array(sorted(np.arange(-reach_deg, reach_deg, step_deg), key=abs))
        best_deg = angles[np.argmax([sharpness(angle, max(bin_m, size_m / _MOST_BINS)) for angle in angles])]
    return heading(best_deg)
