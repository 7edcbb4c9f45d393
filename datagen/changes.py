"""What people do to a room between two visits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from datagen import placement
from datagen.furnish import SPACIOUS_GAP_M
from datagen.objects.catalogue import CATALOGUE, labels_at
from datagen.objects.design import Style
from datagen.room import Item, Room

Action = Literal[
    "nudge", "shift", "carry", "add", "remove", "turn", "alter", "swap", "slide", "haul", "clear"
]

_NUDGE_M = (0.15, 0.3)
_SHIFT_M = (0.3, 0.8)
_HAUL_M = (0.15, 1.0)
_SHORTEST_CARRY_M = 0.8
_TURN_DEG = (25, 180)  # a smaller turn moves a chair's corners by less than a scan's drift can
_ATTEMPTS = 60


@dataclass
class _Visit:
    """The room as it is being rearranged. Each action changes it, or does nothing if there is no space."""

    style: Style
    before: Room
    after: Room
    crowded: bool
    changed: set[int] = field(default_factory=set)

    def _choose(self, items: list[Item]) -> Item | None:
        untouched = [item for item in items if item.id not in self.changed]
        return untouched[self.style.rng.integers(len(untouched))] if untouched else None

    def _portable(self) -> list[Item]:
        return [i for i in self.after.items if i.traits.home != "wall" and not i.traits.holds_things]

    def _heavy(self) -> list[Item]:
        """Large furniture with nothing on it."""
        laden = {item.support for item in self.before.items + self.after.items}
        portable = self._portable()
        return [item for item in self.after.items if item not in portable and item.id not in laden]

    def _commit(self, *items: Item) -> None:
        for item in items:
            self.after = self.after.with_item(item)
            self.changed.add(item.id)

    def _settle(self, proposals: Iterator[Item]) -> None:
        """Vacated places stay empty: were a chair to take its twin's place, no scan could show the truth."""
        vacated = tuple(item for item in self.before.items if item.id in self.changed)
        blocked = replace(self.after, items=self.after.items + vacated)
        if item := placement.first_fit(blocked, proposals, 0.0 if self.crowded else SPACIOUS_GAP_M * 0.7):
            self._commit(item)

    def _far_places(self, item: Item) -> Iterator[Item]:
        packed = self.crowded and item.traits.home == "floor" and self.style.chance(0.6)
        return (placement.touching if packed else placement.anywhere)(self.style.rng, self.after, item)

    def nudge(self, distance_m: tuple[float, float] = _NUDGE_M) -> None:
        if item := self._choose(self._portable()):
            self._settle(placement.nearby(self.style.rng, self.after, item, distance_m))

    def shift(self) -> None:
        self.nudge(_SHIFT_M)

    def carry(self) -> None:
        if item := self._choose(self._portable()):
            places = zip(range(10 * _ATTEMPTS), self._far_places(item), strict=False)
            self._settle(p for _, p in places if np.linalg.norm(p.center - item.center) >= _SHORTEST_CARRY_M)

    def add(self) -> None:
        present = {item.label for item in self.before.items + self.after.items}
        choices = labels_at("floor" if self.style.chance(0.75) else "surface")
        if absent := [label for label in choices if label not in present]:
            label = str(self.style.rng.choice(absent))
            new_id = max(self.before.next_id(), self.after.next_id())
            self._settle(self._far_places(Item(new_id, label, CATALOGUE[label].build(self.style))))

    def remove(self) -> None:
        self._take_away(self._portable())

    def clear(self) -> None:
        self._take_away(self._heavy())

    def _take_away(self, items: list[Item]) -> None:
        if item := self._choose(items):
            self.after = self.after.without(item)
            self.changed.add(item.id)

    def haul(self) -> None:
        if item := self._choose(self._heavy()):
            self._settle(placement.nearby(self.style.rng, self.after, item, _HAUL_M))

    def slide(self) -> None:
        if item := self._choose(self._heavy() if self.style.chance(0.6) else self._portable()):
            self._settle(placement.in_line(self.style.rng, self.after, item, _HAUL_M))

    def turn(self) -> None:
        if item := self._choose([item for item in self._portable() if item.traits.has_front]):
            turn_deg = self.style.rng.choice([-1, 1]) * self.style.between(*_TURN_DEG)
            self._settle(iter([replace(item, yaw_deg=item.yaw_deg + turn_deg)]))

    def alter(self) -> None:
        if item := self._choose([item for item in self.after.items if item.design.altered]):
            self._settle(iter([replace(item, is_altered=True)]))

    def swap(self) -> None:
        if not (first := self._choose(self._portable())):
            return
        peers = [i for i in self._portable() if i.traits.home == first.traits.home and i.label != first.label]
        if not (second := self._choose(peers)):
            return
        one, other = (
            item.at(place.footprint.center, place.yaw_deg, on=self.after.find(place.support))
            for item, place in ((first, second), (second, first))
        )
        swapped = self.after.with_item(one).with_item(other)
        if placement.fits(swapped, one, 0.02) and placement.fits(swapped, other, 0.02):
            self._commit(one, other)


def rearrange(
    style: Style, room: Room, count: int, weights: Mapping[Action, float], *, crowded: bool = False
) -> Room:
    """The room after `count` objects changed, by actions drawn in proportion to `weights`."""
    visit = _Visit(style, room, room, crowded)
    shares = np.array(list(weights.values())) / sum(weights.values())
    for _ in range(_ATTEMPTS):
        if len(visit.changed) >= count:
            break
        action = str(style.rng.choice(list(weights), p=shares))
        if action != "swap" or len(visit.changed) + 2 <= count:
            getattr(visit, action)()
    return visit.after
