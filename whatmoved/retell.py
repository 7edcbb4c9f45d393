"""Tells a comparison's changes again, with the names that a model guesses and from a place given in words."""

from typing import TYPE_CHECKING

from whatmoved import wording
from whatmoved.errors import InvalidRequestError, UnavailableError
from whatmoved.floorplan.solids import Solid
from whatmoved.frame import pose_of
from whatmoved.report import Analysis
from whatmoved.scene import Scene
from whatmoved.schemas import Change, Comparison, Location, Options, Situation, SituationInWords

# The survey and the Guide are imported where they are used: most comparisons need neither.
if TYPE_CHECKING:
    from whatmoved.survey.naming import Namer

_NOT_NAMED = "Naming failed."


def needs_namer(comparison: Comparison, options: Options) -> bool:
    """Whether `retell` would use one, so that a caller need not set one up for nothing."""
    is_worded = isinstance(options.situation, SituationInWords)
    return options.name_objects and (is_worded or any(each.label is None for each in comparison.changes))


def retell(analysis: Analysis, options: Options, namer: "Namer | None" = None) -> Comparison:
    """The analysis's own comparison when there is nothing to name or to place.

    A model's failure becomes a warning. Words that fit no place, or several, raise InvalidRequestError.
    """
    comparison, scene = analysis.comparison, analysis.scene
    namer = namer if needs_namer(comparison, options) else None
    if namer is not None:
        try:
            comparison = _named(comparison, scene, namer)
        except UnavailableError as error:
            comparison, namer = _warned(comparison, error.message), None
    if isinstance(options.situation, SituationInWords):
        comparison = _placed(options.situation, comparison, scene, namer)
    return _reworded(comparison, analysis.subjects)


def without_naming_failure(comparison: Comparison) -> Comparison:
    """For an inventory that is taken later, when the model may have come back."""
    warnings = [warning for warning in comparison.warnings if not warning.startswith(_NOT_NAMED)]
    return comparison.model_copy(update={"warnings": warnings})


def _warned(comparison: Comparison, failure: str) -> Comparison:
    return comparison.model_copy(update={"warnings": [*comparison.warnings, f"{_NOT_NAMED} {failure}"]})


def _named(comparison: Comparison, scene: Scene, namer: "Namer") -> Comparison:
    from whatmoved.survey.guessing import with_guesses
    from whatmoved.survey.listed import listed_entries

    unnamed = {change.id for change in comparison.changes if change.label is None}
    entries = [entry for entry in listed_entries(comparison, scene) if entry.item.id in unnamed]
    named, _ = with_guesses(entries, scene, namer)
    labels = {entry.item.id: entry.item.label for entry in named if entry.item.label}
    changes = [
        each.model_copy(update={"label": labels[each.id], "label_guessed": True})
        if each.id in labels
        else each
        for each in comparison.changes
    ]
    return comparison.model_copy(update={"changes": changes})


def _placed(
    words: SituationInWords, comparison: Comparison, scene: Scene, namer: "Namer | None"
) -> Comparison:
    from whatmoved.answers import Guide
    from whatmoved.survey import take_inventory

    inventory = take_inventory(comparison, scene, namer)
    for failure in inventory.warnings[len(comparison.warnings) :]:  # an inventory adds only those of naming
        comparison = _warned(comparison, failure)
    try:
        return _seen_from(Guide(inventory).place(words), comparison, scene)
    except InvalidRequestError as error:  # a lost model may be why the words fit nothing
        failures = [warning for warning in comparison.warnings if warning.startswith(_NOT_NAMED)]
        raise InvalidRequestError(" ".join([error.message, *failures]), code=error.code) from None


def _seen_from(situation: Situation, comparison: Comparison, scene: Scene) -> Comparison:
    person = pose_of(situation, scene.room_to_after)
    locations: dict[str, Location] = {
        each.id: person.locate(Solid.of(box)) for each in scene.objects if (box := each.after or each.before)
    }

    def located(changes: list[Change]) -> list[Change]:
        return [each.model_copy(update={"location": locations[each.id]}) for each in changes]

    changes, unverified = located(comparison.changes), located(comparison.unverified)
    return comparison.model_copy(
        update={"situation": situation, "changes": changes, "unverified": unverified}
    )


def _reworded(comparison: Comparison, subjects: dict[str, str]) -> Comparison:
    def told(change: Change) -> Change:
        who = _hedged(change.label) if change.label and change.label_guessed else subjects[change.id]
        return change.model_copy(update={"text": wording.sentence(who, change)})

    changes, unverified = (list(map(told, listed)) for listed in (comparison.changes, comparison.unverified))
    return comparison.model_copy(update={"changes": changes, "unverified": unverified})


def _hedged(label: str) -> str:
    return f"What looks like {'an' if label[0] in 'aeiou' else 'a'} {label}"
