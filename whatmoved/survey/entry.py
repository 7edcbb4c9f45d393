"""An item while the survey is under way, with the points that show it."""

from dataclasses import dataclass, replace
from typing import Self

from whatmoved.arrays import Ints
from whatmoved.inventory import Item
from whatmoved.scene import Visit


@dataclass(frozen=True, eq=False)
class Entry:
    item: Item
    visit: Visit  # the later one, unless the earlier shows the item far better
    rows: Ints  # its points in that visit; none for a gap in a wall

    def updated(self, **fields: object) -> Self:
        return replace(self, item=self.item.model_copy(update=fields))
