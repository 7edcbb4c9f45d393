"""Doors and windows, from the gaps and panels in walls.

Scans are full of gaps. One counts only if it is a rectangle of the right size, in a wall that was scanned
around it, with nothing before it that could have cast it as a shadow.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage

from whatmoved.arrays import Mask
from whatmoved.frame import to_box
from whatmoved.geometry.boxes import UprightBox
from whatmoved.inventory import Item
from whatmoved.scene import Scene
from whatmoved.survey.elevation import CELL_M, Elevation
from whatmoved.survey.entry import Entry
from whatmoved.survey.walls import Wall

_Label = Literal["door", "window"]

_DOORWAY_WIDTH_M = (0.6, 1.9)  # up to a double door
_LEAF_WIDTH_M = (0.65, 1.25)
_DOOR_HEIGHT_M = (1.85, 2.45)
_USUAL_DOOR_M = 2.0  # the height given to one whose lintel was not scanned
_BODY_M = (0.25, 1.75)  # a doorway is clear between these heights
_STEP_M = 0.2  # a door comes at least this near the floor
_WINDOW_WIDTH_M = (0.45, 3.5)
_WINDOW_HEIGHT_M = (0.5, 2.0)
_SILL_M = (0.4, 1.5)
_SCREEN_HEIGHT_M = 0.9  # a television leaves a hole as well, but a lower one
_FRAME = 3  # cells round a rectangle in which the wall must show
_CLEAR = 0.1  # share of a gap that stray points may fill
_MOSTLY = 0.7
_RECTANGULAR = 0.85
_SHADOWED = 0.25  # share of a gap that may lie behind something: an open leaf, a plant on the sill
_REVEAL = 0.5  # share of a window's width along which a sill or pane shows behind the wall
_SPECK = np.ones((3, 3), bool)
_LABELLED: dict[_Label, str] = {"door": r"\bdoor(s|way|frame)?\b", "window": r"\bwindow(s|frame)?\b"}


@dataclass(frozen=True)
class _Rectangle:
    """In cells of an elevation."""

    across: slice
    up: slice

    @property
    def width_m(self) -> float:
        return float(self.across.stop - self.across.start) * CELL_M

    @property
    def bottom_m(self) -> float:
        return float(self.up.start) * CELL_M

    @property
    def top_m(self) -> float:
        return float(self.up.stop) * CELL_M

    def share(self, cells: Mask) -> float:
        return float(cells[self.across, self.up].mean())

    def sides(self, cells: Mask) -> tuple[float, float, float, float]:
        """How much of its left, right, lower and upper edge has such cells beside it."""
        (first, last), (low, high) = ((span.start, span.stop) for span in (self.across, self.up))
        return (
            float(cells[max(first - _FRAME, 0) : first, self.up].any(axis=0).mean()),
            float(cells[last : last + _FRAME, self.up].any(axis=0).mean()),
            float(cells[self.across, max(low - _FRAME, 0) : low].any(axis=1).mean()),
            float(cells[self.across, high : high + _FRAME].any(axis=1).mean()),
        )

    def on(self, wall: Wall) -> UprightBox:
        return wall.part(self.across.start * CELL_M, self.across.stop * CELL_M, self.bottom_m, self.top_m)


def opening_entries(scene: Scene, walls: list[Wall]) -> list[Entry]:
    """Each visit is read by itself, because a shadow falls in the visit that holds what cast it."""
    labels = " / ".join(each.label.casefold() for each in scene.objects if each.label)
    wanted = [label for label, pattern in _LABELLED.items() if not re.search(pattern, labels)]
    if not scene.has_floor or not wanted:
        return []
    entries: list[Entry] = []
    boxes: list[UprightBox] = []
    for wall in walls:
        for visit in filter(None, (scene.after, scene.before)):
            elevation = Elevation.of(wall, visit)
            for label, rectangle in _openings(elevation):
                box = rectangle.on(wall)
                if label not in wanted or any(other.holds(box.center[None], 0.3)[0] for other in boxes):
                    continue
                item = Item(
                    id=f"{label}-{sum(each.item.label == label for each in entries) + 1}",
                    role="opening",
                    label=label,
                    label_guessed=True,
                    before=to_box(box) if scene.before else None,
                    after=to_box(box),
                )
                filled = visit is scene.after and rectangle.share(elevation.solid) > _MOSTLY
                rows = elevation.rows[box.holds(visit.points[elevation.rows], CELL_M, 0) & filled]
                entries.append(Entry(item, visit, rows))
                boxes.append(box)
    return entries


def _openings(wall: Elevation) -> Iterator[tuple[_Label, _Rectangle]]:
    for each in _doorways(wall):
        yield "door", each
    for panels in (wall.relief, wall.painted):
        for each in _rectangles(panels):
            if _is_closed_door(each, wall, wall.solid & ~panels):
                yield "door", _Rectangle(each.across, slice(0, each.up.stop))
    for each in _rectangles(~wall.solid):
        if _is_window(each, wall):
            yield "window", each


def _between(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] <= value <= limits[1]


def _cells(limits_m: tuple[float, float]) -> slice:
    return slice(*(round(limit / CELL_M) for limit in limits_m))


def _rectangles(cells: Mask) -> list[_Rectangle]:
    regions, _ = ndimage.label(ndimage.binary_opening(cells, _SPECK))
    found = (_Rectangle(*spans) for spans in ndimage.find_objects(regions))
    return [each for each in found if each.share(cells) > _RECTANGULAR]


def _doorways(wall: Elevation) -> Iterator[_Rectangle]:
    body = _cells(_BODY_M)
    for (across,) in ndimage.find_objects(ndimage.label(wall.solid[:, body].mean(axis=1) < _CLEAR)[0]):
        gap = _Rectangle(across, body)
        if not _between(gap.width_m, _DOORWAY_WIDTH_M) or not _is_in_the_open(gap, wall):
            continue
        overhead = np.flatnonzero(wall.solid[across, body.stop :].mean(axis=0) > _MOSTLY) + body.stop
        has_lintel = len(overhead) > 0 and _between(overhead[0] * CELL_M, _DOOR_HEIGHT_M)
        runs_on = wall.floor_beyond[across].mean() > _MOSTLY
        jambs = sum(share > _MOSTLY for share in gap.sides(wall.solid)[:2])
        if jambs + has_lintel + runs_on >= 3:  # of these four signs
            yield _Rectangle(
                across, slice(0, int(overhead[0]) if has_lintel else round(_USUAL_DOOR_M / CELL_M))
            )


def _is_in_the_open(door: _Rectangle, wall: Elevation) -> bool:
    return door.share(wall.screened) < _SHADOWED and bool(wall.floor_before[door.across].mean() > _MOSTLY)


def _is_closed_door(panel: _Rectangle, wall: Elevation, plain: Mask) -> bool:
    left, right, _, above = panel.sides(plain)
    return (
        _between(panel.width_m, _LEAF_WIDTH_M)
        and _between(panel.top_m, _DOOR_HEIGHT_M)
        and panel.bottom_m <= _STEP_M
        and min(left, right, above) > _MOSTLY
        and _is_in_the_open(panel, wall)
    )


def _is_window(gap: _Rectangle, wall: Elevation) -> bool:
    height_m = gap.top_m - gap.bottom_m
    # A shadow falls a little below and beside what casts it.
    around = _Rectangle(gap.across, slice(gap.up.start, gap.up.stop + 2 * _FRAME))
    sill_up = slice(max(gap.up.start - 1, 0), gap.up.stop)
    has_reveal = wall.backed[gap.across, sill_up].any(axis=1).mean() > _REVEAL
    return bool(
        _between(gap.width_m, _WINDOW_WIDTH_M)
        and _between(height_m, _WINDOW_HEIGHT_M)
        and _between(gap.bottom_m, _SILL_M)
        and min(gap.sides(wall.solid)) > _MOSTLY
        and around.share(wall.screened) < _SHADOWED
        and (has_reveal or height_m >= _SCREEN_HEIGHT_M)
    )
