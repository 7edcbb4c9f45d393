"""Doors and windows as items."""

import re

from whatmoved.floorplan.solids import Solid
from whatmoved.frame import to_box
from whatmoved.geometry.boxes import UprightBox
from whatmoved.inventory import Item
from whatmoved.scene import Scene, Visit
from whatmoved.survey.elevation import CELL_M, Elevation
from whatmoved.survey.entry import Entry
from whatmoved.survey.gaps import Opening, openings_in
from whatmoved.survey.walls import Wall

_SAME_M = 0.3  # two finds this near are one opening
_SHUT = 0.7  # share of an opening that a leaf fills, for its colour to count
_LABELLED: dict[Opening, str] = {"door": r"\bdoor(s|way|frame)?\b", "window": r"\bwindow(s|frame)?\b"}


def opening_entries(scene: Scene, walls: list[Wall]) -> list[Entry]:
    """Each visit is read by itself, because a shadow falls in the visit that holds what cast it."""
    labels = " / ".join(each.label.casefold() for each in scene.objects if each.label)
    wanted = [label for label, pattern in _LABELLED.items() if not re.search(pattern, labels)]
    if not scene.has_floor or not wanted:
        return []
    entries: list[Entry] = []
    boxes: list[UprightBox] = []
    for wall in walls:
        for visit in filter(None, (scene.after, scene.before)):
            elevation = Elevation.of(wall, visit)
            for label, rectangle in openings_in(elevation):
                box = rectangle.on(wall)
                if label not in wanted or any(other.holds(box.center[None], _SAME_M)[0] for other in boxes):
                    continue
                if label == "window" and _has_a_false_sill(scene, visit, box):
                    continue
                item = Item(
                    id=f"{label}-{sum(each.item.label == label for each in entries) + 1}",
                    role="opening",
                    label=label,
                    label_guessed=True,
                    before=to_box(box) if scene.before else None,
                    after=to_box(box),
                )
                filled = visit is scene.after and rectangle.share(elevation.solid) > _SHUT
                rows = elevation.rows[box.holds(visit.points[elevation.rows], CELL_M, 0) & filled]
                entries.append(Entry(item, visit, rows))
                boxes.append(box)
    return entries


def _has_a_false_sill(scene: Scene, visit: Visit, gap: UprightBox) -> bool:
    """A thing that is left in a doorway makes the rest of it look like a window."""
    boxes = (each.after if visit is scene.after else each.before for each in scene.objects)
    solids = (Solid.of(box) for box in boxes if box)
    return any(
        each.beyond(complex(*gap.center[:2])) < 0 and each.bottom < gap.bottom - _SAME_M for each in solids
    )
