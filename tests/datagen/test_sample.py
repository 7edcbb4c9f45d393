import whatmoved
from datagen.pairs import load_pair
from datagen.sample import living_room
from training.scoring import score_pair
from whatmoved.sample import sample_pair


def test_the_shipped_sample_shows_the_room_that_the_generator_describes():
    def story(truth):
        return [(entry.label, entry.kind, entry.distance_m, entry.well_seen) for entry in truth.objects]

    shipped = load_pair(sample_pair()[0].parent)
    assert story(shipped.truth) == story(living_room().truth)
    assert sorted(entry.kind for entry in shipped.truth.changes) == ["added", "moved", "moved", "removed"]
    assert all(path.stat().st_size < 1_200_000 for path in sample_pair())


def test_every_change_in_the_sample_is_found_and_nothing_else():
    score = score_pair(whatmoved.compare(*sample_pair()), load_pair(sample_pair()[0].parent).truth)
    assert score.aligned
    assert (len(score.right), score.missed, score.wrong, score.false) == (4, (), (), ())
