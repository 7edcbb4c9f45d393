"""Which way a seat or a bed faces."""

import math

import numpy as np

from whatmoved.arrays import Floats
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.voxels import voxelize
from whatmoved.survey.plan import flattened

_SMALLEST_M = 0.33  # the width and depth of a small chair
_HEIGHT_M = (0.6, 1.5)  # from a low sofa to a tall headboard
_SEAT_M = (0.25, 0.7)
_LEAST_RISE_M = 0.16  # of a backrest over its seat
_CELL_M = 0.06
_CREST = 0.75  # share of that rise which arms and pillows stay under
_CREST_DEPTH_M = 0.32
_SPAN = 0.65  # share of the width that a backrest runs along
_REAR = 0.35  # share of the depth that it keeps to
_CUSHION_M = 0.1
_SEAT_SHARE = 0.3  # of the box's footprint
_SQUARE_RAD = math.radians(15)  # a front this near a side of the box is that side


def front_of(points: Floats, box: UprightBox) -> float | None:
    """The way that someone sitting on it faces, in degrees from x. Heights must count from the floor."""
    if min(box.size[:2]) < _SMALLEST_M or not _HEIGHT_M[0] < box.top < _HEIGHT_M[1]:
        return None
    if box.bottom > _SEAT_M[0] or not len(points):
        return None
    columns = voxelize(flattened(points), _CELL_M)
    plan, heights = columns.mean(points)[:, :2].astype(float), np.zeros(len(columns.first), np.float32)
    np.maximum.at(heights, columns.of_point, points[:, 2])
    seat_m, top_m = np.percentile(heights, [35, 98])
    seat = np.abs(heights - seat_m) < _CUSHION_M
    if not _SEAT_M[0] < seat_m < _SEAT_M[1] or top_m - seat_m < _LEAST_RISE_M:
        return None
    if np.count_nonzero(seat) * _CELL_M**2 < _SEAT_SHARE * box.size[0] * box.size[1]:
        return None
    crest = plan[heights > seat_m + _CREST * (top_m - seat_m)]
    centred = crest - crest.mean(axis=0)
    forward, sideways = np.linalg.eigh(centred.T @ centred)[1].T
    if (plan[seat].mean(axis=0) - crest.mean(axis=0)) @ forward < 0:
        forward = -forward
    depths, (rear, front) = plan @ forward, np.percentile(crest @ forward, [5, 95])
    is_backrest = (
        front - rear < _CREST_DEPTH_M
        and (rear + front) / 2 - depths.min() < _REAR * np.ptp(depths)
        and np.ptp(crest @ sideways) > _SPAN * np.ptp(plan @ sideways)
    )
    if not is_backrest:
        return None
    heading = math.atan2(forward[1], forward[0])
    askew = math.remainder(heading - box.yaw_rad, math.pi / 2)
    return math.degrees(heading - askew if abs(askew) < _SQUARE_RAD else heading)
