"""Every class of object: how to build one, and where it belongs in a room."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from datagen.objects import casework, floor_things, seating, table_things
from datagen.objects.design import Design, Style

Home = Literal["wall", "floor", "surface"]  # back to a wall; anywhere on the floor; on top of furniture


@dataclass(frozen=True)
class ObjectClass:
    build: Callable[[Style], Design]
    home: Home
    holds_things: bool = False  # its top is flat, and small things stand on it
    has_front: bool = False  # no turn maps it onto itself, so a turn on the spot shows in a scan


CATALOGUE = {
    "sofa": ObjectClass(seating.sofa, "wall"),
    "bed": ObjectClass(seating.bed, "wall"),
    "desk": ObjectClass(casework.desk, "wall", holds_things=True),
    "cabinet": ObjectClass(casework.cabinet, "wall", holds_things=True),
    "wardrobe": ObjectClass(casework.wardrobe, "wall"),
    "refrigerator": ObjectClass(casework.refrigerator, "wall"),
    "bookshelf": ObjectClass(casework.bookshelf, "wall"),
    "washing machine": ObjectClass(casework.washing_machine, "wall"),
    "table": ObjectClass(casework.table, "floor", holds_things=True),
    "coffee table": ObjectClass(casework.coffee_table, "floor", holds_things=True),
    "nightstand": ObjectClass(casework.nightstand, "floor"),
    "chair": ObjectClass(seating.chair, "floor", has_front=True),
    "office chair": ObjectClass(seating.office_chair, "floor", has_front=True),
    "armchair": ObjectClass(seating.armchair, "floor", has_front=True),
    "stool": ObjectClass(seating.stool, "floor"),
    "ottoman": ObjectClass(seating.ottoman, "floor"),
    "bench": ObjectClass(seating.bench, "floor"),
    "floor lamp": ObjectClass(floor_things.floor_lamp, "floor"),
    "plant": ObjectClass(floor_things.plant, "floor"),
    "trash can": ObjectClass(floor_things.trash_can, "floor"),
    "box": ObjectClass(floor_things.box, "floor"),
    "speaker": ObjectClass(floor_things.speaker, "floor"),
    "suitcase": ObjectClass(floor_things.suitcase, "floor"),
    "coat rack": ObjectClass(floor_things.coat_rack, "floor"),
    "laptop": ObjectClass(table_things.laptop, "surface", has_front=True),
    "monitor": ObjectClass(table_things.monitor, "surface"),
    "toaster": ObjectClass(table_things.toaster, "surface"),
    "books": ObjectClass(table_things.books, "surface"),
    "radio": ObjectClass(table_things.radio, "surface"),
    "table lamp": ObjectClass(table_things.table_lamp, "surface"),
    "vase": ObjectClass(table_things.vase, "surface"),
    "microwave": ObjectClass(table_things.microwave, "surface"),
}


def labels_at(home: Home, *, holds_things: bool = False) -> list[str]:
    return [label for label, c in CATALOGUE.items() if (c.home, c.holds_things) == (home, holds_things)]
