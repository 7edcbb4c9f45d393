"""A `Scan` as a binary little-endian PLY file."""

import os
from pathlib import Path

import numpy as np

from whatmoved.arrays import Ints
from whatmoved.readers.columns import Column, narrowed
from whatmoved.scan import Scan

_TYPE_NAMES = {
    "u1": "uchar",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint",
    "i8": "int64",
    "f4": "float",
    "f8": "double",
}
_TRIANGLE = np.dtype([("size", "u1"), ("corners", "<i4", 3)])


def write_ply(path: str | os.PathLike[str], scan: Scan) -> None:
    """Write points, colours, instance ids and faces. Labels go in their own file: see `write_labels`."""
    with np.errstate(all="ignore"):
        points = narrowed(scan.points)
    columns: dict[str, Column] = dict(zip("xyz", points.T, strict=True))
    if scan.colors is not None:
        columns.update(zip(("red", "green", "blue"), scan.colors.astype(np.uint8).T, strict=True))
    if scan.instance_ids is not None:
        columns["objectId"] = _narrowest(scan.instance_ids)
    vertices = np.empty(
        len(points), [(name, column.dtype.newbyteorder("<")) for name, column in columns.items()]
    )
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    for name, column in columns.items():
        vertices[name] = column
        lines.append(f"property {_TYPE_NAMES[column.dtype.str[1:]]} {name}")
    triangles = np.empty(0 if scan.faces is None else len(scan.faces), _TRIANGLE)
    if scan.faces is not None:
        triangles["size"], triangles["corners"] = 3, scan.faces
        lines += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
    with Path(path).open("wb") as file:
        file.write("\n".join([*lines, "end_header", ""]).encode())
        file.write(vertices.data)
        file.write(triangles.data)


def _narrowest(ids: Ints) -> Ints:
    lowest, highest = int(ids.min(initial=0)), int(ids.max(initial=0))
    for dtype in (np.uint16, np.int32, np.uint32):
        if np.iinfo(dtype).min <= lowest and highest <= np.iinfo(dtype).max:
            return ids.astype(dtype)
    return ids.astype(np.int64)
