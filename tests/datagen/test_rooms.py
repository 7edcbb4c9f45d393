from itertools import combinations

import numpy as np
import pytest

from datagen.changes import rearrange
from datagen.furnish import furnish
from datagen.objects.catalogue import CATALOGUE
from datagen.objects.design import random_style
from datagen.recipes import RECIPES
from datagen.shell import random_shell


def furnished(seed, **options):
    rng = np.random.default_rng(seed)
    style = random_style(rng)
    return style, furnish(style, random_shell(rng, (5, 6.5), l_shaped=seed % 2 == 1), **options)


def gaps(room):
    pairs = ((a, b) for a, b in combinations(room.items, 2) if a.support == b.support)
    return [({a.label, b.label}, a.footprint.gap_to(b.footprint)) for a, b in pairs]


@pytest.mark.parametrize("label", CATALOGUE)
def test_objects_of_a_class_vary_within_furniture_sizes(label):
    sizes = [CATALOGUE[label].build(random_style(np.random.default_rng(seed))).mesh.size for seed in range(3)]
    assert 0.1 < np.min(sizes) < np.max(sizes) < 2.4
    assert not np.allclose(sizes[0], sizes[1])


@pytest.mark.parametrize("crowded", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_nothing_floats_collides_or_leaves_the_room(seed, crowded):
    style, before = furnished(seed, crowded=crowded)
    for room in (before, rearrange(style, before, 6, RECIPES["varied"].actions, crowded=crowded)):
        assert all(gap >= 0 or labels == {"chair", "table"} for labels, gap in gaps(room))
        for item in room.items:
            assert room.shell.holds(item.footprint)
            ground = room.find(item.support).size[2] if item.traits.home == "surface" else 0
            assert item.mesh.vertices[:, 2].min() == pytest.approx(ground)


def test_furniture_touches_only_in_crowded_rooms():
    def touching(crowded):
        return sum(gap < 0.04 for _, gap in gaps(furnished(0, crowded=crowded)[1]))

    assert touching(crowded=False) == 0
    assert touching(crowded=True) >= 6


@pytest.mark.parametrize(("action", "count"), [("turn", 1), ("alter", 1), ("swap", 2)])
def test_awkward_changes_leave_the_same_places_occupied(action, count):
    style, before = furnished(2)
    after = rearrange(style, before, count, {action: 1})
    assert len(set(after.items) - set(before.items)) == count
    places = [sorted(item.position for item in room.items) for room in (before, after)]
    assert np.allclose(*places)
