"""Gaussian splats as points: their centres and base colour, without those that are not on a surface."""

from dataclasses import replace

import numpy as np

from whatmoved.readers.columns import Columns, scan_from, to_bytes
from whatmoved.scan import Scan

_BASE_COLOR_NAMES = ("fdc0", "fdc1", "fdc2")
_LOG_SCALE_NAMES = ("scale0", "scale1", "scale2")
_SPHERICAL_HARMONIC_0 = 0.5 / np.sqrt(np.pi)
_FAINTEST_OPACITY = 0.1  # fainter splats are haze
_LARGEST_TIMES_MEDIAN = 20  # larger ones paint the sky or float in the room
_FEWEST_TO_FILTER = 100  # a handful of splats is not a trained scene, and has no meaningful median


def is_splat(columns: Columns) -> bool:
    return all(name in columns for name in _BASE_COLOR_NAMES)


def scan_from_splats(columns: Columns) -> Scan:
    keep = np.ones(len(columns[_BASE_COLOR_NAMES[0]]), bool)
    if len(keep) >= _FEWEST_TO_FILTER:
        if "opacity" in columns:  # stored as a logit
            keep &= columns["opacity"] >= np.log(_FAINTEST_OPACITY / (1 - _FAINTEST_OPACITY))
        if scales := [columns[name] for name in _LOG_SCALE_NAMES if name in columns]:
            log_size = np.nan_to_num(np.max(scales, axis=0), nan=np.inf)
            keep &= log_size <= np.median(log_size) + np.log(_LARGEST_TIMES_MEDIAN)
    scan = scan_from(columns)
    base = np.column_stack([columns[name][keep] for name in _BASE_COLOR_NAMES])
    return replace(
        scan,
        points=scan.points[keep],
        colors=to_bytes(255 * np.nan_to_num(0.5 + _SPHERICAL_HARMONIC_0 * base)),
        instance_ids=None if scan.instance_ids is None else scan.instance_ids[keep],
    )
