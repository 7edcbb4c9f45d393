"""An object as change finding knows it: points, boxes and a motion, in the room frame."""

from dataclasses import dataclass
from typing import Literal

from whatmoved.arrays import Floats, Ints
from whatmoved.geometry.boxes import UprightBox
from whatmoved.schemas import ChangeKind


@dataclass(frozen=True, eq=False)
class Sighting:
    """An object in one visit."""

    rows: Ints  # its points in that visit's cloud
    box: UprightBox


@dataclass(frozen=True, eq=False)
class Finding:
    kind: ChangeKind | Literal["unchanged"]
    before: Sighting | None
    after: Sighting | None
    confidence: float
    motion: Floats | None = None  # (4, 4) from the old place to the new, when it moved
    label: str | None = None

    @property
    def latest(self) -> Sighting:
        sighting = self.after or self.before
        assert sighting is not None
        return sighting
