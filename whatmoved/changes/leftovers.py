"""What no move explains: objects that came, went or changed shape, and those that only one scan covers."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.changes.evidence import UNLIKE, Side
from whatmoved.changes.finding import Finding, Sighting
from whatmoved.changes.panels import flat_base
from whatmoved.changes.parting import part
from whatmoved.changes.pieces import BULKY_POINTS
from whatmoved.changes.traits import Traits
from whatmoved.geometry.boxes import UprightBox


@dataclass(frozen=True)
class _Proof:
    """One way to show that a piece is an object that came or went. All are least values but `attached`."""

    gone: int  # points, about 2,000 to the square metre
    gone_share: float = 0.0
    emptiness: float = 0.0
    thickness_m: float = 0.0
    attached: float = 0.0  # at most

    def met_by(self, piece: Traits) -> bool:
        return (
            piece.gone >= self.gone
            and piece.gone_share >= self.gone_share
            and piece.emptiness >= self.emptiness
            and piece.thickness_m >= self.thickness_m
            and piece.attached <= self.attached
        )


# Set on simulated rooms, erring towards saying nothing.
_STANDING = (
    _Proof(gone=20, emptiness=0.7, thickness_m=0.012, attached=0.08),  # clear of everything else
    _Proof(gone=150, gone_share=0.6, emptiness=0.7, thickness_m=0.025, attached=0.22),  # against its like
    _Proof(gone=300, gone_share=0.33, thickness_m=0.04, attached=0.05),  # its place only partly seen
    _Proof(gone=100, emptiness=0.88, attached=0.08),  # flat, as a screen is
)
_HANGING = _Proof(gone=150, gone_share=0.85, thickness_m=0.02, attached=0.03)  # on a wall, or its base hidden
_POLE = _Proof(gone=80, gone_share=0.7)
_LOW = _Proof(gone=0, emptiness=0.8)  # too low to judge by shape, so its colour must differ too
_FLAP = _Proof(gone=100, gone_share=0.8, emptiness=0.88, attached=0.2)
_TALLER_THAN_A_LEG_M = 0.9
_PLAINLY_GONE = 400  # more points than the far side of anything that stayed has shown


def find_leftovers(before: Side, after: Side, old: list[Traits], new: list[Traits]) -> list[Finding]:
    findings, unpaired = [], list(new)
    for first in old:
        second = next((piece for piece in unpaired if _reshaped(before, first, after, piece)), None)
        if second is None:
            findings += _account_for(before, first, is_before=True)
        else:
            unpaired.remove(second)
            sure = 0.85 * max(_confidence(first), _confidence(second))
            findings.append(Finding("altered", first.sighting, second.sighting, sure))
    return findings + [each for piece in unpaired for each in _account_for(after, piece, is_before=False)]


def _account_for(side: Side, piece: Traits, *, is_before: bool) -> list[Finding]:
    sure = _confidence(piece)
    if _is_flap(side, piece):
        shut = Sighting(piece.rows[:0], piece.box)
        return [
            Finding("altered", *((piece.sighting, shut) if is_before else (shut, piece.sighting)), 0.7 * sure)
        ]
    if _is_object(side, piece):
        parts = (Sighting(rows, UprightBox.around(side.at(rows))) for rows in part(side, piece.rows))
        return [Finding.in_one("removed" if is_before else "added", each, sure, is_before) for each in parts]
    if _is_unseen_object(piece):
        return [Finding.in_one("unseen", piece.sighting, 1 - piece.emptiness, is_before)]
    return []


def _is_object(side: Side, piece: Traits) -> bool:
    if piece.is_sparse:
        return False
    if piece.is_stick:
        return piece.supported and piece.box.size[2] > _TALLER_THAN_A_LEG_M and _POLE.met_by(piece)
    if not piece.supported:
        return _HANGING.met_by(piece)
    if any(proof.met_by(piece) for proof in _STANDING):
        return True
    return _LOW.met_by(piece) and bool(np.mean(side.contrast[piece.rows] > UNLIKE) > 0.7)


def _is_flap(side: Side, piece: Traits) -> bool:
    """A door or lid: plainly out of place, and joined along one edge to something that stayed.

    The far side of something that stayed is joined along several.
    """
    if not _FLAP.met_by(piece) or piece.thickness_m > 0.02 or np.sort(piece.box.size)[1] < 0.2:
        return False
    base = flat_base(side, piece.box)
    if len(base) and np.mean(side.contrast[base] < 0.8) > 0.6:  # a laptop, shut where it stood
        return True
    if piece.attached < 0.03:
        return False
    _, across, along = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(side.at(piece.contacts).T, bias=True))))
    return bool(across < 0.03 < along)


def _is_unseen_object(piece: Traits) -> bool:
    bulky = piece.count >= BULKY_POINTS * (1 if piece.supported else 4) and piece.thickness_m > 0.02
    return bulky and not piece.is_sparse and piece.attached < 0.08


def _reshaped(before: Side, old: Traits, after: Side, new: Traits) -> bool:
    """Whether something went from, and something of its colour came to, one and the same place."""
    ends = ((before, old), (after, new))
    fainter, clearer = sorted((old.emptiness, new.emptiness))
    plain = min(old.gone, new.gone) >= _PLAINLY_GONE and clearer > 0.7
    if not plain and (min(old.gone, new.gone) < 20 or fainter < 0.6):
        return False
    overlap = max(
        old.box.holds(after.at(new.rows), 0.08).mean(), new.box.holds(before.at(old.rows), 0.08).mean()
    )
    if overlap < 0.3 or math.dist(*(np.median(side.tints[piece.rows], axis=0) for side, piece in ends)) > 1:
        return False
    return plain or any(_is_object(*end) or _is_flap(*end) for end in ends)


def _confidence(piece: Traits) -> float:
    return min(piece.emptiness / 0.92, 0.99) * (1 - 0.4 * math.exp(-piece.gone / 60)) * (1 - piece.attached)
