"""What a comparison keeps for pictures and later questions: the objects and a reduced cloud of each visit.

Everything here is in the **room frame**: metres, z up, levelled, the floor at z = 0 when one was scanned.
"""

import io
import zipfile
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from whatmoved.arrays import Bytes, Floats, Ints
from whatmoved.errors import StoreError
from whatmoved.schemas import Box, ChangeKind

FORMAT_VERSION = 1


class Surface(IntEnum):
    """What part of the room a point lies on."""

    CONTENTS = 0
    FLOOR = 1
    WALL = 2
    CEILING = 3


class SceneObject(BaseModel):
    """A changed, unverified or labelled object. One that is in the Comparison has the same id there."""

    model_config = ConfigDict(frozen=True)

    id: str
    kind: ChangeKind | Literal["unchanged"]
    label: str | None
    before: Box | None
    after: Box | None


@dataclass(frozen=True, eq=False)
class Visit:
    """One scan, reduced to about one point in every 2.5 cm."""

    points: Floats  # (N, 3) float32
    colors: Bytes | None  # (N, 3); None when the scan has no real colour
    surface: Bytes  # (N,) Surface values
    object_index: Ints  # (N,) int32 into Scene.objects, or -1


class _Header(BaseModel):
    room_to_after: list[list[float]]
    has_floor: bool
    objects: list[SceneObject]
    may_be_named: bool = True
    has_labels: bool = False
    colors_differ: bool = False


@dataclass(frozen=True, eq=False)
class Scene:
    room_to_after: Floats  # (4, 4) rigid: the room frame to the after scan's axes and origin, in metres
    has_floor: bool
    objects: tuple[SceneObject, ...]
    before: Visit | None  # None for a single scan
    after: Visit
    may_be_named: bool = True  # whether its owner lets a model name the unlabelled objects
    has_labels: bool = False  # the after scan came with labels, and they were used
    colors_differ: bool = False  # the visits' colours tell nothing about each other, so one is not real

    def to_bytes(self) -> bytes:
        """The stored form: an .npz archive with a format version and no pickled data."""
        header = _Header(
            room_to_after=self.room_to_after.tolist(),
            has_floor=self.has_floor,
            objects=list(self.objects),
            may_be_named=self.may_be_named,
            has_labels=self.has_labels,
            colors_differ=self.colors_differ,
        )
        arrays: dict[str, Any] = {
            "format_version": np.array(FORMAT_VERSION),
            "header": np.frombuffer(header.model_dump_json().encode(), np.uint8),
        }
        for name, visit in (("before", self.before), ("after", self.after)):
            if visit is not None:
                arrays |= {f"{name}.{key}": value for key, value in vars(visit).items() if value is not None}
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scene":
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                version = int(archive["format_version"])
                if version > FORMAT_VERSION:
                    raise StoreError(
                        f"This scene has format version {version}, and this release reads up to "
                        f"{FORMAT_VERSION}. Upgrade whatmoved.",
                        code="format_too_new",
                    )
                header = _Header.model_validate_json(archive["header"].tobytes())
                return cls(
                    room_to_after=np.array(header.room_to_after),
                    has_floor=header.has_floor,
                    objects=tuple(header.objects),
                    before=_read_visit(archive, "before") if "before.points" in archive else None,
                    after=_read_visit(archive, "after"),
                    may_be_named=header.may_be_named,
                    has_labels=header.has_labels,
                    colors_differ=header.colors_differ,
                )
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise StoreError(
                "The stored scene is damaged. Delete the comparison and post the scans again.",
                code="store_damaged",
            ) from error


def _read_visit(archive: Any, name: str) -> Visit:
    return Visit(
        points=archive[f"{name}.points"],
        colors=archive.get(f"{name}.colors"),
        surface=archive[f"{name}.surface"],
        object_index=archive[f"{name}.object_index"],
    )
