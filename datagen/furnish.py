"""Filling an empty shell with furniture."""

from datagen import placement
from datagen.objects.catalogue import CATALOGUE, labels_at
from datagen.objects.design import Design, Style
from datagen.room import Item, Room
from datagen.shell import Shell

SPACIOUS_GAP_M = 0.15  # wide enough that neighbours never merge into one cluster of points


def _pick(style: Style, labels: list[str], fewest: int, most: int) -> list[str]:
    count = style.rng.integers(fewest, most + 1)
    return [str(label) for label in style.rng.choice(labels, count, replace=False)]


def _place(style: Style, room: Room, item: Item, *, crowded: bool) -> Item | None:
    rng, gap_m = style.rng, 0.0 if crowded else SPACIOUS_GAP_M
    table = next((other for other in room.items if other.label == "table"), None)
    placed = None
    if crowded and table and item.label == "chair" and style.chance(0.7):
        placed = placement.first_fit(room.without(table), placement.tucked(rng, table, item), gap_m)
    if not placed and crowded and item.traits.home != "surface" and style.chance(0.85):
        placed = placement.first_fit(room, placement.touching(rng, room, item), gap_m)
    propose = placement.against_wall if item.traits.home == "wall" else placement.anywhere
    return placed or placement.first_fit(room, propose(rng, room, item), gap_m)


def furnish(style: Style, shell: Shell, *, crowded: bool = False) -> Room:
    """About 16 objects, largest first, with a set of identical chairs. What finds no place is left out."""
    labels = [
        *_pick(style, labels_at("wall", holds_things=True), 1, 2),
        *_pick(style, labels_at("wall"), 2, 3),
        "table" if style.chance(0.7) else "coffee table",
        *["chair"] * int(style.rng.integers(2, 5)),
        *_pick(style, [label for label in labels_at("floor") if label != "chair"], 5, 6),
        *_pick(style, labels_at("surface"), 3, 4),
    ]
    designs: dict[str, Design] = {label: CATALOGUE[label].build(style) for label in dict.fromkeys(labels)}
    room = Room(shell)
    for label in labels:
        if item := _place(style, room, Item(room.next_id(), label, designs[label]), crowded=crowded):
            room = room.with_item(item)
    return room
