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


def _saved_at(model: str) -> int | None:
    """When the weights in a model's folder last changed; None for a model that goes by name."""
    try:
        return (Path(model).expanduser() / "model.safetensors").stat().st_mtime_ns
    except (OSError, RuntimeError):  # the latter for the home of an unknown user
        return None


class GuessFile:
    """Where one model's guess about one specimen is kept."""

    def __init__(self, folder: Path, model: str, specimen: Specimen) -> None:
        visit, rows = specimen.visit, specimen.rows
        digest = hashlib.sha256(_method())
        digest.update(repr((model, _saved_at(model), specimen.box, specimen.has_floor)).encode())
        # All of the visit's points count, because an object's neighbours decide where it is seen from.
        for values in (visit.points, rows, () if visit.colors is None else visit.colors[rows]):
            digest.update(np.ascontiguousarray(values).data)
        self._path = folder / f"{digest.hexdigest()[:32]}.json"

    def read(self) -> Guess | None:
        try:
            guess = _GUESS.validate_json(self._path.read_bytes())
        except (OSError, ValueError):
            return None
        return guess if {guess.label, *guess.might_be} <= {None, *NAMES} else None

    def write(self, guess: Guess) -> None:
        write_whole(self._path, _GUESS.dump_json(guess))
