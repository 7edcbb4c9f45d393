"""The script that someone would write without whatmoved: register, threshold distances, cluster.

Every stage runs in compiled code on all cores, and on thinned points wherever that costs no accuracy.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from datagen.raycast import import_open3d
from whatmoved.arrays import Floats
from whatmoved.compiled import usable_cores
from whatmoved.errors import MissingExtraError

_REFINE_VOXEL_M = 0.05
_REFINE_REACH_M = 0.3  # covers the error that the coarse stage leaves
_CHANGED_M = 0.04  # above the noise and drift of a phone scan
_CLUSTER_REACH_M = 0.06
_CLUSTER_CORE_POINTS = 10
_FEWEST_POINTS = 50  # in a cluster that is worth reporting


@dataclass(frozen=True, eq=False)
class BaselineResult:
    before_to_after: Floats  # (4, 4)
    centers: Floats  # (N, 3) of the clusters that are in one scan only


class Baseline:
    """KISS-Matcher, small_gicp, Open3D's nearest-neighbour distances and DBSCAN."""

    def __init__(self, feature_voxel_m: float) -> None:
        try:
            import kiss_matcher
            import small_gicp
        except ImportError as error:
            raise MissingExtraError(
                f"The baseline needs {error.name}. Install the `bench` extra from a clone: "
                "pip install '.[bench]'"
            ) from error
        self._kiss, self._gicp, self._open3d = kiss_matcher, small_gicp, import_open3d()
        self._feature_voxel_m = feature_voxel_m
        self._threads = usable_cores()

    def compare(self, before_path: Path, after_path: Path) -> BaselineResult:
        before, after = (self._open3d.io.read_point_cloud(str(path)) for path in (before_path, after_path))
        before_to_after = self._align(np.asarray(before.points), np.asarray(after.points))
        before.transform(before_to_after)
        centers = self._clusters(before, after) + self._clusters(after, before)
        return BaselineResult(before_to_after, np.reshape(centers, (-1, 3)))

    def _align(self, before: Floats, after: Floats) -> Floats:  # (4, 4)
        source, target = (
            self._gicp.voxelgrid_sampling(points, _REFINE_VOXEL_M, self._threads).points()[:, :3]
            for points in (before, after)
        )
        matcher = self._kiss.KISSMatcher(self._kiss.KISSMatcherConfig(self._feature_voxel_m))
        coarse = matcher.estimate(source.astype(np.float32), target.astype(np.float32))
        guess = np.eye(4)
        guess[:3, :3], guess[:3, 3] = coarse.rotation, coarse.translation
        fine = self._gicp.align(
            target,
            source,
            guess,
            downsampling_resolution=_REFINE_VOXEL_M,
            max_correspondence_distance=_REFINE_REACH_M,
            num_threads=self._threads,
        )
        return np.array(fine.T_target_source)

    def _clusters(self, cloud: Any, other: Any) -> list[Floats]:
        distances = np.asarray(cloud.compute_point_cloud_distance(other))
        lonely = np.asarray(cloud.points)[distances > _CHANGED_M]
        if len(lonely) < _FEWEST_POINTS:
            return []
        subset = self._open3d.geometry.PointCloud(self._open3d.utility.Vector3dVector(lonely))
        labels = np.asarray(subset.cluster_dbscan(_CLUSTER_REACH_M, _CLUSTER_CORE_POINTS))
        large = np.flatnonzero(np.bincount(labels[labels >= 0]) >= _FEWEST_POINTS)
        return [lonely[labels == label].mean(axis=0) for label in large]
