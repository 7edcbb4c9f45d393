"""Naming an object: draw it, score the picture against the vocabulary, weigh its size, and decide."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from model_server.naming.phrases import phrase_vectors
from model_server.naming.render import render
from model_server.naming.siglip import Siglip, one_core_a_call
from model_server.naming.surfels import Surfels
from model_server.naming.verdict import decide, is_worth_another_look, prior_scores
from model_server.naming.viewpoints import viewpoints
from model_server.naming.vocabulary import KINDS
from whatmoved.arrays import Bytes, Floats
from whatmoved.compiled import in_parallel
from whatmoved.survey.naming import Guess, Specimen

_SIDE_SHARE = 5 / 7  # of the side the model was trained on: half the work, and as good on blurred pictures
_MOST_LOOKS = 2  # a third adds few names, and makes them no surer
_FIRST_PHRASES = np.cumsum([0] + [len(kind.phrases) for kind in KINDS[:-1]])


class Recognizer:
    def __init__(self, folder: Path, cache: Path | None) -> None:
        self._model = Siglip(folder)
        self._phrases = phrase_vectors(self._model, cache).astype(np.float32)

    def guess(self, specimens: Sequence[Specimen]) -> list[Guess]:
        with one_core_a_call():
            return in_parallel(self._guess, specimens)

    def _guess(self, specimen: Specimen) -> Guess:
        visit, rows = specimen.visit, specimen.rows
        surfels = Surfels.of(visit.points[rows], None if visit.colors is None else visit.colors[rows])
        prior, side = prior_scores(specimen), round(_SIDE_SHARE * self._model.side)
        looks = []
        for axes in viewpoints(specimen)[:_MOST_LOOKS]:
            looks.append(self._scores(render(surfels, axes, side)))
            scores = prior + np.mean(looks, axis=0)
            if not is_worth_another_look(scores):
                break
        return decide(scores)

    def _scores(self, picture: Bytes) -> Floats:
        """(K,) log odds of each kind, by its best phrase."""
        cosines = self._phrases @ self._model.embed_picture(picture)
        return np.asarray(self._model.scale * np.maximum.reduceat(cosines, _FIRST_PHRASES))
