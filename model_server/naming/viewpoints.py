"""Where to look at an object from: the open side, which is the side that was scanned."""

import math

import numpy as np

from model_server.naming.render import camera_axes
from whatmoved.arrays import Floats
from whatmoved.survey.naming import Specimen

_ELEVATION_RAD = math.radians(25)
_AZIMUTHS_DEG = (30, 60, 120, 150, 210, 240, 300, 330)  # from the box's axes, so that two sides show
_CELL_M = 0.06
_STANDING_ROOM_M = 0.8  # whatever is this near can have kept the scanner from a side


def viewpoints(specimen: Specimen) -> list[Floats]:
    """Camera axes, the most telling first."""
    points, center = specimen.visit.points, np.array(specimen.box.center)
    near = np.abs(points[:, :2] - center[:2]).max(axis=1) < max(specimen.box.size[:2]) / 2 + _STANDING_ROOM_M
    near[specimen.rows] = False
    own, others = points[specimen.rows] - center, points[near] - center
    cameras = [camera_axes(math.radians(specimen.box.yaw_deg + a), _ELEVATION_RAD) for a in _AZIMUTHS_DEG]
    return sorted(cameras, key=lambda axes: -_open_cells(own @ axes.T, others @ axes.T))


def _open_cells(own: Floats, others: Floats) -> int:
    low = own[:, :2].min(axis=0)
    shape = ((own[:, :2].max(axis=0) - low) // _CELL_M).astype(int) + 1
    fronts = []
    for points in (own, others):
        cells = ((points[:, :2] - low) // _CELL_M).astype(int)
        inside = np.all((cells >= 0) & (cells < shape), axis=1)
        front = np.full(shape, -np.inf)
        np.maximum.at(front, tuple(cells[inside].T), points[inside, 2])
        fronts.append(front)
    return int(np.sum(fronts[0] > fronts[1]))
