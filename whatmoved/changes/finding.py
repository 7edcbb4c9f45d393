"""An object as change finding knows it: points, boxes and a motion, in the room frame."""

from dataclasses import dataclass
from typing import Literal, Self

from whatmoved.arrays import Floats, Ints
from whatmoved.geometry.boxes import UprightBox
from whatmoved.schemas import ChangeKind

Kind = ChangeKind | Literal["unchanged"]


@dataclass(frozen=True, eq=False)
class Sighting:
    """An object in one visit."""

    rows: Ints  # its points in that visit's cloud
    box: UprightBox


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    before: Sighting | None
    after: Sighting | None
    confidence: float
    motion: Floats | None = None  # (4, 4) from the old place to the new, when it moved
    label: str | None = None

    @classmethod
    def in_one(
        cls, kind: Kind, sighting: Sighting, confidence: float, is_before: bool, label: str | None = None
    ) -> Self:
        """An object that has a place in only one of the visits."""
        return cls(
            kind, sighting if is_before else None, None if is_before else sighting, confidence, label=label
        )

    @property
    def latest(self) -> Sighting:
        sighting = self.after or self.before
        assert sighting is not None
        return sighting
