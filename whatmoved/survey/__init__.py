"""Taking the inventory of a scene: every object, changed or not, the walls and openings, and the floor."""

from whatmoved.inventory import Inventory, Item
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison
from whatmoved.survey.floor import floor_maps
from whatmoved.survey.naming import Namer


def take_inventory(comparison: Comparison, scene: Scene, namer: Namer | None = None) -> Inventory:
    """The same scene always gives the same ids, with or without a namer."""
    changes = {change.id: change for change in comparison.changes}
    items = tuple(
        Item(
            id=each.id,
            status=each.kind,
            label=each.label,
            before=each.before,
            after=each.after,
            distance_m=changes[each.id].distance_m if each.id in changes else None,
            rotation_deg=changes[each.id].rotation_deg if each.id in changes else None,
        )
        for each in scene.objects
    )
    before_map, after_map = floor_maps(scene)
    return Inventory(
        room_to_after=scene.room_to_after.tolist(),
        has_history=scene.before is not None,
        has_floor=scene.has_floor,
        has_labels=any(each.label and each.after and each.kind == "unchanged" for each in scene.objects),
        items=items,
        before_map=before_map,
        after_map=after_map,
        situation=comparison.situation,
        warnings=tuple(comparison.warnings),
    )
