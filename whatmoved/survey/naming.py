"""What a model that names objects is given and gives back. The library itself holds no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from whatmoved.arrays import Ints
from whatmoved.scene import Visit
from whatmoved.schemas import Box


@dataclass(frozen=True, eq=False)
class Specimen:
    """An unlabelled object, in the room frame."""

    visit: Visit
    rows: Ints  # its points in that visit
    box: Box
    has_floor: bool  # whether z is the height above the floor


@dataclass(frozen=True)
class Guess:
    label: str | None  # None when unsure
    might_be: tuple[str, ...] = ()  # when unsure, the names that could not be ruled out


class Namer(Protocol):
    @property
    def vocabulary(self) -> tuple[str, ...]:
        """Every name that it can give."""

    def name(self, specimens: Sequence[Specimen]) -> list[Guess]:
        """One guess each. Raises UnavailableError when the model cannot be loaded."""
