"""Guesses kept on disk, one small file each. A cache that cannot be read or written is only slow."""

import hashlib
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from model_server.naming.vocabulary import NAMES
from whatmoved.survey.naming import Guess, Specimen

_GUESS = TypeAdapter(Guess)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that no reader sees a part of it, or do nothing when that is not possible."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            draft.write_bytes(data)
            draft.replace(path)


@cache
def _method() -> bytes:
    """Changes with this package's code, so that no guess outlives the method that made it."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


class GuessCache:
    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, model

    def get(self, specimen: Specimen) -> Guess | None:
        try:
            guess = _GUESS.validate_json(self._path(specimen).read_bytes())
        except (OSError, ValueError):
            return None
        return guess if {guess.label, *guess.might_be} <= {None, *NAMES} else None

    def put(self, specimen: Specimen, guess: Guess) -> None:
        write_whole(self._path(specimen), _GUESS.dump_json(guess))

    def _path(self, specimen: Specimen) -> Path:
        digest = hashlib.sha256(_method())
        digest.update(repr((self._model, specimen.box.model_dump(), specimen.has_floor)).encode())
        for values in (specimen.visit.points, specimen.visit.colors):
            if values is not None:
                digest.update(np.ascontiguousarray(values[specimen.rows]).tobytes())
        return self._folder / f"{digest.hexdigest()[:32]}.json"
