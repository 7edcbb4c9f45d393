"""The inventory of rooms of blocks, whose objects are known exactly."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.whatmoved.block_rooms import DEPTH, HEIGHT, WIDTH, Thing, block, chair, only, scan
from whatmoved import Scan
from whatmoved.errors import UnavailableError
from whatmoved.geometry.transforms import move_point
from whatmoved.pipeline import analyse
from whatmoved.schemas import Options
from whatmoved.survey import take_inventory, unlabelled_items
from whatmoved.survey.naming import Guess


def survey(before, after, **options):
    analysis = analyse(before, after, Options(**options))
    return take_inventory(analysis.comparison, analysis.scene)


def objects(inventory):
    return [item for item in inventory.items if item.role == "object"]


def place(inventory, item):
    return move_point(np.array(inventory.room_to_after), (item.after or item.before).center)


def item_at(inventory, thing):
    """The one object whose centre is the thing's."""
    (item,) = (each for each in objects(inventory) if math.dist(place(inventory, each), thing.center) < 0.08)
    return item


def drum(radius, height, at, color, seed):
    rng = np.random.default_rng(seed)
    turn, side = rng.uniform(0, math.tau, 4000), rng.random(4000) < 0.7
    reach = radius * np.where(side, 1, np.sqrt(rng.random(4000)))
    points = np.column_stack(
        [reach * np.cos(turn), reach * np.sin(turn), np.where(side, rng.random(4000), 1)]
    )
    return Scan(points * (1, 1, height) + at, np.tile(np.uint8(color), (4000, 1)))


def together(*scans):
    return Scan(np.vstack([each.points for each in scans]), np.vstack([each.colors for each in scans]))


@pytest.fixture(scope="module")
def analysis(before, after):
    return analyse(before, after, Options())


@pytest.fixture(scope="module")
def inventory(analysis):
    return take_inventory(analysis.comparison, analysis.scene)


def test_every_thing_is_listed_once(inventory, things, moved_chair):
    assert [item.id for item in objects(inventory)] == [f"object-{k}" for k in range(1, len(things) + 1)]
    moved = item_at(inventory, moved_chair)
    assert (moved.id, moved.status) == ("object-1", "moved")
    assert moved.distance_m == pytest.approx(1, abs=0.05)
    for name in things.keys() - {"chair"}:
        item = item_at(inventory, things[name])
        assert (item.status, item.label, item.before) == ("unchanged", None, item.after)
    assert sorted(item_at(inventory, things["crate"]).after.size) == pytest.approx([0.4, 0.45, 0.7], abs=0.04)
    assert not inventory.has_labels


def test_the_floor_and_each_wall_are_items(inventory):
    floor, *walls = (item for item in inventory.items if item.role != "object")
    assert (floor.id, floor.label) == ("floor", "floor")
    assert sorted(floor.after.size[:2]) == pytest.approx([DEPTH, WIDTH], abs=0.1)
    assert [wall.id for wall in walls] == ["wall-1", "wall-2", "wall-3", "wall-4"]
    assert [wall.after.size[0] for wall in walls] == pytest.approx([WIDTH, WIDTH, DEPTH, DEPTH], abs=0.1)
    for wall in walls:
        assert (wall.label, wall.label_guessed, wall.colors, wall.before) == (
            "wall",
            False,
            ("white",),
            wall.after,
        )
        assert wall.after.size[1:] == pytest.approx((0, HEIGHT), abs=0.06)


def test_colors_shapes_and_fronts(inventory, things, moved_chair):
    sofa, crate, seat = (item_at(inventory, each) for each in (things["sofa"], things["crate"], moved_chair))
    assert (sofa.colors, crate.colors, seat.colors) == (("blue",), ("red",), ("green",))
    assert (sofa.shape, crate.shape, seat.shape) == ("rectangular", "rectangular", "square")
    assert (sofa.front_deg, seat.front_deg) == pytest.approx((-90, -60), abs=4)
    assert sum(item.front_deg is not None for item in inventory.items) == 2


