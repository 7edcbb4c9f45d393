"""Narrowing a set of things by what is said of them."""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whatmoved.answers import relations
from whatmoved.answers.asking import Asking
from whatmoved.answers.graph import size_of
from whatmoved.answers.names import HEIGHTS_M, height_of
from whatmoved.answers.room import Thing
from whatmoved.floorplan.solids import Solid, side_of
from whatmoved.language import Filter, Phrase

NEARBY_M = 1.5  # from the person to a thing's nearest side
_AT_HAND_M = 0.8
_TIE_M = 0.1
_CORNER_M = 0.7
_LIKE_COLORS = (
    {"brown", "beige", "orange"}, {"beige", "white", "yellow"}, {"grey", "white"}, {"grey", "black"},
    {"red", "pink", "orange"}, {"purple", "pink"}, {"purple", "blue"},
)  # fmt: skip
_BEARINGS_DEG = {
    "front": 0, "front left": 45, "left": 90, "back left": 135, "back": 180, "back right": -135, "right": -90,
    "front right": -45,
}  # fmt: skip
_SIZES: dict[str, Callable[[Solid], float]] = {
    "big": lambda solid: solid.bulk,
    "small": lambda solid: -solid.bulk,
    "tall": lambda solid: solid.height,
    "low": lambda solid: -solid.top,
    "high": lambda solid: solid.top,
    "wide": lambda solid: solid.length,
    "narrow": lambda solid: -solid.length,
}
_STATUSES = {
    "changed": ("moved", "added", "removed", "altered"), "turned": ("moved",), "moved": ("moved",),
    "added": ("added",), "removed": ("removed",), "unchanged": ("unchanged",),
}  # fmt: skip
LEAST_TURN_DEG = 8  # a smaller one is within the error of fitting


