"""Rays against meshes, by Open3D, which is imported only when the first scene is built."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from datagen.shapes import Mesh, merge
from whatmoved.arrays import Floats, Ints
from whatmoved.errors import MissingExtraError


def import_open3d() -> Any:
    """Open3D, or an error that says what to install."""
    try:
        import open3d
    except (ImportError, OSError) as error:
        if library := re.search(r"lib[\w.+-]+\.so[.\d]*", str(error)):
            raise MissingExtraError(
                f"Open3D cannot load the system library {library.group()}. On Debian or Ubuntu, run: "
                "sudo apt-get install -y libusb-1.0-0 libgl1 libegl1 libgomp1",
                code="missing_system_library",
            ) from error
        raise MissingExtraError(
            f"Simulating scans needs Open3D ({error}). Install the `sim` extra from a clone: "
            "pip install '.[sim]'"
        ) from error
    return open3d


class RayCaster:
    def __init__(self, meshes: Sequence[Mesh]) -> None:
        open3d = import_open3d()
        self.mesh = merge(*meshes)
        self._tensor = open3d.core.Tensor.from_numpy
        self._scene = open3d.t.geometry.RaycastingScene()
        self._scene.add_triangles(
            self._tensor(self.mesh.vertices.astype(np.float32)),
            self._tensor(self.mesh.faces.astype(np.uint32)),
        )

    def cast(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints]:
        """For (..., 3) rays: how many direction-lengths each travels (inf if it misses), and the face hit."""
        rays = np.empty((*np.broadcast_shapes(origins.shape, directions.shape)[:-1], 6), np.float32)
        rays[..., :3], rays[..., 3:] = origins, directions
        hits = self._scene.cast_rays(self._tensor(rays))
        return hits["t_hit"].numpy(), hits["primitive_ids"].numpy()
