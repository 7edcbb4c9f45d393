import json
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.spatial import KDTree

from datagen.pairs import KINDS, load_pair, simulate_different_rooms, simulate_empty_room, simulate_pair
from training.scoring import distance_to_box
from whatmoved.errors import InvalidRequestError, MissingExtraError

pair_of = cache(lambda kind: simulate_pair(3, kind))


def before_in_after_frame(pair):
    matrix = np.array(pair.truth.before_to_after)
    return pair.before.points @ matrix[:3, :3].T + matrix[:3, 3]


def test_a_seed_decides_the_pair():
    first, again, other = (simulate_pair(seed, points=20_000) for seed in (1, 1, 2))
    assert first.truth == again.truth != other.truth
    assert np.array_equal(first.before.points, again.before.points)
    assert np.array_equal(first.after.colors, again.after.colors)


def test_density_changes_the_scans_but_not_the_room():
    sparse, dense = (simulate_pair(1, points=points) for points in (10_000, 30_000))
    assert (len(sparse.after.points), len(dense.after.points)) == (10_000, 30_000)
    sizes = [
        [(entry.kind, (entry.before or entry.after).size) for entry in p.truth.objects]
        for p in (sparse, dense)
    ]
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize("kind", KINDS)
def test_the_true_transform_lays_the_scans_over_each_other(kind):
    pair = pair_of(kind)
    gaps, _ = KDTree(pair.after.points).query(before_in_after_frame(pair)[::50])
    assert np.quantile(gaps, 0.4) < 0.03


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_change_has_the_boxes_that_it_should(kind):
    truth = pair_of(kind).truth
    assert len(truth.changes) in ((0,) if kind == "unchanged" else (3, 4, 5))
    for entry in truth.objects:
        assert (entry.before is None, entry.after is None) == (entry.kind == "added", entry.kind == "removed")
        assert (entry.before == entry.after) == (entry.kind == "unchanged")
        if entry.kind == "moved":
            travel = np.linalg.norm(np.subtract(entry.after.center, entry.before.center))
            assert entry.distance_m == pytest.approx(travel, abs=0.003)


def test_the_points_of_each_object_lie_in_its_true_box():
    pair = pair_of("labelled")
    for scan, points, side in (
        (pair.before, before_in_after_frame(pair), "before"),
        (pair.after, pair.after.points, "after"),
    ):
        objects = {number: label for number, label in scan.labels.items() if label not in ("floor", "wall")}
        assert len(objects) > 10
        for number, label in objects.items():
            boxes = [
                box for entry in pair.truth.objects if entry.label == label and (box := getattr(entry, side))
            ]
            some = points[scan.instance_ids == number][::40]
            assert min(max(distance_to_box(point, box) for point in some) for box in boxes) < 0.08


def test_instance_ids_differ_between_the_scans():
    pair = pair_of("labelled")
    assert Counter(pair.after.labels.values())["wall"] == 4
    assert sum(pair.before.labels.get(number) == label for number, label in pair.after.labels.items()) < 8
    assert pair_of("plain").after.instance_ids is None


def test_an_object_beyond_the_cut_is_not_well_seen():
    pair = pair_of("partial")
    scans = sorted([before_in_after_frame(pair), pair.after.points], key=len)
    assert len(scans[0]) < 0.85 * len(scans[1])
    cut = KDTree(scans[0][:, :2])
    beyond = [
        entry for entry in pair.truth.objects if cut.query((entry.before or entry.after).center[:2])[0] > 0.5
    ]
    assert beyond
    assert not any(entry.well_seen for entry in beyond)
    assert any(entry.well_seen for entry in pair.truth.objects)


def test_a_saved_pair_loads_as_it_was(tmp_path):
    for kind in ("labelled", "plain"):  # the second must not inherit the first one's label files
        pair = pair_of(kind)
        pair.save(tmp_path)
        loaded = load_pair(tmp_path)
        assert loaded.truth == pair.truth
        assert np.array_equal(loaded.before.points, pair.before.points)
        assert np.array_equal(loaded.after.colors, pair.after.colors)
        assert loaded.after.labels == pair.after.labels


def test_the_truth_file_has_the_shape_of_the_test_datas(shared_data, tmp_path):
    folder = shared_data / "rooms" / "labelled"
    load_pair(folder).save(tmp_path)
    assert json.loads((tmp_path / "truth.json").read_text()) == json.loads(
        (folder / "truth.json").read_text()
    )


def test_only_an_empty_room_has_nothing_in_its_middle():
    def raised_points(scan):
        points = scan.points - [*np.median(scan.points[:, :2], axis=0), np.quantile(scan.points[:, 2], 0.1)]
        return np.sum((np.linalg.norm(points[:, :2], axis=1) < 1.3) & (points[:, 2] > 0.3))

    assert [raised_points(scan) for scan in simulate_empty_room(0)] == [0, 0]
    counts = [raised_points(scan) for scan in simulate_different_rooms(0, same_shell=True)]
    assert min(counts) > 500


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 0, "kind": "palace"}, "palace"),
        ({"seed": 0, "points": 5}, "too few"),
    ],
)
def test_a_wrong_argument_is_named(arguments, named):
    with pytest.raises(InvalidRequestError, match=named):
        simulate_pair(**arguments)


def test_without_open3d_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    with pytest.raises(MissingExtraError, match=r"\.\[sim\]"):
        simulate_pair(0)


def test_without_a_system_library_the_error_gives_the_command(monkeypatch, tmp_path):
    (tmp_path / "open3d.py").write_text(
        "raise ImportError('libusb-1.0.so.0: cannot open shared object file')"
    )
    monkeypatch.delitem(sys.modules, "open3d", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingExtraError, match=r"libusb-1\.0\.so\.0.*apt-get install"):
        simulate_pair(0)