@dataclass(frozen=True)
class Sieve:
    asking: Asking
    anchors_of: Callable[[Phrase, bool], list[Thing]]
    past: bool  # the visit of which filters speak, unless they say so themselves
    loosely: bool = False  # for a thing that the person says is there: "left" may be 11 o'clock
    is_definite: bool = False
    last_known: bool = False  # things that are gone count where they were

    def narrow(self, things: Sequence[Thing], filters: Sequence[Filter]) -> list[Thing]:
        kept = list(things)
        for said in sorted(filters, key=is_ranking):
            if kept:
                passed = self._passing(kept, said)
                kept = [each for each in kept if each not in passed] if said.negated else passed
        return kept

    def _passing(self, things: list[Thing], said: Filter) -> list[Thing]:
        match said.kind:
            case "unchecked":
                return [] if said.negated else things
            case "color":
                return self._colored(things, said.value)
            case "shape":
                alike = {"square", "rectangular"} if self.loosely and said.value != "round" else set()
                return [
                    each for each in things if each.item.shape in {said.value, *alike, *[None] * self.loosely}
                ]
            case "status":
                self.asking.need_history()
                return [each for each in things if has_status(each, said.value)]
            case "travel":
                return [each for each in things if _is_within(each.item.distance_m or 0, said.value)]
            case "size":
                return self._sized(things, said.value)
            case "height":
                return [each for each in things if self._is_at_height(each.latest, said.value)]
            case "ordinal":
                return self._counted_off(things, said.value)
        past = self.past or said.past
        if past:
            self.asking.need_history()
        solids = {
            each: solid
            for each in things
            if (solid := each.at(past) or (each.latest if self.last_known else None))
        }
        if said.kind == "range":
            anchors = self.anchors_of(said.anchors[0], past) if said.anchors else []
            origins = (
                [each.latest.center for each in anchors] if said.anchors else [self.asking.person().position]
            )
            return [
                each
                for each, solid in solids.items()
                if each not in anchors
                and any(_is_within(abs(solid.center - at), said.value) for at in origins)
            ]
        if said.kind == "relation" and said.anchors:
            return self._related(solids, said, past)
        return self._from_person(solids, said)

    def _is_at_height(self, solid: Solid, said: str) -> bool:
        """Asked what is at head height, one means all that reaches it."""
        if height_of(solid) == said:
            return True
        part = said.removeprefix("at ").split()[0]
        if self.is_definite:
            return self.loosely and part in height_of(solid).split()
        return said.startswith("at ") and solid.bottom < HEIGHTS_M[part] and solid.top > HEIGHTS_M[part] - 0.4

    def _colored(self, things: list[Thing], color: str) -> list[Thing]:
        if self.is_definite and (mainly := [each for each in things if each.item.colors[:1] == (color,)]):
            return mainly
        like = {color}.union(*(group for group in _LIKE_COLORS if color in group and self.loosely))
        return [
            each for each in things if like & set(each.item.colors) or (self.loosely and not each.item.colors)
        ]

    def _sized(self, things: list[Thing], word: str) -> list[Thing]:
        plain = {"biggest": "big", "widest": "wide"}.get(word, word.removesuffix("est"))
        sizes = {each: _SIZES[plain](each.latest) for each in things}
        best, least = max(sizes.values()), min(sizes.values())
        if plain != word or self.is_definite:
            return [
                each for each in things if sizes[each] >= best - (0.03 if plain != word else 0.15) * abs(best)
            ]
        if len({each.noun for each in things}) == 1 and best - least > 0.25 * max(abs(best), abs(least)):
            return [each for each in things if sizes[each] > (best + least) / 2]
        return [each for each in things if _is_sized(each.latest, plain)]

    def _counted_off(self, things: list[Thing], which: str) -> list[Thing]:
        mentioned = list(self.asking.mentioned)
        if which == "other":
            return [each for each in things if each not in mentioned[:1]]
        order = [each for each in mentioned if each in things]
        return things if not order else order[-1:] if which == "-1" else order[int(which) - 1 : int(which)]

    def _from_person(self, solids: dict[Thing, Solid], said: Filter) -> list[Thing]:
        room = self.asking.room
        if said.value == "corner":
            return [
                each for each, solid in solids.items() if _is_in_corner(solid, [w.latest for w in room.walls])
            ]
        if said.value == "middle":
            points = [solid.center for solid in solids.values()]
            middle = sum(points) / len(points) if said.kind == "outermost" and points else room.middle
            away = {each: abs(solid.center - middle) for each, solid in solids.items()}
            return _ranked(away) if self.is_definite else [each for each in away if away[each] < NEARBY_M]
        pose = self.asking.person(list(solids) if self.is_definite else ())
        if said.kind in ("side", "hour"):  # the seat that one is in lies to no side
            solids = {
                each: solid for each, solid in solids.items() if abs(solid.center - pose.position) > 0.15
            }
        seen = {each: pose.sees(solid.center) for each, solid in solids.items()}
        reach = {each: solid.beyond(pose.position) for each, solid in solids.items()}
        value = {"behind": "back", "in_front_of": "front", "left_of": "left", "right_of": "right"}.get(
            said.value, said.value
        )
        if said.kind == "outermost" or (
            value in ("left", "right") and self.loosely and self.asking.mentioned
        ):
            return _ranked({each: seen[each].imag * (1 if value == "right" else -1) for each in seen})
        if said.kind == "hour":
            return [
                each
                for each in seen
                if _off_deg(seen[each], -30 * int(value)) <= (45 if self.loosely else 15)
            ]
        if value in _BEARINGS_DEG:
            if self.loosely or " " in value:
                return [
                    each
                    for each in seen
                    if _off_deg(seen[each], _BEARINGS_DEG[value]) < (85 if self.loosely else 35)
                ]
            return [each for each, solid in solids.items() if side_of(pose.hour(solid.center)) == value]
        if value in ("nearest", "farthest"):
            return _ranked(
                {each: abs(seen[each]) * (1 if value == "nearest" else -1) for each in seen}, said.rank
            )
        if value in ("under", "below"):
            low = [each for each, solid in solids.items() if solid.bottom < 0.6 and solid.top < 1.5]
            return [each for each in low if reach[each] < (0.25 if self.loosely else 0.05)]
        if value == "above":
            return [each for each, solid in solids.items() if solid.bottom > 1.5 and reach[each] < _AT_HAND_M]
        if value == "far":
            return [each for each in reach if reach[each] >= relations.FAR_M]
        limit = (_AT_HAND_M if value == "at hand" else NEARBY_M) * (2 if self.loosely else 1)
        near = {each: reach[each] for each in reach if reach[each] <= limit}
        return _ranked(near, tie=0.4) if self.is_definite else list(near)

    def _related(self, solids: dict[Thing, Solid], said: Filter, past: bool) -> list[Thing]:
        groups = [
            {each: each.at(past) or each.latest for each in self.anchors_of(phrase, past)}
            for phrase in said.anchors
        ]
        if said.value in ("between", "aligned"):
            return [
                each for each in solids if _is_among(each, solids[each], said.value, groups[0], groups[-1])
            ]
        anchors = groups[0]
        if said.value in ("nearest", "farthest"):
            sign = 1 if said.value == "nearest" else -1
            away = {
                each: sign * min(distances)
                for each, solid in solids.items()
                if (
                    distances := [
                        place.beyond(solid.center) for other, place in anchors.items() if other is not each
                    ]
                )
            }
            return _ranked(away, said.rank)
        gaps = {
            each: min(found)
            for each, solid in solids.items()
            if (
                found := [
                    solid.gap(place)
                    for other, place in anchors.items()
                    if other is not each and self._holds(said.value, each, other, past)
                ]
            )
        }
        return _ranked(gaps, tie=0.5) if self.is_definite else list(gaps)

    def _holds(self, relation: str, thing: Thing, anchor: Thing, past: bool) -> bool:
        solid, place = thing.at(past) or thing.latest, anchor.at(past) or anchor.latest
        support, gap = self.asking.names.support, solid.gap(place)
        match relation:
            case "on" | "inside":
                held = support(thing, (past and thing.before is not None) or thing.after is None)
                is_on_wall = anchor.item.role == "wall" and bool(held and held[1].item.role == "wall")
                return bool(held and held[1] is anchor) or (
                    gap < relations.TOUCHING_M and (is_on_wall or (self.loosely and solid.bottom > 0.1))
                )
            case "supporting" | "with":
                is_holder = self._holds("on", anchor, thing, past)
                return is_holder or (relation == "with" and gap < relations.TOUCHING_M and self.loosely)
            case "above":
                return relations.is_above(solid, place) or (
                    self.loosely and gap < 0.5 and solid.top > place.top
                )
            case "below":
                return self._holds("above", anchor, thing, past) and thing.item.role != "floor"
            case "against":
                return gap < relations.TOUCHING_M * (2 if self.loosely else 1)
            case "blocking":
                return gap < _AT_HAND_M
            case "near" | "at":
                return gap <= relations.NEAR_M * (2 if self.loosely else 1)
            case "far":
                return gap >= relations.FAR_M / (2 if self.loosely else 1)
        return relation in relations.as_seen(solid, place, self.asking.person())


