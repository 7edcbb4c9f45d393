"""Boxes and points as they stand on the room's plan."""

import math

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.geometry.boxes import UprightBox
from whatmoved.schemas import Box


def upright(box: Box) -> UprightBox:
    return UprightBox(np.array(box.center), np.array(box.size), math.radians(box.yaw_deg))


def flattened(points: Floats) -> Floats:
    """(N, 3) points as seen from above."""
    return points * np.array([1, 1, 0], np.float32)
