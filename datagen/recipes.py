"""The kinds of scan pair that the simulator makes, as one table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from datagen.changes import Action
from datagen.scanner import Scanner

_EVERYDAY: Mapping[Action, float] = {"nudge": 42, "shift": 18, "carry": 17, "add": 12, "remove": 11}
_AWKWARD: Mapping[Action, float] = {
    "nudge": 20, "shift": 8, "carry": 10, "add": 9, "remove": 9, "turn": 20, "alter": 16, "swap": 14,
}  # fmt: skip


@dataclass(frozen=True)
class Recipe:
    side_m: tuple[float, float] = (4.5, 6.5)  # the range of the room's width and depth
    l_shaped_share: float = 0.0
    ceiling_share: float = 0.0
    crowded: bool = False  # furniture touches, and chairs are tucked under tables
    changes: tuple[int, int] = (3, 5)  # the fewest and the most objects that change
    actions: Mapping[Action, float] = field(default_factory=lambda: _EVERYDAY)
    coverage: tuple[float, float] | None = None  # the share of one scan, either, that is left by a cut
    max_tilt_deg: float = 2.0  # of each scan
    labelled: bool = False
    scanner: Scanner = field(default_factory=Scanner)


RECIPES = {
    "plain": Recipe(),
    "crowded": Recipe(side_m=(4.5, 5.8), crowded=True),
    "heavy": Recipe(changes=(2, 4), actions={"slide": 60, "haul": 28, "clear": 12}),
    "unchanged": Recipe(changes=(0, 0)),
    "partial": Recipe(coverage=(0.55, 0.75)),
    "labelled": Recipe(labelled=True),
    "varied": Recipe(
        side_m=(5.0, 7.0),
        l_shaped_share=0.5,
        ceiling_share=0.4,
        actions=_AWKWARD,
        max_tilt_deg=20.0,
        scanner=Scanner(stops=8, noise_m=0.007, view_error_m=0.006, drift_m=0.016, holes=24),
    ),
}
