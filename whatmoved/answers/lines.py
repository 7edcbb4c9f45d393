"""What someone who walks a straight line runs into."""

from dataclasses import dataclass

import numpy as np

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.floorplan.ground import BODY_M, Ground, is_obstacle, samples
from whatmoved.floorplan.solids import Pose, unit

_FARTHEST_M = 8.0
_OWN_M = 0.25  # a surface this near a thing's box is that thing's; a wall's box may lie on its far face


@dataclass(frozen=True)
class Bump:
    stop: complex  # where the person is when it happens
    point: complex  # what they touch
    thing: Thing | None  # None when the surface belongs to nothing that is listed


def first_bump(asking: Asking, start: complex, end: complex, ground: Ground | None = None) -> Bump | None:
    """By the map, so also what is no listed object. With no `ground`, only what never moved counts."""
    floor = asking.ground().floor
    line = samples([start, end])
    clearance = (ground or floor).clearance[floor.index(line)]
    # Getting out of a seat, or walking along what one already brushes, is no bump; getting any closer is.
    is_leaving = np.minimum.accumulate(clearance < BODY_M)
    is_seated = clearance[0] <= 0 and any(
        each.item.role == "object" and each.after and each.after.beyond(start) < -0.05
        for each in asking.room.things
    )
    is_closer = (clearance < np.maximum.accumulate(clearance) - 0.04) | ((clearance <= 0) & (not is_seated))
    if not (is_bump := np.where(is_leaving, is_closer, clearance < BODY_M - 0.04)).any():
        return None
    stop = complex(line[int(is_bump.argmax())])
    touched = np.flatnonzero((ground or floor).clearance < 0.49 * floor.cell_m)
    point = complex(floor.centers[touched[np.abs(floor.centers[touched] - stop).argmin()]])
    if abs(((point - stop) / unit(end - start)).imag) <= floor.cell_m:  # dead ahead, but for the cells' grain
        point = stop + unit(end - start) * max(abs(point - stop), 0.01)
    owners = {
        each: each.after.beyond(point) + 0.1 * each.is_structure
        for each in asking.room.things
        if each.after
        and is_obstacle(each.after)
        and each.item.role not in ("floor", "ceiling")
        and (ground or not each.has_changed)
    }
    owner = min(owners, key=owners.__getitem__, default=None)
    return Bump(stop, point, owner if owner and owners[owner] <= _OWN_M + 0.1 else None)


def straight_ahead(asking: Asking, pose: Pose) -> tuple[list[complex], Bump | None]:
    """The ends of the line ahead, as far as the first thing that has always been there; and that thing."""
    end = pose.position + _FARTHEST_M * pose.facing
    bump = first_bump(asking, pose.position, end) if asking.room.now else None
    return [pose.position, bump.stop if bump else end], bump
