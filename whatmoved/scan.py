"""A scan as it was saved: the user's own axes, origin and units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from whatmoved.arrays import Bytes, Floats, Ints


@dataclass(frozen=True, eq=False)
class Scan:
    """A point cloud or a triangle mesh. Points that are not finite are ignored when it is compared."""

    points: Floats  # (N, 3)
    colors: Bytes | None = None  # (N, 3) red, green, blue
    instance_ids: Ints | None = None  # (N,) the object each point belongs to
    labels: Mapping[int, str] = field(default_factory=dict)  # instance id -> name
    faces: Ints | None = None  # (F, 3) indices into `points`
    name: str = "scan"  # what error messages call it
