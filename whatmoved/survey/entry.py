"""An item while the survey is under way, with the points that show it."""

from dataclasses import dataclass, replace
from typing import Self

from whatmoved.arrays import Floats, Ints
from whatmoved.inventory import Item
from whatmoved.scene import Scene, Visit
from whatmoved.schemas import Box

FAR_BETTER = 2.0  # times as many points, for the earlier visit to be the one that shows an object


@dataclass(frozen=True, eq=False)
class Entry:
    item: Item
    visit: Visit  # the later one, unless the earlier shows the item far better
    rows: Ints  # its points in that visit; none for a gap in a wall
    fused: Floats | None = None  # (N, 3) its points from both visits, if it stayed where it was

    @property
    def points(self) -> Floats:
        return self.visit.points[self.rows] if self.fused is None else self.fused

    def box_in(self, scene: Scene) -> Box | None:
        """Its box in the visit that shows it."""
        return self.item.after if self.visit is scene.after else self.item.before

    def updated(self, **fields: object) -> Self:
        return replace(self, item=self.item.model_copy(update=fields))