def has_status(thing: Thing, word: str) -> bool:
    return thing.status in _STATUSES[word] and (
        word != "turned" or abs(thing.item.rotation_deg or 0) >= LEAST_TURN_DEG
    )


def is_ranking(said: Filter) -> bool:
    """Those that compare the candidates with each other come last: "the nearest red one"."""
    return said.kind in ("size", "outermost", "ordinal") or said.value in ("nearest", "farthest")


def _ranked(scores: dict[Thing, float], rank: int = 1, tie: float = _TIE_M) -> list[Thing]:
    """The one with the lowest score, or the next by rank, with any that are too close to call."""
    if len(scores) < rank:
        return []
    wanted = sorted(scores.values())[rank - 1]
    return [each for each, score in scores.items() if abs(score - wanted) <= tie]


def _is_within(metres: float, limit: str) -> bool:
    return metres <= float(limit[1:]) if limit[0] == "<" else metres > float(limit[1:])


def _off_deg(direction: complex, bearing_deg: float) -> float:
    return abs(math.remainder(math.degrees(cmath.phase(direction)) - bearing_deg, 360))


def _is_sized(solid: Solid, word: str) -> bool:
    return {
        "big": size_of(solid) == "large",
        "small": size_of(solid) == "small",
        "tall": solid.height >= 1.2 or solid.height > 1.5 * solid.length,
        "low": solid.top <= 0.65,
        "wide": solid.length >= 1.2 or solid.length > 1.5 * solid.height,
        "narrow": solid.length < 0.6 * solid.height or solid.breadth < 0.3 * solid.length,
    }[word]


def _is_in_corner(solid: Solid, walls: list[Solid]) -> bool:
    close = [
        wall.axis * (1 if wall.width > wall.depth else 1j) for wall in walls if solid.gap(wall) < _CORNER_M
    ]
    return any(abs((first / second).imag) > 0.5 for first in close for second in close)


def _is_among(
    thing: Thing, solid: Solid, how: str, firsts: dict[Thing, Solid], seconds: dict[Thing, Solid]
) -> bool:
    return any(
        relations.is_between(solid, first.center, second.center)
        if how == "between"
        else relations.are_aligned(solid, first, second)
        for a, first in firsts.items()
        for b, second in seconds.items()
        if len({thing, a, b}) == 3
    )
