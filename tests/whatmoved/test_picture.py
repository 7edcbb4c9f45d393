import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from whatmoved.picture import draw_picture
from whatmoved.scene import Scene, SceneObject, Surface, Visit
from whatmoved.schemas import Assumed, Box, Change, Comparison, Reading, Situation

WIDTH_M, DEPTH_M = 4, 3
OKABE_ITO = {
    "moved": (0, 114, 178),
    "added": (0, 158, 115),
    "removed": (213, 94, 0),
    "altered": (204, 121, 167),
    "unseen": (230, 159, 0),
}


def sheet(xs, ys, zs):
    ranges = [np.arange(low, high + 0.01, 0.025) for low, high in (xs, ys, zs)]
    return np.stack(np.meshgrid(*ranges), axis=-1).reshape(-1, 3)


def visit(*parts):
    points = np.concatenate([points for points, _ in parts]).astype(np.float32)
    surface = np.concatenate([np.full(len(points), kind, np.uint8) for points, kind in parts])
    return Visit(points, None, surface, np.full(len(points), -1, np.int32))


FLOOR = sheet((0, WIDTH_M), (0, DEPTH_M), (0, 0))
ROOM = [
    (FLOOR[np.hypot(FLOOR[:, 0] - 3, FLOOR[:, 1] - 0.7) > 0.3], Surface.FLOOR),
    (sheet((0.3, 1), (2, 2.7), (0.8, 0.8)), Surface.CONTENTS),
    *((sheet((x, x), (0, DEPTH_M), (1, 1.1)), Surface.WALL) for x in (0, WIDTH_M)),
    *((sheet((0, WIDTH_M), (y, y), (1, 1.1)), Surface.WALL) for y in (0, DEPTH_M)),
]
CEILING = (FLOOR + np.array([0, 0, 2.4]), Surface.CEILING)


def box(x, y, side=0.5):
    return Box(center=(x, y, 0.3), size=(side, side, 0.6), yaw_deg=0)


def change(kind, before=None, after=None, label="chair", **measures):
    return Change(
        id="", kind=kind, label=label, confidence=1, before=before, after=after, text="", **measures
    )


def of_kind(kind, x=2, y=1.5, side=0.5):
    here = box(x, y, side)
    return change(kind, None if kind == "added" else here, None if kind == "removed" else here)


def case(changes=(), parts=ROOM, situation=None):
    changes = [item.model_copy(update={"id": str(index)}) for index, item in enumerate(changes)]
    reading = Reading(units="m", up="+z")
    comparison = Comparison(
        id="pair",
        summary="",
        alignment=None,
        assumed=Assumed(before=reading, after=reading),
        changes=[item for item in changes if item.kind != "unseen"],
        unverified=[item for item in changes if item.kind == "unseen"],
        warnings=[],
        situation=situation,
    )
    objects = tuple(SceneObject(**item.model_dump()) for item in changes)
    return comparison, Scene(np.eye(4), True, objects, visit(*parts), visit(*parts))


def pixels(comparison, scene):
    image = Image.open(io.BytesIO(draw_picture(comparison, scene)))
    assert image.format == "PNG"
    return np.asarray(image.convert("RGB")).astype(np.int16)


class Plan:
    """The part of a picture inside the walls, addressed in metres."""

    def __init__(self, picture):
        blobs, _ = ndimage.label((picture == picture[..., :1]).all(axis=2) & (picture[..., 0] < 120))
        rows, columns = max(ndimage.find_objects(blobs), key=lambda blob: blob[0].stop - blob[0].start)
        self.pixels = picture[rows, columns]
        self.height, self.width = self.pixels.shape[:2]

    def around(self, x, y, radius_m=0.02):
        row, column = round((1 - y / DEPTH_M) * self.height), round(x / WIDTH_M * self.width)
        reach = round(radius_m / WIDTH_M * self.width)
        return self.pixels[row - reach : row + reach, column - reach : column + reach]

    def share(self, color, x, y, radius_m=0.04):
        return painted(self.around(x, y, radius_m), color).mean()


def painted(picture, color):
    return (np.abs(picture - color) < 20).all(axis=-1)


def test_the_plan_shows_floor_furniture_and_holes_but_no_ceiling():
    lamp = (sheet((1.8, 2.2), (1.3, 1.7), (2.2, 2.2)), Surface.CONTENTS)
    plan = Plan(pixels(*case(parts=[*ROOM, CEILING, lamp])))
    hole, floor, table = (plan.around(*at).mean() for at in [(3, 0.7), (2, 1.5), (0.65, 2.35)])
    assert hole == 255
    assert hole - 10 > floor > table + 30
    assert plan.width / plan.height == pytest.approx(WIDTH_M / DEPTH_M, abs=0.03)


def test_walls_are_turned_square_and_strays_are_ignored():
    cos, sin = np.cos(0.5), np.sin(0.5)
    strays = (np.random.default_rng(0).uniform((20, -60, 0), (60, 60, 1), (400, 3)), Surface.CONTENTS)
    turned = [(points @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], kind) for points, kind in [*ROOM, strays]]
    plan, square = Plan(pixels(*case(parts=turned))), Plan(pixels(*case()))
    assert (plan.width, plan.height) == pytest.approx((square.width, square.height), abs=12)
    assert plan.around(3, 0.7).mean() == 255


