"""A simulated room at one moment: its shell and the objects in it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from datagen.footprint import Footprint
from datagen.objects.catalogue import CATALOGUE, ObjectClass
from datagen.objects.design import Design
from datagen.shapes import Mesh
from datagen.shell import Shell
from whatmoved.arrays import Floats


@dataclass(frozen=True, eq=False)
class Item:
    """An object and where it stands. Its id stays the same from one visit to the next."""

    id: int
    label: str
    design: Design
    position: tuple[float, float, float] = (0, 0, 0)  # the middle of the underside of its unaltered box
    yaw_deg: float = 0.0
    support: int | None = None  # the id of the furniture that it stands on
    is_altered: bool = False

    @property
    def traits(self) -> ObjectClass:
        return CATALOGUE[self.label]

    @cached_property
    def _shape(self) -> Mesh:
        """Its present shape, upright, with `position` as the origin."""
        usual = self.design.mesh
        low, high = usual.vertices.min(axis=0), usual.vertices.max(axis=0)
        shape = self.design.altered if self.is_altered and self.design.altered else usual
        x, y, _ = (low + high) / 2
        return shape.shifted(-x, -y, -low[2])

    @cached_property
    def mesh(self) -> Mesh:
        return self._shape.turned("z", self.yaw_deg).shifted(*self.position)

    @cached_property
    def size(self) -> Floats:  # (3,)
        return self._shape.size

    @cached_property
    def footprint(self) -> Footprint:
        offset = self._shape.vertices[:, :2].min(axis=0) + self.size[:2] / 2
        centred = Footprint(np.array(self.position[:2]), self.size[:2], self.yaw_deg)
        return replace(centred, center=centred.center + offset @ centred.axes)

    @property
    def center(self) -> Floats:  # (3,)
        return np.append(self.footprint.center, self.position[2] + self.size[2] / 2)

    def at(self, xy: Floats, yaw_deg: float, on: "Item | None" = None) -> Self:
        """The same object at the (2,) point `xy`, on the floor or on top of other furniture."""
        z = on.position[2] + float(on.size[2]) if on else 0.0
        position = (float(xy[0]), float(xy[1]), z)
        return replace(self, position=position, yaw_deg=float(yaw_deg), support=on.id if on else None)


@dataclass(frozen=True, eq=False)
class Room:
    shell: Shell
    items: tuple[Item, ...] = ()

    def find(self, item_id: int | None) -> Item | None:
        return next((item for item in self.items if item.id == item_id), None)

    def without(self, item: Item) -> Self:
        return replace(self, items=tuple(other for other in self.items if other.id != item.id))

    def with_item(self, item: Item) -> Self:
        """The room with `item` added, or put in the place of the one that has its id."""
        return replace(self, items=(*self.without(item).items, item))

    def next_id(self) -> int:
        return max((item.id for item in self.items), default=0) + 1

    def parts(self) -> list[tuple[int, str, Mesh]]:
        """The id, label and mesh of all that a scanner can hit. The shell's ids are negative."""
        shell = [(-index, label, mesh) for index, (label, mesh) in enumerate(self.shell.surfaces(), 1)]
        return [*shell, *((item.id, item.label, item.mesh) for item in self.items)]
