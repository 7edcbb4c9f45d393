"""The room from above, in greys: floor light, furniture darker the taller it is, walls dark."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from whatmoved.arrays import Bytes, Mask
from whatmoved.picture.canvas import Canvas
from whatmoved.picture.style import FLOOR_GREY, LOW_GREY, PAPER, TALL_GREY, WALL_GREY
from whatmoved.picture.view import View, from_above
from whatmoved.scene import Scene, Surface, Visit

_HEAD_HEIGHT_M = 1.95  # under a door's lintel, so that doorways stay open
_LEAST_SHOWN_SHARE = 0.02  # a scan with less than this below head height is drawn whole
_CELL_M = 0.025  # the spacing of a visit's points
_SMALLEST_CELL = 3  # pixels
_FLOOR_GAP_CELLS = 3  # gaps of up to twice this lie between points, and are not holes in the scan
_SOLID_GAP_CELLS = 1
_STEP_M = 0.15  # a drop that is drawn as an edge
_EDGE_DARKENING = 26  # grey levels
_EDGE_LEVELS = [int(np.clip((level - 100) * 6 + 128, 0, 255)) for level in range(256)]  # a blur to an edge


def shown_points(scene: Scene) -> Mask:
    """(N,) over the after visit: what does not hide the room from above."""
    heights = scene.after.points[:, 2]
    if not len(heights):
        return np.zeros(0, bool)
    ground = 0 if scene.has_floor else np.quantile(heights, 0.01)
    shown: Mask = (scene.after.surface != Surface.CEILING) & (heights < ground + _HEAD_HEIGHT_M)
    return shown if shown.mean() >= _LEAST_SHOWN_SHARE else np.ones_like(shown)


def draw_plan(canvas: Canvas, visit: Visit, shown: Mask, view: View) -> None:
    area = view.area
    cell = max(_CELL_M * view.pixels_per_m, _SMALLEST_CELL)
    rows, columns = int(area.height / cell) + 1, int(area.width / cell) + 1
    at = (view.to_page(from_above(visit.points)) - complex(area.left, area.top)) / cell
    shown = shown & (at.real >= 0) & (at.real < columns) & (at.imag >= 0) & (at.imag < rows)
    if not shown.any():
        return
    at, surface, heights = at[shown], visit.surface[shown], visit.points[shown, 2]
    cells = at.imag.astype(int) * columns + at.real.astype(int)
    ground = np.quantile(heights, 0.01)
    levels = (1 + 254 * ((heights - ground) / _HEAD_HEIGHT_M).clip(0, 1)).astype(np.uint8)

    def highest(chosen: Mask | slice, gap_cells: int) -> Bytes:
        """(rows, columns) heights from 1 to 255, and 0 where there is no point."""
        grid = np.zeros(rows * columns, np.uint8)
        np.maximum.at(grid, cells[chosen], levels[chosen])
        spread = _filter(grid.reshape(rows, columns), gap_cells, np.maximum)
        return _filter(spread, gap_cells, np.minimum)

    def enlarged(grid: Bytes, blur_cells: float) -> Image.Image:
        image = Image.fromarray(grid).filter(ImageFilter.GaussianBlur(blur_cells))
        box = (0, 0, area.width / cell, area.height / cell)
        return image.resize((area.width, area.height), Image.Resampling.BILINEAR, box)

    def stencil(grid: Bytes, blur_cells: float) -> Image.Image:
        return enlarged((grid > 0) * np.uint8(255), blur_cells).point(_EDGE_LEVELS)

    contents = highest(surface == Surface.CONTENTS, _SOLID_GAP_CELLS)
    plan = Image.new("L", (area.width, area.height), PAPER[0])
    plan.paste(FLOOR_GREY, mask=stencil(highest(slice(None), _FLOOR_GAP_CELLS), 1))
    plan.paste(enlarged(_shading(contents), 0.5), mask=stencil(contents, 0.7))
    plan.paste(WALL_GREY, mask=stencil(highest(surface == Surface.WALL, _SOLID_GAP_CELLS), 0.7))
    canvas.paste(plan, area)


def _shading(heights: Bytes) -> Bytes:
    """Greys by height, with a darker rim where something stands above its surroundings."""
    heights_around = np.where(heights > 0, heights, _filter(heights, 1, np.maximum))
    grey = LOW_GREY + (TALL_GREY - LOW_GREY) * (heights_around / 255)
    drop_m = (heights_around - _filter(heights, 1, np.minimum)) * (_HEAD_HEIGHT_M / 255)
    shaded: Bytes = (grey - _EDGE_DARKENING * (drop_m / _STEP_M).clip(0, 1)).astype(np.uint8)
    return shaded


def _filter(grid: Bytes, radius: int, combine: Callable[[Bytes, Bytes], Bytes]) -> Bytes:
    """The maximum or minimum over the square round each cell."""
    grid = np.pad(grid, radius, mode="edge")
    for _ in range(2 * radius):
        grid = combine(grid[1:], grid[:-1])
        grid = combine(grid[:, 1:], grid[:, :-1])
    return grid
