"""Naming an object: draw it, score the picture against the vocabulary, weigh its size, and decide."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from model_server.naming.cache import GuessCache
from model_server.naming.vocabulary import NAMES
from whatmoved.errors import UnavailableError
from whatmoved.survey.naming import Guess, Specimen

if TYPE_CHECKING:
    from model_server.naming.siglip import Siglip

_FEWEST_POINTS = 30  # with fewer, a picture is a blob whatever the object


class SiglipNamer:
    """`model` is a Hugging Face name or a folder. It is loaded when first needed."""

    def __init__(self, model: str, cache: Path | None = None) -> None:
        self._source = model
        self._cache = None if cache is None else GuessCache(cache, model)
        self._model: Siglip | None = None
        self._loading = threading.Lock()

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return NAMES

    def name(self, specimens: Sequence[Specimen]) -> list[Guess]:
        return [self._recall(specimen) for specimen in specimens]

    def _recall(self, specimen: Specimen) -> Guess:
        if self._cache is None:
            return self._look(specimen)
        guess = self._cache.get(specimen)
        if guess is None:
            guess = self._look(specimen)
            self._cache.put(specimen, guess)
        return guess

    def _look(self, specimen: Specimen) -> Guess:
        from model_server.naming.render import Surfels, render
        from model_server.naming.verdict import decide, log_prior
        from model_server.naming.viewpoints import viewpoints

        visit, rows = specimen.visit, specimen.rows
        if len(rows) < _FEWEST_POINTS:
            return Guess(None)
        model = self._load()
        surfels = Surfels.of(visit.points[rows], None if visit.colors is None else visit.colors[rows])
        return decide(
            log_prior(specimen) + model.scores(render(surfels, viewpoints(specimen)[0], model.size))
        )

    def _load(self) -> "Siglip":
        with self._loading:
            if self._model is None:
                try:
                    from model_server.naming.siglip import Siglip

                    self._model = Siglip(self._source)
                except Exception as error:
                    raise UnavailableError(
                        f"The naming model {self._source} cannot be loaded: {error} "
                        "Set WHATMOVED_NAMING_MODEL to a folder that holds it, or to `none`."
                    ) from error
            return self._model
