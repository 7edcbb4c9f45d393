"""Between the room frame that geometry works in and the after scan's own axes, which users see."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.errors import InvalidRequestError
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.transforms import move_point
from whatmoved.schemas import Box, Location, Situation


def to_box(box: UprightBox, room_to_frame: Floats | None = None) -> Box:
    """A box in the room frame, or in the frame that a (4, 4) transform leads to."""
    transform = np.eye(4) if room_to_frame is None else room_to_frame
    x, y, z = (round(float(value), 3) + 0.0 for value in move_point(transform, box.center))
    # The frames differ by a swap of axes and a small tilt; the sizes follow the swap.
    dx, dy, dz = (round(float(box.size[k]), 3) for k in np.abs(transform[:3, :3]).argmax(axis=1))
    return Box(center=(x, y, z), size=(dx, dy, dz), yaw_deg=round(math.degrees(box.yaw_rad), 1) + 0.0)


@dataclass(frozen=True, eq=False)
class Person:
    """A situation in the room frame."""

    position: Floats  # (3,)
    heading_rad: float  # anticlockwise from x

    @classmethod
    def of(cls, situation: Situation, after_to_room: Floats) -> "Person":
        facing = np.array(situation.facing) / max(*map(abs, situation.facing), 1e-300)
        x, y, _ = after_to_room[:3, :3] @ facing
        if math.hypot(x, y) <= 0.1:
            raise InvalidRequestError(
                "The situation's `facing` has no horizontal part: it is zero, or points straight up or down. "
                "Give a vector along which the person faces, in the after scan's axes."
            )
        return cls(move_point(after_to_room, situation.position), math.atan2(y, x))

    def locate(self, box: UprightBox) -> Location:
        x, y, _ = box.center - self.position
        hours = math.degrees(self.heading_rad - math.atan2(y, x)) / 30
        beyond = np.maximum(box.outside(self.position[None])[0, :2], 0)
        return Location(
            clock=round(hours) % 12 or 12,
            distance_m=round(math.hypot(x, y), 2),
            nearest_m=round(math.hypot(*beyond), 2),
        )
