"""The Namer: it answers from the cache where it can, and loads the model for the first object that is new."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from model_server.naming.cache import GuessFile
from model_server.naming.vocabulary import NAMES
from model_server.naming.weights import model_folder
from whatmoved.errors import UnavailableError
from whatmoved.survey.naming import Guess, Specimen

if TYPE_CHECKING:
    from model_server.naming.recognizer import Recognizer

_FEWEST_POINTS = 30  # with fewer, a picture is a blob whatever the object


class SiglipNamer:
    """`model` is a Hugging Face name or a folder. Any number of threads may share one."""

    def __init__(self, model: str, cache: Path | None = None) -> None:
        self._model, self._cache = model, cache
        self._recognizer: Recognizer | None = None
        self._loading = threading.Lock()

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return NAMES

    def name(self, specimens: Sequence[Specimen]) -> list[Guess]:
        return [self._guess(specimen) for specimen in specimens]

    def _guess(self, specimen: Specimen) -> Guess:
        if len(specimen.rows) < _FEWEST_POINTS:
            return Guess(None)
        if self._cache is None:
            return self._loaded().guess(specimen)
        kept = GuessFile(self._cache, self._model, specimen)
        if (guess := kept.read()) is None:
            guess = self._loaded().guess(specimen)
            kept.write(guess)
        return guess

    def _loaded(self) -> "Recognizer":
        with self._loading:
            if self._recognizer is None:
                self._recognizer = self._load()
            return self._recognizer

    def _load(self) -> "Recognizer":
        try:
            folder = model_folder(self._model)  # first, since torch takes seconds to import
            from model_server.naming.recognizer import Recognizer

            return Recognizer(folder, self._cache)
        except Exception as error:  # torch, safetensors and the hub's client each have a tree of their own
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise UnavailableError(
                f"Objects are not named, because the model {self._model} cannot be loaded: {cause}. "
                "Connect to the internet so that it can be downloaded, or set WHATMOVED_NAMING_MODEL to a "
                "folder that holds a SigLIP model, or to `none`."
            ) from error
