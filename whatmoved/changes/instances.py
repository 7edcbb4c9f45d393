"""The objects that a scan's own labels mark out."""

from dataclasses import dataclass

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.clusters import clusters
from whatmoved.geometry.grid import nearest
from whatmoved.geometry.voxels import spread
from whatmoved.prepare import Room
from whatmoved.scene import Surface

_STRUCTURE = frozenset({"floor", "wall", "ceiling", "floors", "walls", "ground"})
_NO_NAME = frozenset({"", "unlabeled", "unlabelled", "unknown", "unannotated", "none", "background"})
_LEAST_POINTS = 8
_STRAY_GAP_M = 0.15
_SAME_SPOT_M = 0.03
_LEAST_AGREEMENT = 0.35  # two labellers may differ on some names, but not on most


@dataclass(frozen=True, eq=False)
class Instance:
    label: str
    sighting: Sighting

    @property
    def rows(self) -> Ints:
        return self.sighting.rows

    @property
    def box(self) -> UprightBox:
        return self.sighting.box

    def is_called(self, other: "Instance") -> bool:
        return self.label.casefold() == other.label.casefold()


def instances(room: Room) -> list[Instance]:
    """Each labelled object but the floor, walls and ceiling. Its id serves only to gather its points."""
    ids = room.cloud.instance_ids
    if ids is None or not room.labels:
        return []
    order = np.argsort(ids, kind="stable")
    found = []
    for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        label = room.labels.get(int(ids[rows[0]]), "").strip()
        if label.casefold() not in _STRUCTURE | _NO_NAME and len(rows) >= _LEAST_POINTS:
            found.append(Instance(label, Sighting(rows, _box_without_strays(room, rows))))
    return sorted(found, key=lambda each: int(each.rows[0]))


def as_unchanged(room: Room) -> list[Finding]:
    """The labelled objects of a scan that is not compared with any other."""
    return [Finding("unchanged", None, each.sighting, 1.0, label=each.label) for each in instances(room)]


def names_conflict(before: Room, after: Room) -> bool:
    """Whether aligned scans mostly call one spot by two names, as when a label file is the other scan's."""
    old_ids, new_ids = before.cloud.instance_ids, after.cloud.instance_ids
    if old_ids is None or new_ids is None or not before.labels or not after.labels:
        return False
    rows = np.flatnonzero(before.surface == Surface.CONTENTS)
    rows = rows[spread(len(rows), 500)]
    match, _ = nearest(after.cloud.grid, before.cloud.points[rows], _SAME_SPOT_M)
    spots = zip(old_ids[rows[match >= 0]].tolist(), new_ids[match[match >= 0]].tolist(), strict=True)
    names = [(before.labels.get(a, "").casefold(), after.labels.get(b, "").casefold()) for a, b in spots]
    agree = [old == new for old, new in names if not {old, new} & _NO_NAME]
    return sum(agree) < _LEAST_AGREEMENT * len(agree)


def _box_without_strays(room: Room, rows: Ints) -> UprightBox:
    points = room.cloud.points.take(rows, axis=0)
    groups = clusters(points, _STRAY_GAP_M / 2)
    kept = [group for group in groups if len(group) >= min(5, len(groups[0]))]
    return UprightBox.around(points[np.concatenate(kept)])