@pytest.fixture(scope="module")
def cluttered(things):
    tops = ((0, 0, 0.7, 1.7, 0.6, 0.03), (0.55, 0.7, 0.7, 0.6, 0.8, 0.03))
    legs = tuple(
        (x, y, 0, 0.05, 0.05, 0.7) for x, y in ((-0.8, -0.25), (-0.8, 0.25), (0.8, -0.25), (0.8, 1.05))
    )
    return things | {
        "kettle": block("kettle", (0.2, 0.2, 0.25), (4.0, 1.1, 0.75), (30, 30, 30)),
        "radio": block("radio", (0.4, 0.18, 0.22), (1.0, 0.28, 0.8), things["sideboard"].color),
        "chest": block("chest", (0.6, 0.45, 0.5), (2.21, 0.28, 0), (40, 90, 180)),  # against the sideboard
        "tucked": chair((4.5, 1.6, 0), things["table"].color),
        "lamp": block("lamp", (0.4, 0.4, 0.25), (4.3, 1.1, 1.7), (230, 220, 90)),
        "shelf": block("shelf", (0.25, 0.9, 0.05), (0.125, 2.9, 1.6), (120, 80, 50)),
        "desk": Thing("desk", tops + legs, (3.9, 2.6, 0), (90, 40, 120)),
    }


@pytest.fixture(scope="module")
def single(cluttered):
    return survey(None, together(scan(cluttered, 3), drum(0.25, 0.5, (2.0, 1.3, 0), (220, 200, 40), 4)))


@pytest.mark.parametrize("name", ["kettle", "table", "radio", "sideboard", "chest", "tucked"])
def test_things_that_touch_are_told_apart(single, cluttered, name):
    assert item_at(single, cluttered[name]).status == "unchanged"
    assert len(objects(single)) == len(cluttered) + 1


def test_what_hangs_at_head_height_counts(single, cluttered):
    assert item_at(single, cluttered["lamp"]).after.size[2] == pytest.approx(0.25, abs=0.04)
    assert item_at(single, cluttered["shelf"]).after.center[2] == pytest.approx(1.625, abs=0.03)


def test_round_and_l_shaped_outlines(single, cluttered):
    assert item_at(single, cluttered["desk"]).shape == "L-shaped"
    assert [item.colors for item in single.items if item.shape == "round"] == [("yellow",)]


def test_a_single_scan_has_no_earlier_boxes(single):
    assert not single.has_history
    assert all(item.before is None and item.after is not None for item in single.items)


def test_a_second_color_needs_a_good_share(things):
    base = block("base", (0.6, 0.6, 0.4), (3.5, 3.0, 0), (200, 40, 40))
    cloud = scan(things | {"base": base}, 5)
    is_top = (np.abs(cloud.points[:, :2] - base.at[:2]).max(axis=1) < 0.32) & (cloud.points[:, 2] > 0.33)
    is_spot = np.linalg.norm(cloud.points - things["crate"].center - (0, 0, 0.225), axis=1) < 0.15
    inventory = survey(
        None, replace(cloud, colors=np.where((is_top | is_spot)[:, None], np.uint8(240), cloud.colors))
    )
    assert item_at(inventory, base).colors == ("red", "white")
    assert item_at(inventory, things["crate"]).colors == ("red",)


def test_noise_and_a_doubled_wall_are_not_objects(things, before):
    rng = np.random.default_rng(6)
    specks = Scan(rng.random((400, 3)) * (WIDTH, DEPTH, HEIGHT), np.full((400, 3), 128, np.uint8))
    x, y, z = before.points.T
    patch = only(before, (x < 0.02) & (y > 1) & (y < 1.7) & (z > 0.9) & (z < 1.8))
    ghost = replace(patch, points=patch.points + np.array([0.07, 0, 0]))
    assert len(objects(survey(None, together(before, specks, ghost)))) == len(things)


def test_what_one_visit_missed_is_not_called_unchanged(things, before):
    later = scan(things, 7)
    inventory = survey(before, only(later, later.points[:, 0] < 5.2))
    wardrobe = item_at(inventory, things["wardrobe"])
    assert (wardrobe.status, wardrobe.after) == ("unseen", None)
    assert [item.status for item in objects(inventory)].count("unchanged") == len(things) - 1


