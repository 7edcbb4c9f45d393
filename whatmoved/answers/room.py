"""An inventory in the form that answers work with."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whatmoved.dialogue import Status
from whatmoved.floorplan.ground import Floor, Ground
from whatmoved.floorplan.solids import Solid
from whatmoved.frame import point_in_frame
from whatmoved.inventory import Inventory, Item
from whatmoved.language.nouns import kinds
from whatmoved.language.words import noun_of
from whatmoved.schemas import Vector
from whatmoved.wording import LEAST_TURN_DEG

_LANDMARK_M = 0.5  # a smaller thing is hard to find, and likely to move


@dataclass(frozen=True, eq=False)
class Thing:
    item: Item
    noun: str | None  # its label in the form that questions are compared with
    before: Solid | None
    after: Solid | None

    @classmethod
    def of(cls, item: Item) -> "Thing":
        before, after = (Solid.of(box) if box else None for box in (item.before, item.after))
        return cls(item, (noun_of(item.label) or item.label) if item.label else None, before, after)

    @property
    def id(self) -> str:
        return self.item.id

    @property
    def status(self) -> Status:
        return self.item.status

    @property
    def has_changed(self) -> bool:
        return self.status not in ("unchanged", "unseen")

    @property
    def is_structure(self) -> bool:
        return self.item.role in ("wall", "floor", "ceiling")

    @property
    def has_swung(self) -> bool:
        """Whether it turned on hinges."""
        return self.did("turned") and not {"door", "window"}.isdisjoint(kinds(self.noun or ""))

    @property
    def latest(self) -> Solid:
        solid = self.after or self.before
        assert solid is not None
        return solid

    def did(self, what: str) -> bool:
        """Whether it "changed", "turned", "arrived" where it is, or has that status."""
        if what == "turned":
            return abs(self.item.rotation_deg or 0) >= LEAST_TURN_DEG
        if what == "arrived":
            return self.status in ("moved", "added")
        return self.has_changed if what == "changed" else self.status == what

    def at(self, past: bool) -> Solid | None:
        return self.before if past else self.after


class Room:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.things = [Thing.of(item) for item in inventory.items]
        self.by_id = {thing.id: thing for thing in self.things}
        self.contents = [thing for thing in self.things if not thing.is_structure]
        self.walls = [thing for thing in self.things if thing.item.role == "wall"]
        self.changed = [thing for thing in self.things if thing.has_changed]
        self.unsettled = [thing for thing in self.things if thing.status != "unchanged"]  # or may have
        self.landmarks = [
            thing
            for thing in self.contents
            if thing.status == "unchanged" and thing.latest.extent >= _LANDMARK_M
        ]
        self.to_after = np.array(inventory.room_to_after)

    @cached_property
    def middle(self) -> complex:
        floors = [thing for thing in self.things if thing.item.role == "floor"] or self.things
        return sum(thing.latest.center for thing in floors) / max(len(floors), 1)

    @cached_property
    def now(self) -> Ground | None:
        return self._ground(past=False)

    @cached_property
    def then(self) -> Ground | None:
        return self._ground(past=True)

    def _ground(self, past: bool) -> Ground | None:
        floor_map = self.inventory.before_map if past else self.inventory.after_map
        if floor_map is None:
            return None
        solids = [solid for thing in self.changed if (solid := thing.at(past))]
        return Ground(Floor(floor_map, solids, [wall.latest for wall in self.walls]), solids)

    def point(self, on_floor: complex) -> Vector:
        """In the after scan's axes."""
        return point_in_frame((on_floor.real, on_floor.imag, 0), self.to_after)
