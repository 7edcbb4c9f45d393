"""The objects that the scene already lists: those that changed, and those that its labels mark out."""

import numpy as np

from whatmoved.inventory import Item
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison
from whatmoved.survey.entry import FAR_BETTER, Entry


def listed_entries(comparison: Comparison, scene: Scene) -> list[Entry]:
    changes = {change.id: change for change in (*comparison.changes, *comparison.unverified)}
    entries = []
    for k, each in enumerate(scene.objects):
        item = Item(id=each.id, status=each.kind, label=each.label, before=each.before, after=each.after)
        visit, rows = scene.after, np.flatnonzero(scene.after.object_index == k)
        if scene.before is not None:
            earlier = np.flatnonzero(scene.before.object_index == k)
            if len(earlier) > FAR_BETTER * len(rows) and (each.kind != "altered" or not len(rows)):
                visit, rows = scene.before, earlier
        entry = Entry(item, visit, rows)
        if each.kind == "unchanged" and scene.before is not None:
            entry = entry.updated(before=each.before or each.after, after=each.after or each.before)
        if change := changes.get(each.id):
            entry = entry.updated(distance_m=change.distance_m, rotation_deg=change.rotation_deg)
            if change.label_guessed:
                entry = entry.updated(label=change.label, label_guessed=True)
        entries.append(entry)
    return entries
