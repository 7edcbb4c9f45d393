"""From the model's scores and an object's size to a name, a more general name, or none."""

import numpy as np
from scipy.special import softmax

from model_server.naming.vocabulary import KINDS
from whatmoved.arrays import Floats
from whatmoved.survey.naming import Guess, Specimen

_SURE = 0.8
_POSSIBLE = 0.05
_SLACK_M = 0.03
_SLACK_SHARE = 0.1

_RANGES = np.array([[kind.length, kind.width, kind.height, kind.underside] for kind in KINDS])  # (K, 4, 2)


def log_prior(specimen: Specimen) -> Floats:
    """(K,) zero for each kind whose size and place fit, and less the further they are off."""
    x, y, height = specimen.box.size
    measured = np.array([max(x, y), min(x, y), height, specimen.box.center[2] - height / 2])
    nearest = np.clip(measured, _RANGES[..., 0], _RANGES[..., 1])
    off = (measured - nearest) / (_SLACK_M + _SLACK_SHARE * nearest)
    return np.asarray(-0.5 * np.sum(off[:, : 4 if specimen.has_floor else 3] ** 2, axis=1))


def decide(scores: Floats) -> Guess:
    """`scores` is (K,) log odds."""
    exact: dict[str, float] = {}
    general: dict[str, float] = {}
    for kind, share in zip(KINDS, softmax(scores), strict=True):
        for shares, name in ((exact, kind.name), (general, kind.general)):
            if name:
                shares[name] = shares.get(name, 0) + float(share)
    for shares in (exact, general):
        best = max(shares, key=shares.__getitem__)
        if shares[best] >= _SURE:
            return Guess(best)
    ranked = sorted(exact, key=exact.__getitem__, reverse=True)
    return Guess(None, tuple(name for name in ranked if exact[name] >= _POSSIBLE))
