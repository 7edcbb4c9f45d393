"""Finding somewhere for an object to stand. Each generator proposes places; `first_fit` picks one."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from datagen.footprint import heading
from datagen.room import Item, Room

_ATTEMPTS = 80  # a place that this many tries miss is too tight to matter
_SKIRTING_M = 0.02  # nothing stands flush with a wall
_OVERHANG_M = 0.02  # how far a small thing may stick out over the edge of its table
_TABLETOP_GAP_M = 0.04  # the most that things on one table keep apart


def fits(room: Room, item: Item, gap_m: float) -> bool:
    """Whether `item` is within the walls, or on its table, and `gap_m` clear of its neighbours."""
    if not room.shell.holds(item.footprint, _SKIRTING_M):
        return False
    if table := room.find(item.support):
        if table.footprint.outside_by(item.footprint.corners).max() > _OVERHANG_M:
            return False
        gap_m = min(gap_m, _TABLETOP_GAP_M)
    neighbours = (other for other in room.items if other.support == item.support and other.id != item.id)
    return all(item.footprint.gap_to(other.footprint) >= gap_m for other in neighbours)


def first_fit(room: Room, proposals: Iterable[Item], gap_m: float) -> Item | None:
    return next((item for item in islice(proposals, _ATTEMPTS) if fits(room, item, gap_m)), None)


def anywhere(rng: np.random.Generator, room: Room, item: Item) -> Iterator[Item]:
    """On the open floor or, for a small thing, on any table."""
    tables = [other for other in room.items if other.traits.holds_things]
    while item.traits.home != "surface":
        yield item.at(rng.uniform(0, [room.shell.width_m, room.shell.depth_m]), rng.uniform(-180, 180))
    while tables:
        table = tables[rng.integers(len(tables))]
        top = table.footprint
        xy = top.center + (rng.uniform(-0.4, 0.4, 2) * top.size) @ top.axes
        yield item.at(xy, rng.uniform(-180, 180), on=table)


def against_wall(rng: np.random.Generator, room: Room, item: Item) -> Iterator[Item]:
    walls = room.shell.walls
    while True:
        start, length, yaw_deg = walls[rng.integers(len(walls))]
        inset = item.size[1] / 2 + _SKIRTING_M + rng.uniform(0.005, 0.04)
        xy = start + heading(yaw_deg) * rng.uniform(0, length) + heading(yaw_deg + 90) * inset
        yield item.at(xy, yaw_deg + 180)


def touching(rng: np.random.Generator, room: Room, item: Item) -> Iterator[Item]:
    """Within a few centimetres of other furniture: in line along its wall, or on any side at any angle."""
    in_row = item.traits.home == "wall"
    hosts = [
        other
        for other in room.items
        if other.support is None and other.id != item.id and (other.traits.home == "wall" or not in_row)
    ]
    while hosts:
        host = hosts[rng.integers(len(hosts))].footprint
        axis = 0 if in_row else rng.integers(2)
        yaw_deg = host.yaw_deg + (0 if in_row or rng.random() < 0.3 else rng.uniform(-180, 180))
        turned = item.at(np.zeros(2), yaw_deg).footprint
        offset = np.empty(2)
        reach = (turned.corners @ host.axes[axis]).max() + host.size[axis] / 2
        offset[axis] = rng.choice([-1, 1]) * (reach + rng.uniform(0.002, 0.04))
        backs_level = (host.size[1] - turned.size[1]) / 2
        offset[1 - axis] = backs_level if in_row else rng.uniform(-0.5, 0.5) * host.size[1 - axis]
        yield item.at(host.center + offset @ host.axes, yaw_deg)


def tucked(rng: np.random.Generator, table: Item, chair: Item) -> Iterator[Item]:
    """Facing a long side of `table`, between its legs, with the seat up to 20 cm under the top."""
    top = table.footprint
    while True:
        side = rng.choice([-1, 1])
        along = rng.uniform(-1, 1) * max(0, (top.size[0] - chair.size[0]) / 2 - 0.16)
        across = side * ((top.size[1] + chair.size[1]) / 2 - rng.uniform(0, 0.2))
        yaw_deg = top.yaw_deg + (0 if side > 0 else 180) + rng.uniform(-8, 8)
        yield chair.at(top.center + np.array([along, across]) @ top.axes, yaw_deg)


def nearby(
    rng: np.random.Generator, room: Room, item: Item, distance_m: tuple[float, float]
) -> Iterator[Item]:
    """A step from where it stands, on the same surface, most often with only a small turn."""
    while True:
        xy = item.footprint.center + heading(rng.uniform(0, 360)) * rng.uniform(*distance_m)
        turn_deg = rng.normal(0, 12) if rng.random() < 0.75 else rng.uniform(-180, 180)
        yield item.at(xy, item.yaw_deg + turn_deg, on=room.find(item.support))


def in_line(
    rng: np.random.Generator, room: Room, item: Item, distance_m: tuple[float, float]
) -> Iterator[Item]:
    """Pushed along one of its own sides, so that most of its faces stay in the planes where they were."""
    while True:
        way = item.footprint.axes[rng.integers(2)] * rng.choice([-1, 1])
        xy = item.footprint.center + way * rng.uniform(*distance_m)
        yield item.at(xy, item.yaw_deg + rng.normal(0, 1), on=room.find(item.support))
