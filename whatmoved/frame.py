"""Between the room frame that geometry works in and the after scan's own axes, which users see."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from whatmoved.arrays import Floats
from whatmoved.errors import InvalidRequestError
from whatmoved.floorplan.solids import Pose, unit
from whatmoved.schemas import Box, Situation, Vector

if TYPE_CHECKING:  # the gateway imports this module, and must not load compiled code
    from whatmoved.geometry.boxes import UprightBox


def to_box(box: "UprightBox", room_to_frame: Floats | None = None) -> Box:
    """A box in the room frame, or in the frame that a (4, 4) transform leads to."""
    transform = np.eye(4) if room_to_frame is None else room_to_frame
    return _placed(box.center, box.size, math.degrees(box.yaw_rad), transform)


def box_in_frame(box: Box, room_to_frame: Floats) -> Box:
    return _placed(box.center, box.size, box.yaw_deg, room_to_frame)


def point_in_frame(point: ArrayLike, room_to_frame: Floats) -> Vector:
    return _rounded(room_to_frame[:3, :3] @ np.asarray(point, np.float64) + room_to_frame[:3, 3])


def pose_of(situation: Situation, room_to_after: Floats) -> Pose:
    rotation, origin = room_to_after[:3, :3], room_to_after[:3, 3]
    x, y, _ = np.array(situation.facing) / max(*map(abs, situation.facing), 1e-300) @ rotation
    if math.hypot(x, y) <= 0.1:
        raise InvalidRequestError(
            "The situation's `facing` has no horizontal part: it is zero, or points straight up or down. "
            "Give a vector along which the person faces, in the after scan's axes."
        )
    position = (np.array(situation.position) - origin) @ rotation
    return Pose(complex(*position[:2]), unit(complex(x, y)))


def situation_of(pose: Pose, room_to_after: Floats, posture: str | None, text: str) -> Situation:
    return Situation(
        position=point_in_frame((pose.position.real, pose.position.imag, 0), room_to_after),
        facing=_rounded(room_to_after[:3, :2] @ (pose.facing.real, pose.facing.imag)),
        posture=posture,
        text=text,
    )


def _placed(center: ArrayLike, size: ArrayLike, yaw_deg: float, transform: Floats) -> Box:
    # The frames differ by a swap of axes and a small tilt; the sizes follow the swap.
    swapped = np.asarray(size)[np.abs(transform[:3, :3]).argmax(axis=1)]
    return Box(
        center=point_in_frame(center, transform), size=_rounded(swapped), yaw_deg=round(yaw_deg, 1) + 0.0
    )


def _rounded(vector: Floats) -> Vector:
    x, y, z = (round(float(value), 3) + 0.0 for value in vector)
    return x, y, z
