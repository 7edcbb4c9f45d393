"""The vocabulary as the model sees it. That takes long to work out, so the default model's is shipped."""

import hashlib
import io
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from model_server.naming.cache import write_whole
from model_server.naming.vocabulary import KINDS
from whatmoved.arrays import Floats

if TYPE_CHECKING:
    from model_server.naming.siglip import Siglip

SHIPPED = Path(__file__).with_name("phrases.npz")  # scripts/embed_phrases.py rewrites it
_TEMPLATES = ("a 3d model of {}.", "a blurry photo of {}.")  # averaged
PHRASES = tuple(phrase for kind in KINDS for phrase in kind.phrases)


def embed(model: "Siglip", phrases: tuple[str, ...] = PHRASES) -> Floats:
    """(P, D) unit vectors, at the precision that they are stored in."""
    nouns = [f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}" for phrase in phrases]
    total = np.sum(
        [model.embed_phrases([each.format(noun) for noun in nouns]) for each in _TEMPLATES], axis=0
    )
    return np.asarray(total / np.linalg.norm(total, axis=1, keepdims=True), np.float16)


def phrase_vectors(model: "Siglip", cache: Path | None) -> Floats:
    """(P, D) shipped, cached or newly embedded."""
    kept = None if cache is None else cache / f"phrases-{_key(model)}.npz"
    for path in filter(None, (SHIPPED, kept)):
        if (vectors := read(model, path)) is not None:
            return vectors
    vectors = embed(model)
    if kept is not None:
        write_whole(kept, to_bytes(model, vectors))
    return vectors


def read(model: "Siglip", path: Path) -> Floats | None:
    """None when the file is absent, damaged, or of another model or vocabulary."""
    with (
        suppress(OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as archive,
    ):
        return np.asarray(np.load(io.BytesIO(archive.read(f"{_key(model)}.npy"))))
    return None


def to_bytes(model: "Siglip", vectors: Floats) -> bytes:
    buffer = io.BytesIO()
    arrays: dict[str, Any] = {_key(model): vectors}
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def _key(model: "Siglip") -> str:
    return hashlib.sha256(model.fingerprint + repr((_TEMPLATES, PHRASES)).encode()).hexdigest()[:32]
