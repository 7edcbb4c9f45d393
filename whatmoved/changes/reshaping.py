"""Objects that are where they were, but have another shape."""

import math

import numpy as np

from whatmoved.changes.evidence import Side
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.panels import flat_base
from whatmoved.changes.pieces import BULKY_POINTS
from whatmoved.changes.proofs import FLAP, is_object
from whatmoved.changes.traits import Traits
from whatmoved.geometry.color import lengths

_PLAINLY_GONE = 400  # more points than the far side of anything that stayed has shown
_PARTLY_GONE = 100  # enough, where the new shape hides the rest of the old one
_LEAST_HIDDEN = 0.15  # the size of a hidden old shape, beside that of the new
_LEAST_FACE = 40  # points of a face on each side of the height at which it used to end
_LEAST_GROWTH_M = 0.1


def is_flap(side: Side, piece: Traits) -> bool:
    """A door or lid: plainly out of place, and joined along one edge to something that stayed.

    The far side of something that stayed is joined along several.
    """
    if not FLAP.met_by(piece) or piece.thickness_m > 0.02 or np.sort(piece.box.size)[1] < 0.2:
        return False
    base = flat_base(side, piece.box)
    if len(base) and np.mean(side.contrast[base] < 0.8) > 0.6:  # a laptop, shut where it stood
        return True
    if piece.attached < 0.03:
        return False
    _, across, along = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(side.at(piece.contacts).T, bias=True))))
    return bool(across < 0.03 < along)


def is_reshaped(before: Side, old: Traits, after: Side, new: Traits) -> bool:
    """Whether something went from, and something of its colour came to, one and the same place."""
    ends = ((before, old), (after, new))
    inside = new.box.holds(before.at(old.rows), 0.08).mean(), old.box.holds(after.at(new.rows), 0.08).mean()
    if max(inside) < 0.3:
        return False
    if math.dist(*(np.median(side.tints[piece.rows], axis=0) for side, piece in ends)) > 1:
        return False
    fainter, clearer = sorted((old.emptiness, new.emptiness))
    fewer = min(old.gone, new.gone)
    if fewer >= _PLAINLY_GONE and clearer > 0.7:
        return True
    if fewer >= _PARTLY_GONE or (fewer >= 20 and fainter >= 0.6):
        return any(is_object(*end) or is_flap(*end) for end in ends)
    # The larger shape hides the place of the smaller, so that place cannot have been seen empty.
    return any(
        share > 0.9
        and small.count > max(BULKY_POINTS, _LEAST_HIDDEN * large.count)
        and is_object(side, large)
        for share, small, (side, large) in zip(inside, (old, new), ends[::-1], strict=True)
    )


def taller_and_lower(side: Side, other: Side, piece: Traits) -> tuple[Sighting, Sighting] | None:
    """When a piece is the top of something that is lower in the other visit: the whole thing in each.

    Its sides then run on, around a corner and in one colour, into a part that stayed.
    """
    if piece.gone < _PARTLY_GONE or piece.emptiness < 0.7 or piece.box.size[2] < _LEAST_GROWTH_M:
        return None
    patches, box = side.room.patches, piece.box
    rows = side.contents_rows[box.holds(side.contents_points, 0.04, box.top)]
    rows = rows[side.stays[rows] & ~side.claimed[rows] & (side.points[rows, 2] < box.center[2])]
    rows = rows[lengths(side.tints[rows] - np.median(side.tints[piece.rows], axis=0)) < 1]
    above, below = patches.counts(piece.rows), patches.counts(rows)
    runs_on = (np.minimum(above, below) >= _LEAST_FACE) & (np.abs(patches.normals[:, 2]) < 0.3)
    normals = patches.normals[runs_on]
    if not (np.abs(normals @ normals.T) < 0.7).any():
        return None
    stump = rows[patches.points_of(runs_on)[rows]]
    taller = side.sighting(np.union1d(piece.rows, stump))
    lower = other.contents_rows[taller.box.holds(other.contents_points, 0.02)]
    lower = lower[other.points[lower, 2] < np.percentile(side.points[stump, 2], 99) + 0.02]
    return (taller, other.sighting(lower)) if len(lower) else None


def joined(before: Side, after: Side, altered: list[Finding]) -> list[Finding]:
    """One finding for each object, where both ends of one changed: they lie on the same flat faces."""
    whole: list[Finding] = []
    for finding in altered:
        other = next((each for each in whole if _faces(before, each) & _faces(before, finding)), None)
        if other is not None:
            whole.remove(other)
            old, new = _union(before, other.before, finding.before), _union(after, other.after, finding.after)
            finding = Finding("altered", old, new, max(other.confidence, finding.confidence))
        whole.append(finding)
    return whole


def _faces(before: Side, finding: Finding) -> set[int]:
    assert finding.before is not None
    return set(np.flatnonzero(before.room.patches.counts(finding.before.rows) >= _LEAST_FACE).tolist())


def _union(side: Side, first: Sighting | None, second: Sighting | None) -> Sighting | None:
    rows = np.concatenate([each.rows for each in (first, second) if each])
    return side.sighting(np.unique(rows)) if len(rows) else first
