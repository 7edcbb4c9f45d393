"""In which order things can go back, when one stands in another's place or on top of it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from whatmoved.floorplan.ground import Floor, Ground
from whatmoved.floorplan.solids import Solid

_TOUCH_M = 0.05  # boxes of neighbours overlap by about this much
_STACKED_M = 0.12
_ELBOW_ROOM_M = (0.6, 0.3, 0.05)  # around a thing that is set aside: the most that can be had


@dataclass(frozen=True)
class Move:
    id: str
    source: Solid
    target: Solid | None  # None when it must be set aside and there is no room
    makes_way_for: str | None = None  # set when it only goes aside


def moves_back(
    wanted: Collection[str], now: Mapping[str, Solid], homes: Mapping[str, Solid], floor: Floor | None
) -> Iterator[Move]:
    """Moves that bring the wanted things home, with those that must go first. What has no home goes aside."""
    places, done = dict(now), set[str]()

    def aside(key: str, reason: str) -> Iterator[Move]:
        yield from clear_top(key, ())
        target = _free_spot(
            places[key], [*(s for k, s in places.items() if k != key), *homes.values()], floor
        )
        yield Move(key, places[key], target, reason)
        if target is None:
            del places[key]
        else:
            places[key] = target
        waiting.extend([key] if key in homes else [])

    def clear_top(key: str, busy: tuple[str, ...]) -> Iterator[Move]:
        for other in list(places):
            if (
                other in places
                and other != key
                and other not in done
                and _rests_on(places[other], places[key])
            ):
                rides_along = other in homes and key in homes and _rests_on(homes[other], homes[key])
                is_stuck = other not in homes or other in busy or rides_along or not busy
                yield from aside(other, key) if is_stuck else bring(other, busy)

    def bring(key: str, busy: tuple[str, ...]) -> Iterator[Move]:
        busy = (*busy, key)
        yield from clear_top(key, busy)
        for other in homes:
            if other not in done and other not in busy and _rests_on(homes[key], homes[other]):
                yield from bring(other, busy)
        for other in list(places):
            if other in places and other != key and other not in done and _collide(homes[key], places[other]):
                yield from bring(other, busy) if other in homes and other not in busy else aside(other, key)
        if key not in done:
            yield Move(key, places.get(key, now[key]), homes[key])
            places[key] = homes[key]
            done.add(key)

    waiting = list(wanted)
    while waiting:
        if (key := waiting.pop(0)) not in done:
            places.setdefault(key, now[key])
            yield from bring(key, ())


def _collide(first: Solid, second: Solid) -> bool:
    shared_m = min(first.top, second.top) - max(first.bottom, second.bottom)
    return shared_m > _TOUCH_M and first.overlap(second) > _TOUCH_M


def _rests_on(upper: Solid, lower: Solid) -> bool:
    is_higher = upper.bottom > lower.bottom + _STACKED_M and upper.bottom < lower.top + _STACKED_M
    return is_higher and upper.area < lower.area and lower.beyond(upper.center) < 0


def _free_spot(solid: Solid, others: list[Solid], floor: Floor | None) -> Solid | None:
    if floor is None:
        return None
    clearance, radius = Ground(floor, others).clearance, abs(complex(solid.width, solid.depth)) / 2
    for margin in _ELBOW_ROOM_M:
        if len(cells := np.flatnonzero((clearance >= radius + margin) & floor.seen)):
            spots = floor.centers[cells]
            return solid.standing_at(complex(spots[np.abs(spots - solid.center).argmin()]))
    return None
