"""The scene graph of one visit."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, cast

from whatmoved.answers import relations
from whatmoved.answers.names import Names
from whatmoved.answers.room import Room, Thing
from whatmoved.answers.speech import tidy
from whatmoved.dialogue import Edge, Node, Predicate, VisitGraph
from whatmoved.floorplan.solids import Pose, Solid
from whatmoved.frame import box_in_frame

_NEIGHBOURS = 6  # each object's nearest, which keeps the graph linear in the number of objects
_SMALL_M, _LARGE_M = 0.5, 1.2


def size_of(solid: Solid) -> Literal["small", "medium", "large"]:
    return "small" if solid.extent <= _SMALL_M else "large" if solid.extent >= _LARGE_M else "medium"


def visit_graph(room: Room, names: Names, pose: Pose | None, past: bool) -> VisitGraph:
    present = {thing: solid for thing in room.things if (solid := thing.at(past))}
    nodes = [
        Node(
            id=thing.id,
            label=thing.item.label,
            label_guessed=thing.item.label_guessed,
            name=tidy(names.of(thing)),
            status=thing.status,
            box=box_in_frame(box, room.to_after),
            colors=list(thing.item.colors),
            size=size_of(solid),
            shape=thing.item.shape,
            location=pose.locate(solid) if pose else None,
        )
        for thing, solid in present.items()
        if (box := thing.item.before if past else thing.item.after)
    ]
    contents = {thing: solid for thing, solid in present.items() if not thing.is_structure}
    edges = [
        Edge(subject=thing.id, predicate=predicate, objects=[each.id for each in others])
        for thing in contents
        for predicate, *others in _edges(room, thing, contents, pose, past)
    ]
    return VisitGraph(nodes=nodes, edges=edges)


def _edges(
    room: Room, thing: Thing, solids: dict[Thing, Solid], pose: Pose | None, past: bool
) -> Iterator[tuple[Predicate, *tuple[Thing, ...]]]:
    solid = solids[thing]
    if held := relations.support(room, thing, past):
        yield held
    roughly = sorted(
        (each for each in solids if each is not thing), key=lambda each: solids[each].beyond(solid.center)
    )
    gaps = {other: solid.gap(solids[other]) for other in (*roughly[: 3 * _NEIGHBOURS], *roughly[-3:])}
    ranked = sorted(gaps, key=gaps.__getitem__)
    close = [other for other in ranked[:_NEIGHBOURS] if gaps[other] < relations.FAR_M]
    for other in close:
        if relations.is_above(solid, solids[other]):
            if not held or held[1] is not other:
                yield "above", other
        elif relations.is_above(solids[other], solid):
            yield "below", other
        else:
            if gaps[other] <= relations.NEAR_M:
                yield "near", other
            for way in relations.as_seen(solid, solids[other], pose)[:1] if pose else []:
                yield cast(Predicate, way), other
    if ranked and gaps[ranked[-1]] >= relations.FAR_M:
        yield "far", ranked[-1]
    for first, second in combinations(close, 2):
        if relations.is_between(solid, solids[first].center, solids[second].center):
            yield "between", first, second
            if relations.are_aligned(solid, solids[first], solids[second]):
                yield "aligned", first, second
