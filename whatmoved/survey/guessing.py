"""Giving the unlabelled items the names that a model finds for them."""

import math

from whatmoved.scene import Scene
from whatmoved.survey.entry import Entry
from whatmoved.survey.naming import Namer, Specimen

_MOST_NAMED = 60  # a model takes a while over each, and the rest are the smallest


def specimens_of(entries: list[Entry], scene: Scene) -> list[tuple[Entry, Specimen]]:
    """The entries that have no label, largest first."""
    found = []
    for entry in entries:
        box = entry.box_in(scene)
        if entry.item.label is None and box is not None and len(entry.rows):
            found.append((entry, Specimen(entry.visit, entry.rows, box, scene.has_floor)))
    return sorted(found, key=lambda pair: -math.prod(pair[1].box.size))


def with_guesses(entries: list[Entry], scene: Scene, namer: Namer) -> tuple[list[Entry], tuple[str, ...]]:
    """The entries with names, and the names that were chosen among: none if there was nothing to name.

    Raises UnavailableError as the namer does.
    """
    asked = specimens_of(entries, scene)[:_MOST_NAMED]
    if not asked:
        return entries, ()
    guesses = namer.name([specimen for _, specimen in asked])
    named = {
        entry: entry.updated(label=guess.label, label_guessed=True)
        if guess.label
        else entry.updated(might_be=guess.might_be)
        for (entry, _), guess in zip(asked, guesses, strict=True)
    }
    return [named.get(entry, entry) for entry in entries], namer.vocabulary
