"""Laws that the geometry must keep, checked on seeded random inputs and against SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.cloud import Cloud
from whatmoved.geometry.clusters import clusters
from whatmoved.geometry.grid import build_grid, nearest
from whatmoved.geometry.icp import UPRIGHT, Target, icp
from whatmoved.geometry.mesh import sample_faces
from whatmoved.geometry.transforms import about_z, from_rotation_vector, inverse, move, rigid, turning, yaw_of
from whatmoved.geometry.voxels import spread, voxelize

dice = st.integers(0, 2**32 - 1).map(np.random.default_rng)
yaws = st.floats(-3.14, 3.14)


def any_transform(rng):
    return rigid(Rotation.from_quat(rng.normal(size=4)).as_matrix(), rng.uniform(-5, 5, 3))


def lumps(rng, count):
    """Points that are dense here and absent there, and sometimes all in one plane."""
    centres = rng.uniform(-2, 2, (5, 3))[rng.integers(5, size=count)]
    return ((centres + rng.normal(0, 0.15, (count, 3))) * (1, 1, rng.integers(2))).astype(np.float32)


@given(dice)
def test_transforms_compose_and_invert(rng):
    first, second, points = any_transform(rng), any_transform(rng), lumps(rng, 20)
    assert move(second @ first, points) == pytest.approx(move(second, move(first, points)), abs=1e-5)
    assert move(inverse(first), move(first, points)) == pytest.approx(points, abs=1e-5)


@given(dice, yaws)
def test_rotations_agree_with_scipy(rng, yaw):
    vector = rng.normal(size=3)
    assert from_rotation_vector(vector) == pytest.approx(Rotation.from_rotvec(vector).as_matrix())
    assert about_z(yaw) == pytest.approx(Rotation.from_euler("z", yaw).as_matrix())
    assert yaw_of(rigid(about_z(yaw))) == pytest.approx(yaw)
    source, target, _ = any_transform(rng)[:3, :3]
    assert turning(source, target) @ source == pytest.approx(target)


@given(dice, st.integers(1, 400), st.floats(0.02, 0.5), st.floats(0.01, 1))
def test_the_grid_finds_what_a_tree_finds(rng, count, cell_m, radius_m):
    points = lumps(rng, count)
    queries = np.vstack([points + rng.normal(0, 0.1, points.shape), rng.uniform(-1e4, 1e4, (5, 3))])
    rows, distances = nearest(build_grid(points, cell_m), queries, radius_m)
    expected, _ = KDTree(points).query(queries, distance_upper_bound=radius_m)
    assert distances == pytest.approx(expected, abs=1e-5)
    found = rows >= 0
    assert np.linalg.norm(points[rows] - queries, axis=1)[found] == pytest.approx(expected[found], abs=1e-5)
    assert np.isinf(expected[~found]).all()


def test_no_points_have_no_neighbours_and_no_clusters():
    nothing = np.empty((0, 3), np.float32)
    assert nearest(build_grid(nothing, 0.1), np.zeros((1, 3)), 1.0)[0].tolist() == [-1]
    assert clusters(nothing, 0.1) == []


@given(dice, st.integers(1, 300), st.floats(0.03, 0.3))
def test_clusters_are_the_connected_components_largest_first(rng, count, gap_m):
    points = lumps(rng, count)
    total, component = connected_components(cdist(points, points) <= gap_m)
    found = clusters(points, gap_m)
    assert {tuple(group) for group in found} == {tuple(np.flatnonzero(component == k)) for k in range(total)}
    assert [len(group) for group in found] == sorted(map(len, found), reverse=True)


@given(dice, st.sampled_from([1 / 32, 1 / 8, 1 / 2]))
def test_each_voxel_gives_the_mean_of_its_points(rng, size_m):
    points = lumps(rng, 300)
    cubes, voxels = np.floor(points / size_m), voxelize(points, size_m)
    assert len(voxels.first) == len(np.unique(cubes, axis=0))
    assert (cubes == cubes[voxels.first[voxels.of_point]]).all()
    means = [points[voxels.of_point == k].mean(axis=0) for k in range(len(voxels.first))]
    assert voxels.mean(points) == pytest.approx(np.array(means), abs=1e-5)


@given(st.integers(0, 10**7), st.integers(1, 2000))
def test_a_spread_is_ordered_and_in_range(count, most):
    rows = spread(count, most)
    assert len(rows) == min(count, most)
    assert (np.diff(rows) >= 0).all()
    assert ((rows >= 0) & (rows < count)).all()


@given(dice, yaws)
def test_a_box_is_tight_and_moves_with_its_points(rng, yaw):
    size, motion = rng.uniform(0.2, 2, 3), rigid(about_z(yaw), rng.uniform(-5, 5, 3))
    points = np.vstack([rng.uniform(-0.5, 0.5, (100, 3)), rng.choice([-0.5, 0.5], (100, 3))]) * size
    moved = move(motion, points)
    for box in (UprightBox.around(moved), UprightBox.around(points).moved(motion)):
        assert box.holds(moved, 1e-4).all()
        assert box.outside(moved).max() < 1e-4
        assert not box.holds(move(motion, points[100:] * 1.2)).any()
        assert box.center == pytest.approx(motion[:3, 3], abs=1e-3)
        assert sorted(box.size[:2]) == pytest.approx(sorted(size[:2]), abs=0.02)


@given(dice)
def test_normals_are_square_to_a_plane(rng):
    pose = any_transform(rng)
    cloud = Cloud.from_points(move(pose, rng.random((3000, 3)) * (0.6, 0.6, 0.002)), None, None)
    assert np.abs(cloud.normals @ pose[:3, 2]).min() > math.cos(math.radians(5))
    assert cloud.noise_m < 0.002


@given(dice)
def test_icp_undoes_a_small_motion(rng):
    normals = np.eye(3, dtype=np.float32)[rng.integers(3, size=3000)]
    corner = (rng.random((3000, 3)) * (1 - normals)).astype(np.float32)
    target = Target.of(corner, normals, np.arange(3000), 0.1)
    shift, radii_m = rng.uniform(-0.04, 0.04, 3), [0.2, 0.15, 0.1, 0.1, 0.05, 0.05]
    tilted = rigid(from_rotation_vector(rng.uniform(-0.04, 0.04, 3)), shift)
    assert icp(corner, normals, target, tilted, radii_m) == pytest.approx(np.eye(4), abs=2e-3)
    assert icp(corner, normals, target, tilted, radii_m, UPRIGHT)[2, :3] == pytest.approx(
        tilted[2, :3], abs=1e-6
    )


@given(dice)
def test_a_mesh_is_sampled_by_area_and_within_its_faces(rng):
    corners = rng.uniform(-1, 1, (6, 3, 3)) * rng.uniform(0, 1, (6, 1, 1))
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2
    faces, weights = sample_faces(corners, 0.02, 10**6)
    assert np.bincount(faces, minlength=6) == pytest.approx(areas / 0.02**2, abs=2)
    assert (weights >= -1e-12).all()
    assert weights.sum(axis=1) == pytest.approx(1)
