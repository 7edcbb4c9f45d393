"""Names and worded situations in comparisons. The namers here are scripted, and load no model."""

import pytest

import whatmoved
from datagen.pairs import simulate_pair
from whatmoved.errors import UnavailableError
from whatmoved.pipeline import analyse
from whatmoved.retell import needs_namer, retell, without_naming_failure
from whatmoved.sample import sample_pair
from whatmoved.schemas import Options
from whatmoved.survey.naming import Guess


class Scripted:
    vocabulary = ("armchair", "box")

    def __init__(self, *labels):
        self.labels, self.specimens = labels, []

    def name(self, specimens):
        self.specimens += specimens
        if not self.labels:
            raise UnavailableError("The model is lost.")
        return [Guess(self.labels[k] if k < len(self.labels) else None) for k in range(len(specimens))]


@pytest.fixture(scope="module")
def unlabelled():
    return analyse(*map(whatmoved.read_scan, sample_pair()), Options())


@pytest.fixture(scope="module")
def labelled():
    pair = simulate_pair(1, "labelled")
    return pair.before, pair.after


def test_only_the_changes_are_named_and_a_guess_is_hedged(unlabelled):
    namer, plain = Scripted("armchair", "box"), unlabelled.comparison
    told = retell(unlabelled, Options(), namer).changes
    named = {change.label: change for change in told if change.label_guessed}
    assert len(namer.specimens) == len(plain.changes)
    assert named["armchair"].text.startswith("What looks like an armchair moved ")
    assert named["box"].text.startswith("What looks like a box ")
    assert sum(ours != theirs for ours, theirs in zip(told, plain.changes, strict=True)) == 2


def test_no_model_is_asked_when_names_are_off_or_known(unlabelled, labelled):
    for analysis, options in (
        (unlabelled, Options(name_objects=False)),
        (analyse(*labelled, Options()), Options()),
    ):
        assert not needs_namer(analysis.comparison, options)
        assert retell(analysis, options, Scripted()) == analysis.comparison


def test_a_failure_of_the_model_is_only_a_warning(unlabelled):
    told = retell(unlabelled, Options(), Scripted())
    assert "The model is lost." in told.warnings[-1]
    assert without_naming_failure(told) == unlabelled.comparison


def test_a_place_that_is_unclear_for_want_of_names_says_why(unlabelled):
    with pytest.raises(whatmoved.InvalidRequestError, match="The model is lost"):
        retell(unlabelled, Options(situation="at the sofa"), Scripted())


def test_words_tell_the_changes_as_the_coordinates_that_they_stand_for_do(labelled):
    worded = whatmoved.compare(*labelled, situation="at the wardrobe, facing the desk")
    assert "wardrobe" in worded.situation.text
    exact = whatmoved.compare(*labelled, situation=worded.situation)
    for ours, theirs in zip(worded.changes, exact.changes, strict=True):
        assert ours.location.model_dump() == pytest.approx(theirs.location.model_dump(), abs=0.011)
        assert f"{ours.location.clock} o'clock" in ours.text


def test_words_that_fit_no_place_are_refused(labelled):
    with pytest.raises(whatmoved.InvalidRequestError) as caught:
        whatmoved.compare(*labelled, situation="at the piano")
    assert caught.value.code == "situation_unclear"
