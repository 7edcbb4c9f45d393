"""Inventories written out exactly, so that answers can be tested without scanning anything."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from whatmoved import Box, Guide, Situation
from whatmoved.floorplan.solids import Solid
from whatmoved.inventory import Cell, FloorMap, Inventory, Item

WIDTH, DEPTH, CELL_M, RIM_M = 6.0, 5.0, 0.05, 0.2
AT_THE_DOOR = Situation(position=(0.5, 2.5, 1.6), facing=(1, 0, 0))


@dataclass(frozen=True)
class Piece:
    label: str | None
    x: float
    y: float
    size: tuple
    color: str = "brown"
    bottom: float = 0.0
    yaw_deg: float = 0.0
    front_deg: float | None = None

    def to(self, x, y, turn_deg=0.0, **more):
        return replace(self, x=x, y=y, yaw_deg=self.yaw_deg + turn_deg, **more)

    @property
    def box(self):
        center = (self.x, self.y, self.bottom + self.size[2] / 2)
        return Box(center=center, size=self.size, yaw_deg=self.yaw_deg)


CHAIR = (0.5, 0.5, 0.9)
FURNITURE = {
    "door": Piece("door", 0.03, 2.5, (0.06, 0.9, 2.0), "white"),
    "window": Piece("window", 5.97, 2.5, (0.06, 1.2, 1.1), "white", bottom=0.9),
    "sofa": Piece("sofa", 2.0, 4.5, (2.0, 0.9, 0.85), "blue", front_deg=-90),
    "pillow": Piece("pillow", 1.4, 4.4, (0.4, 0.3, 0.2), "red", bottom=0.45),
    "table": Piece("table", 4.0, 0.9, (1.4, 0.8, 0.75)),
    "vase": Piece("vase", 4.4, 0.9, (0.15, 0.15, 0.3), "green", bottom=0.75),
    "lamp": Piece("ceiling lamp", 4.0, 0.9, (0.3, 0.3, 0.3), "white", bottom=2.05),
    "cabinet": Piece("cabinet", 1.0, 0.3, (1.2, 0.5, 0.9)),
    "box": Piece("box", 1.2, 0.3, (0.3, 0.3, 0.2), "yellow", bottom=0.3),
    "tv": Piece("TV", 5.0, 4.95, (1.0, 0.08, 0.6), "black", bottom=1.0),
    "red chair": Piece("chair", 2.8, 0.9, CHAIR, "red"),
    "near chair": Piece("chair", 3.8, 3.9, CHAIR, "green"),
    "far chair": Piece("chair", 5.3, 0.9, CHAIR, "green"),
}
_SHELL = [
    Item(id="floor", role="floor", label="floor", after=Box(center=(3, 2.5, 0), size=(6, 5, 0), yaw_deg=0)),
    *(
        Item(
            id=f"wall-{k}",
            role="wall",
            label="wall",
            after=Box(center=(x, y, 1.25), size=(*size, 2.5), yaw_deg=0),
        )
        for k, (x, y, *size) in enumerate(
            [(3, 0, 6, 0.02), (3, 5, 6, 0.02), (0, 2.5, 0.02, 5), (6, 2.5, 0.02, 5)], 1
        )
    ),
]


def inventory(after, before=None, unscanned=None, unseen=(), **fields):
    """Ids are the keys. `unscanned` is a Piece whose footprint the later scan missed."""
    items = []
    for key in {**(before or {}), **after}:
        old, new = (before or {}).get(key), after.get(key)
        status = (
            "unchanged"
            if old == new or before is None
            else "moved"
            if old and new
            else "added"
            if new
            else "removed"
        )
        piece, has_moved = new or old, status == "moved"
        items.append(
            Item(
                id=key,
                status="unseen" if key in unseen else status,
                label=piece.label,
                before=old and old.box,
                after=new and new.box,
                distance_m=math.dist(old.box.center, new.box.center) if has_moved else None,
                rotation_deg=new.yaw_deg - old.yaw_deg if has_moved else None,
                colors=(piece.color,),
                front_deg=piece.front_deg,
            )
        )
    items += [each.model_copy(update={"before": each.after}) if before else each for each in _SHELL]
    described = {
        "room_to_after": np.eye(4).tolist(),
        "has_history": before is not None,
        "has_floor": True,
        "has_labels": True,
        "items": tuple(items),
        "before_map": _floor_map(items, None) if before else None,
        "after_map": _floor_map(items, unscanned),
    }
    return Inventory(**described | fields)


def _floor_map(items, unscanned):
    x, y = (np.indices((round(WIDTH / CELL_M) + 8, round(DEPTH / CELL_M) + 8)) + 0.5) * CELL_M - RIM_M
    cells = np.where((x > 0) & (x < WIDTH) & (y > 0) & (y < DEPTH), Cell.FREE, Cell.UNSEEN)
    if unscanned:
        cells[Solid.of(unscanned.box).distances(x + 1j * y) == 0] = Cell.UNSEEN
    for item in items:
        if item.status == "unchanged" and item.role != "floor" and (solid := Solid.of(item.after)).bottom < 2:
            is_in = solid.distances(x + 1j * y) < CELL_M / 2
            cells[is_in] = np.maximum(cells[is_in], Cell.BLOCKED if solid.bottom < 0.9 else Cell.OVERHEAD)
    return FloorMap.of(cells, (-RIM_M, -RIM_M), 0, CELL_M)


def changed(*, without=(), **moves):
    """A guide to the furniture after some changes. An underscore in a key stands for a space."""
    after = FURNITURE | {key.replace("_", " "): piece for key, piece in moves.items()}
    return Guide(inventory({key: piece for key, piece in after.items() if key not in without}, FURNITURE))


def standing(x, y, heading_deg):
    facing = cmath.rect(1, math.radians(heading_deg))
    return Situation(position=(x, y, 1.6), facing=(facing.real, facing.imag, 0))
