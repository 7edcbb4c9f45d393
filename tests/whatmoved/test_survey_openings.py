"""Doors and windows cut into the walls of a room of blocks, and gaps that are neither."""

from dataclasses import replace

import numpy as np
import pytest

from tests.whatmoved.block_rooms import block, only, scan
from tests.whatmoved.test_survey import objects, place, survey, together

DOOR = (2.9, 3.8, -0.1, 2.05)  # from and to along the wall at y = 0, and bottom and top
WINDOW = (2.9, 4.1, 0.9, 2.0)
WHITE = (225, 222, 210)


@pytest.fixture(scope="module")
def end(before):
    """One end of the room, which is quicker to survey than the whole."""
    return only(before, before.points[:, 1] < 1.8)


def on_wall(cloud, first, last, bottom, top):
    x, y, z = cloud.points.T
    return (np.abs(y) < 0.02) & (x > first) & (x < last) & (z > max(bottom, 0.015)) & (z < top)


def cut(cloud, *gap):
    return only(cloud, ~on_wall(cloud, *gap))


def pushed(cloud, gap, depth_m):
    return replace(cloud, points=cloud.points - np.outer(on_wall(cloud, *gap), (0, depth_m, 0)))


def with_landing(cloud):
    """The floor runs on for a metre beyond the door."""
    x, y, z = cloud.points.T
    strip = only(cloud, (z < 0.015) & (y < 1) & (x > 2.6) & (x < 4.1))
    return together(cloud, replace(strip, points=strip.points * (1, -1, 1)))


def painted(cloud, gap):
    return replace(
        cloud, colors=np.where(on_wall(cloud, *gap)[:, None], np.uint8((130, 80, 40)), cloud.colors)
    )


def below(cloud, height_m):
    return only(cloud, cloud.points[:, 2] < height_m)


def openings(inventory):
    return [item for item in inventory.items if item.role == "opening"]


@pytest.mark.parametrize(
    ("label", "gap", "make"),
    [
        pytest.param("door", DOOR, lambda room: cut(room, *DOOR), id="a doorway with a lintel"),
        pytest.param(
            "door", DOOR, lambda room: below(with_landing(cut(room, *DOOR)), 1.95), id="with floor beyond"
        ),
        pytest.param("door", DOOR, lambda room: pushed(room, DOOR, 0.05), id="a door set back"),
        pytest.param("door", DOOR, lambda room: pushed(room, DOOR, -0.05), id="a door that stands out"),
        pytest.param("door", DOOR, lambda room: painted(room, DOOR), id="a flush door of another colour"),
        pytest.param("window", WINDOW, lambda room: cut(room, *WINDOW), id="clear glass"),
        pytest.param("window", WINDOW, lambda room: pushed(room, WINDOW, 0.18), id="a blind in a recess"),
        pytest.param("door", DOOR, lambda room: below(pushed(room, DOOR, 0.05), 1.9), id="in a low scan"),
        pytest.param(
            "window", WINDOW, lambda room: below(pushed(room, WINDOW, 0.18), 1.9), id="in a low scan"
        ),
    ],
)
def test_an_opening_is_found_where_it_is(end, label, gap, make):
    inventory = survey(None, make(end))
    (item,) = openings(inventory)
    first, last, bottom, top = gap
    assert (item.id, item.label, item.label_guessed) == (f"{label}-1", label, True)
    assert place(inventory, item) == pytest.approx(
        ((first + last) / 2, 0, (max(bottom, 0) + top) / 2), abs=0.07
    )
    assert item.after.size[0] == pytest.approx(last - first, abs=0.12)
    assert len(objects(inventory)) == 2  # the sideboard and the table
    assert sum(item.role == "wall" for item in inventory.items) == 3


def skipped(room):
    x, y, _ = room.points.T
    return only(room, ~((x > DOOR[0]) & (x < DOOR[1]) & (y < 0.6)))


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(skipped, id="a strip of wall and floor that was skipped"),
        pytest.param(lambda room: cut(room, 2.9, 3.8, 0, 3), id="a gap with no lintel and nothing beyond"),
        pytest.param(lambda room: cut(room, 2.9, 4.0, 1.1, 1.75), id="a television"),
        pytest.param(lambda room: painted(room, (2.9, 3.8, 0.8, 2.0)), id="a poster"),
        pytest.param(
            lambda room: only(room, np.linalg.norm(room.points - (3.4, 0, 1.5), axis=1) > 0.6), id="glare"
        ),
    ],
)
def test_other_gaps_and_panels_are_not_openings(end, make):
    assert openings(survey(None, make(end))) == []


def test_the_shadow_of_a_wardrobe_is_no_door_even_once_it_has_gone(things):
    wardrobe = block("wardrobe", (0.9, 0.5, 2.05), (2.85, 0.4, 0), WHITE)
    shadowed = cut(scan(things | {"second": wardrobe}, 11), 2.4, 3.3, 0, 2.05)
    assert openings(survey(shadowed, scan(things, 12))) == []


def test_a_door_that_both_visits_show_is_listed_once(before, after):
    (door,) = openings(survey(painted(before, DOOR), cut(after, *DOOR)))
    assert (door.status, door.before) == ("unchanged", door.after)


def test_labelled_doors_are_not_sought_again(things):
    door = block("door", (0.9, 0.04, 2.05), (3.35, 0.03, 0), (130, 80, 40))
    inventory = survey(None, scan(things | {"door": door}, 13, labelled=True))
    assert [(item.role, item.label_guessed) for item in inventory.items if item.label == "door"] == [
        ("object", False)
    ]
