"""Naming unlabelled objects by showing SigLIP pictures of their points. Start reading at `recognizer.py`."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # importing the survey would slow down every `diff`
    from whatmoved.survey.naming import Namer

DEFAULT_MODEL = "google/siglip-base-patch16-224"
_EXTRA = ("torch", "transformers", "sentencepiece")


def default_namer(cache: Path | None = None) -> "Namer | None":
    """The namer that WHATMOVED_NAMING_MODEL chooses; None for `none`, or without the `models` extra.

    Nothing is loaded until an object needs a name. With `cache`, guesses are kept in that folder.
    """
    model = os.environ.get("WHATMOVED_NAMING_MODEL", "").strip() or DEFAULT_MODEL
    if model.lower() == "none" or not all(map(find_spec, _EXTRA)):
        return None
    from model_server.naming.namer import SiglipNamer

    return SiglipNamer(model, cache)