def test_a_move_has_a_dashed_outline_an_arrow_and_a_solid_outline():
    plan = Plan(pixels(*case([change("moved", box(1, 1), box(3, 2), distance_m=2.24)])))
    blue = OKABE_ITO["moved"]
    assert plan.share(blue, 2, 1.5) > 0.1
    assert plan.share(blue, 2, 1) == 0
    old_side, new_side = (painted(plan.around(*at, 0.12), blue).any(axis=0) for at in [(1, 0.75), (3, 2.25)])
    assert 0.3 < old_side.mean() < 0.8
    assert new_side.all()


def test_a_turn_shows_its_direction():
    left, right = (
        Plan(pixels(*case([change("moved", box(2, 1.5), box(2, 1.5), distance_m=0, rotation_deg=angle)])))
        for angle in (90, -90)
    )
    blue = OKABE_ITO["moved"]
    assert left.share(blue, 1.88, 1.56, 0.08) > left.share(
        blue, 2.12, 1.56, 0.08
    )  # the head is the heavy end
    assert right.share(blue, 1.88, 1.56, 0.08) < right.share(blue, 2.12, 1.56, 0.08)


def test_kinds_differ_in_pattern_as_well_as_colour():
    edges = {}
    for kind, color in OKABE_ITO.items():
        patch = Plan(pixels(*case([of_kind(kind)]))).around(2, 1.5, 0.28)
        assert painted(patch, color).any()
        grey = patch.mean(axis=2)
        edges[kind] = np.abs(grey - np.median(grey)) > 20
    for kind, pattern in edges.items():
        assert all((pattern != other).mean() > 0.08 for name, other in edges.items() if name != kind)


def test_numbers_hide_neither_each_other_nor_small_objects():
    cups = [(1.8 + 0.14 * column, 1.4 + 0.14 * row) for column in range(4) for row in range(2)]
    plan = Plan(pixels(*case([of_kind("added", x, y, side=0.07) for x, y in cups])))
    green = painted(plan.pixels, OKABE_ITO["added"])
    blobs, _ = ndimage.label(green)
    sizes = np.bincount(blobs.ravel())[1:]
    badges = sizes[sizes > 300]
    assert len(badges) == len(cups)
    assert badges.max() < 1.25 * badges.min()
    assert all(0 < plan.share(OKABE_ITO["added"], x, y, 0.06) < 0.4 for x, y in cups)


def test_the_person_is_given_in_the_after_scans_coordinates():
    room_to_y_up = np.array([[1, 0, 0, 10], [0, 0, 1, 20], [0, -1, 0, 30], [0, 0, 0, 1.0]])
    comparison, scene = case(situation=Situation(position=(12.5, 21.6, 28.5), facing=(0, 0, -1)))
    plan = Plan(pixels(comparison, replace(scene, room_to_after=room_to_y_up)))
    assert plan.around(2.5, 1.5, 0.04).mean() < 140
    assert plan.around(2.5, 1.64, 0.04).mean() < 200
    assert plan.around(2.64, 1.5, 0.04).min() > 230


@pytest.mark.parametrize("facing", [(0, 0, 0), (1.7e308, 1.7e308, 0)])
def test_someone_far_away_does_not_shrink_the_room(facing):
    far = case(situation=Situation(position=(1e9, -1e9, 0), facing=facing))
    assert Plan(pixels(*far)).height == Plan(pixels(*case())).height


@pytest.mark.parametrize("count", [30, 70])
def test_long_lists_stay_on_the_page(count):
    kinds = list(OKABE_ITO)
    changes = [
        of_kind(kinds[i % 5], 0.3 + 0.37 * (i % 10), 0.3 + 0.37 * (i // 10), 0.1) for i in range(count)
    ]
    picture = pixels(*case([item.model_copy(update={"label": "very long " * 99}) for item in changes]))
    assert (picture[:, -20:] == 255).all()
    assert (picture[-8:] == 255).all()
    assert picture.shape[0] < 1700


def test_labels_never_show_as_empty_boxes():
    def with_label(label):
        return draw_picture(*case([change("added", after=box(2, 1.5), label=label)]))

    assert with_label("café\n📦") == with_label("cafe") != with_label("sofa")
    assert with_label("椅子") == with_label("стул") != with_label(None)


def test_a_single_scan_is_not_called_unchanged():
    comparison, scene = case()
    pair, single = pixels(comparison, scene), pixels(comparison, replace(scene, before=None))
    assert np.array_equal(Plan(pair).pixels, Plan(single).pixels)
    assert not np.array_equal(pair, single)


def test_a_ceiling_is_drawn_when_there_is_nothing_else():
    picture = pixels(*case(parts=[CEILING]))
    assert picture[picture.shape[0] // 2, picture.shape[1] // 2].max() < 245


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "points", [np.zeros((0, 3)), np.ones((1, 3)), FLOOR * 1000], ids=["none", "one", "vast"]
)
def test_odd_scenes_still_show_their_change(points):
    picture = pixels(*case([of_kind("removed", side=0)], parts=[(points, Surface.CONTENTS)]))
    assert painted(picture[:-150, :1000], OKABE_ITO["removed"]).any()


def test_the_same_input_gives_the_same_bytes():
    changes = [of_kind(kind, x=0.6 + 0.7 * index) for index, kind in enumerate(OKABE_ITO)]
    assert draw_picture(*case(changes)) == draw_picture(*case(changes))
