"""How much evidence it takes to say that an object came or went."""

import math
from dataclasses import dataclass

import numpy as np

from whatmoved.changes.evidence import UNLIKE, Side
from whatmoved.changes.pieces import BULKY_POINTS
from whatmoved.changes.traits import Traits


@dataclass(frozen=True)
class Proof:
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
FLAP = Proof(gone=100, gone_share=0.8, emptiness=0.88, attached=0.2)
_STANDING = (
    Proof(gone=20, emptiness=0.7, thickness_m=0.012, attached=0.08),  # clear of everything else
    Proof(gone=150, gone_share=0.6, emptiness=0.76, thickness_m=0.025, attached=0.22),  # against its like
    Proof(gone=300, gone_share=0.33, thickness_m=0.04, attached=0.05),  # its place only partly seen
    Proof(gone=100, emptiness=0.88, attached=0.08),  # flat, as a screen is
)
_HANGING = (
    Proof(gone=150, gone_share=0.85, thickness_m=0.02, attached=0.03),  # on a wall, or its base hidden
    Proof(gone=400, gone_share=0.4, emptiness=0.8, attached=0.03),  # flat against a wall
)
_POLE = Proof(gone=80, gone_share=0.7)
_LOW = Proof(gone=0, emptiness=0.8)  # too low to judge by shape, so its colour must differ too
_TALLER_THAN_A_LEG_M = 0.9
_LOOSE = 0.08  # share of a piece that may touch something of its colour, if it is to be a thing by itself


def is_object(side: Side, piece: Traits) -> bool:
    """Whether a piece is a thing by itself, in a place that the other scan saw empty."""
    if piece.is_sparse:
        return False
    if piece.is_stick:
        return piece.supported and piece.box.size[2] > _TALLER_THAN_A_LEG_M and _POLE.met_by(piece)
    if not piece.supported:
        return any(proof.met_by(piece) for proof in _HANGING)
    if any(proof.met_by(piece) for proof in _STANDING):
        return True
    return _LOW.met_by(piece) and bool(np.mean(side.contrast[piece.rows] > UNLIKE) > 0.7)


def is_unseen_object(piece: Traits) -> bool:
    """Whether a piece that falls short of `is_object` is substantial enough to be listed as unverified."""
    bulky = piece.count >= BULKY_POINTS * (1 if piece.supported else 4) and piece.thickness_m > 0.02
    return bulky and not piece.is_sparse and piece.attached < _LOOSE


def confidence(piece: Traits) -> float:
    return min(piece.emptiness / 0.92, 0.99) * (1 - 0.4 * math.exp(-piece.gone / 60)) * (1 - piece.attached)
