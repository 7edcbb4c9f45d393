"""Taking the inventory of a scene: every object, changed or not, the walls and openings, and the floor."""

from whatmoved.inventory import Inventory
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison
from whatmoved.survey.floor import floor_maps
from whatmoved.survey.listed import listed_entries
from whatmoved.survey.looks import colors_of
from whatmoved.survey.naming import Namer
from whatmoved.survey.shell import shell_entries, walls_of


def take_inventory(comparison: Comparison, scene: Scene, namer: Namer | None = None) -> Inventory:
    """The same scene always gives the same ids, with or without a namer."""
    entries = listed_entries(comparison, scene) + shell_entries(scene, walls_of(scene))
    if not scene.colors_differ:
        entries = [each.updated(colors=colors_of(each.visit, each.rows)) for each in entries]
    before_map, after_map = floor_maps(scene)
    return Inventory(
        room_to_after=scene.room_to_after.tolist(),
        has_history=scene.before is not None,
        has_floor=scene.has_floor,
        has_labels=scene.has_labels,
        items=tuple(each.item for each in entries),
        before_map=before_map,
        after_map=after_map,
        situation=comparison.situation,
        warnings=tuple(comparison.warnings),
    )