def test_a_scan_without_color_or_floor_claims_neither(things, before):
    inventory = survey(None, Scan(before.points[before.points[:, 2] > 0.1]), up="+z")
    assert objects(inventory)
    assert all(item.colors == () for item in inventory.items)
    assert ("floor" in [item.role for item in inventory.items]) == inventory.has_floor


def test_an_empty_room_has_only_its_shell():
    assert [item.role for item in survey(None, scan({}, 8)).items] == ["floor"] + ["wall"] * 4


def test_labels_are_kept_and_what_they_pass_over_is_added(things):
    scans = [scan(things, seed, labelled=True) for seed in (9, 10)]
    scans = [
        replace(s, labels={k: label for k, label in s.labels.items() if label != "crate"}) for s in scans
    ]
    inventory = survey(*scans)
    assert inventory.has_labels
    assert {name: item_at(inventory, thing).label for name, thing in things.items()} == {
        name: None if name == "crate" else name for name in things
    }
    assert len(objects(inventory)) == len(things)


def test_labels_on_the_earlier_scan_alone_do_not_count(things, after):
    inventory = survey(scan(things, 9, labelled=True), after)
    assert not inventory.has_labels
    assert len(objects(inventory)) == len(things)
    assert all(item.before and item.after for item in inventory.items)


class TallNamer:
    """Calls tall things wardrobes, and is unsure of the rest."""

    vocabulary = ("wardrobe", "box", "table")

    def __init__(self):
        self.calls = []

    def name(self, specimens):
        self.calls.append(specimens)
        return [Guess("wardrobe") if each.box.size[2] > 1.5 else Guess(None, ("box",)) for each in specimens]


def test_a_namer_adds_names_and_changes_nothing_else(analysis, inventory, things):
    namer = TallNamer()
    named = take_inventory(analysis.comparison, analysis.scene, namer)
    wardrobe, crate = item_at(named, things["wardrobe"]), item_at(named, things["crate"])
    assert (wardrobe.label, wardrobe.label_guessed, wardrobe.might_be) == ("wardrobe", True, ())
    assert (crate.label, crate.label_guessed, crate.might_be) == (None, False, ("box",))
    assert (named.vocabulary, inventory.vocabulary) == (namer.vocabulary, ())
    unnamed = {"label": None, "label_guessed": False, "might_be": ()}
    assert [item.model_copy(update=unnamed) for item in objects(named)] == objects(inventory)
    (specimens,) = namer.calls
    volumes = [math.prod(each.box.size) for each in specimens]
    assert len(volumes) == len(things)
    assert volumes == sorted(volumes, reverse=True)


def test_specimens_hold_the_points_of_their_items(analysis, inventory):
    found = unlabelled_items(analysis.comparison, analysis.scene)
    assert {item for item, _ in found} == set(objects(inventory))
    for item, specimen in found:
        heights = specimen.visit.points[specimen.rows, 2]
        assert specimen.box == item.after
        assert heights.max() == pytest.approx(item.after.size[2], abs=0.04)


def test_a_name_that_was_guessed_before_stands(analysis, things):
    change = analysis.comparison.changes[0].model_copy(update={"label": "stool", "label_guessed": True})
    namer = TallNamer()
    named = take_inventory(
        analysis.comparison.model_copy(update={"changes": [change]}), analysis.scene, namer
    )
    assert (named.items[0].label, named.items[0].label_guessed) == ("stool", True)
    assert len(namer.calls[0]) == len(things) - 1


def test_nothing_is_named_against_the_owners_wish(analysis, inventory):
    namer = TallNamer()
    assert (
        take_inventory(analysis.comparison, replace(analysis.scene, may_be_named=False), namer) == inventory
    )
    assert namer.calls == []


def test_a_namer_that_cannot_load_leaves_a_warning(analysis, inventory):
    class Broken(TallNamer):
        def name(self, specimens):
            raise UnavailableError("The model is missing.")

    result = take_inventory(analysis.comparison, analysis.scene, Broken())
    assert result == inventory.model_copy(update={"warnings": (*inventory.warnings, "The model is missing.")})
