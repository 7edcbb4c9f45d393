"""What no move explains: objects that came, went or changed shape, and those that only one scan covers."""

import math

import numpy as np

from whatmoved.changes.evidence import Side
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.parting import part
from whatmoved.changes.pieces import BULKY_POINTS
from whatmoved.changes.traits import Traits
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.color import lengths

DEBUG = False
_SPARSE_M = 0.045  # points farther apart than this are stray returns or the far end of a laser scan


def find_leftovers(before: Side, after: Side, old: list[Traits], new: list[Traits]) -> list[Finding]:
    old, new = list(old), list(new)
    findings = []
    for first in list(old):
        second = next((each for each in new if _reshaped(before, first, after, each)), None)
        if second is not None:
            old.remove(first)
            new.remove(second)
            findings.append(
                Finding(
                    "altered", first.sighting, second.sighting, 0.85 * max(map(_confidence, (first, second)))
                )
            )
    for side, lumps in ((before, old), (after, new)):
        for lump in lumps:
            if DEBUG and lump.gone > 3:
                print(
                    "  lump",
                    "old" if side is before else "new",
                    lump.box.center.round(2),
                    lump.box.size.round(2),
                    lump.count,
                    {
                        k[:5]: round(float(v), 3)
                        for k, v in vars(lump).items()
                        if k not in ("sighting", "contacts")
                    },
                    _is_object(side, lump),
                )
            findings += _account_for(side, lump, is_before=side is before)
    return findings


def _account_for(side: Side, lump: Traits, *, is_before: bool) -> list[Finding]:
    def place(sighting: Sighting) -> tuple[Sighting | None, Sighting | None]:
        return (sighting, None) if is_before else (None, sighting)

    if _is_object(side, lump):
        sightings = (
            Sighting(rows, UprightBox.around(side.at(rows))) for rows in part(side, lump.sighting.rows)
        )
        return [
            Finding("removed" if is_before else "added", *place(each), _confidence(lump))
            for each in sightings
        ]
    if _is_moving_part(side, lump):
        hinge = Sighting(lump.contacts[:0], lump.box)
        pair = (lump.sighting, hinge) if is_before else (hinge, lump.sighting)
        return [Finding("altered", *pair, 0.7 * _confidence(lump))]
    if _is_unseen_object(lump):
        return [Finding("unseen", *place(lump.sighting), 1 - lump.emptiness)]
    return []


def _is_object(side: Side, lump: Traits) -> bool:
    if lump.spacing_m > _SPARSE_M:
        return False
    if lump.is_stick:  # a lamp or a coat rack, not a leg
        return (
            lump.supported
            and lump.box.size[2] > 0.9
            and lump.gone >= 80
            and lump.gone_share > 0.7
            and lump.attached == 0
        )
    solid = not lump.is_sheet
    if not lump.supported:  # on a wall, or with its base hidden
        return (
            lump.gone >= 150 and lump.gone_share > 0.85 and lump.attached < 0.03 and lump.thickness_m > 0.02
        )
    if lump.gone >= 150 and lump.gone_share > 0.6 and lump.emptiness > 0.7 and lump.thickness_m > 0.025:
        return lump.attached < 0.22
    if lump.gone >= 300 and lump.gone_share > 0.33 and lump.thickness_m > 0.04 and lump.attached < 0.05:
        return True
    if lump.gone >= 20 and lump.emptiness > 0.7 and (solid or (lump.gone >= 100 and lump.emptiness > 0.88)):
        return lump.attached < 0.08
    # Too small or low to judge by shape: it must stand free, and differ in colour from what was there.
    rows = lump.sighting.rows
    return lump.emptiness > 0.8 and lump.attached == 0 and np.mean(side.contrast[rows] > 2.5) > 0.7


def _is_moving_part(side: Side, lump: Traits) -> bool:
    """A door or lid: plainly out of place, and joined along one edge to something that stayed.

    The far side of something that stayed is joined along several.
    """
    plain = lump.gone >= 100 and lump.gone_share > 0.8 and lump.emptiness > 0.88 and lump.thickness_m < 0.02
    if not plain or not 0.03 < lump.attached < 0.2:
        return False
    hinge = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(side.at(lump.contacts).T, bias=True))))
    return bool(hinge[1] < 0.03 < hinge[2] and np.sort(lump.box.size)[1] > 0.2)


def _is_unseen_object(lump: Traits) -> bool:
    bulky = lump.count >= BULKY_POINTS and lump.thickness_m > 0.02 and lump.spacing_m < _SPARSE_M
    return bulky and lump.attached < 0.08 and (lump.supported or lump.count >= 4 * BULKY_POINTS)


def _reshaped(before: Side, old: Traits, after: Side, new: Traits) -> bool:
    """Whether something went from, and something of its colour came to, one and the same place."""
    plain = min(old.gone, new.gone) >= 400 and max(old.emptiness, new.emptiness) > 0.7
    if not plain and (min(old.gone, new.gone) < 20 or min(old.emptiness, new.emptiness) < 0.6):
        return False
    if not plain and not any(
        _is_object(side, lump) or _is_moving_part(side, lump) for side, lump in ((before, old), (after, new))
    ):
        return False
    overlap = max(
        a.box.holds(side.at(b.sighting.rows), 0.08).mean()
        for a, b, side in ((old, new, after), (new, old, before))
    )
    tints = [
        np.median(side.tints[lump.sighting.rows], axis=0) for side, lump in ((before, old), (after, new))
    ]
    return bool(overlap > 0.3 and lengths((tints[0] - tints[1])[None])[0] < 1)


def _confidence(lump: Traits) -> float:
    return min(lump.emptiness / 0.92, 0.99) * (1 - 0.4 * math.exp(-lump.gone / 60)) * (1 - lump.attached)
