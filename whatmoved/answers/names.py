"""Calling each object by what sets it apart, and telling its place by a landmark.

A name is built so that, said back in a question, it picks out the same object.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from whatmoved.answers import relations
from whatmoved.answers.room import Room, Thing
from whatmoved.answers.speech import Speech, an
from whatmoved.floorplan.solids import Solid
from whatmoved.language.words import ORDINALS

HEIGHTS_M = {"ankle": 0.25, "knee": 0.65, "waist": 1.1, "chest": 1.5, "head": 2.0}  # where each band ends
_OFF_FLOOR_M = 0.3
_PLAINLY_NEARER_M = 0.25
_PLAINLY_LARGER = 1.25
_NEXT_TO_M = 0.3


def height_of(solid: Solid) -> str:
    """The part of a person that its top reaches or, if it is off the floor, that its middle is at."""
    is_raised = solid.bottom > _OFF_FLOOR_M
    level = (solid.top + solid.bottom) / 2 if is_raised else solid.top
    if part := next((part for part, limit in HEIGHTS_M.items() if level < limit), None):
        return f"at {part} height" if is_raised else f"{part} high"
    return "above head height" if is_raised else "taller than a person"


class Names:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._alike: dict[str, list[Thing]] = defaultdict(list)
        for thing in room.things:
            self._alike[thing.noun or self.noun(thing)].append(thing)
        self._landmarks = [thing for thing in room.landmarks if not self._peers(thing)]
        self._distinct = cache(self._find_distinct)
        self.support = cache(lambda thing, past: relations.support(room, thing, past))

    def noun(self, thing: Thing) -> str:
        """Its label or, for want of one, its looks."""
        if thing.item.label:
            return thing.item.label
        solid, words = thing.latest, " ".join([*thing.item.colors[:1], "object"])
        return f"{words}, {height_of(solid)}," if self._room.inventory.has_floor else words

    def a(self, thing: Thing) -> str:
        """For one that is news: "a red chair"."""
        words = " ".join([*thing.item.colors[: bool(thing.item.label)], self.noun(thing)])
        return _hedged(thing, words) or (words if _is_plural(thing) else an(words))

    def of(self, thing: Thing) -> str:
        """In words that fit no other: "the chair nearest the door"."""
        words = self._distinct(thing)
        return _hedged(thing, words) or f"the {words}"

    def briefly(self, thing: Thing) -> str:
        """As a landmark, which is not in turn told by landmarks."""
        if not self._peers(thing) or thing.is_structure:
            return _hedged(thing, self.noun(thing)) or f"the {self.noun(thing)}"
        return self.of(thing) if self._has_own_color(thing) else self.a(thing)

    def verb(self, thing: Thing, past: bool) -> str:
        return (("is", "are"), ("was", "were"))[past][_is_plural(thing)]

    def whereabouts(self, thing: Thing, past: bool, speech: Speech) -> str:
        """Such as "on the desk". Empty in a room with no landmark."""
        solid = thing.at(past)
        if solid is None or thing.is_structure:
            return ""
        if (held := self.support(thing, past)) and held[1].item.role != "floor" and held[1].latest.top > 0.1:
            return f"{'in' if held[0] == 'inside' else 'on'} {self.briefly(held[1])}"
        gaps = {each: solid.gap(each.latest) for each in self._room.landmarks if each is not thing}
        if not gaps:
            return ""
        landmark = min(gaps, key=lambda each: gaps[each] + self._obscurity_m(each))
        if relations.is_above(landmark.latest, solid):
            return f"under {self.briefly(landmark)}"
        if relations.is_above(solid, landmark.latest) and landmark.latest.top > 0.1:
            return f"above {self.briefly(landmark)}"
        how_far = "next to" if gaps[landmark] < _NEXT_TO_M else f"{speech.length(gaps[landmark])} from"
        return f"{how_far} {self.briefly(landmark)}"

    def _obscurity_m(self, landmark: Thing) -> float:
        """How much farther a better known landmark may be, and still be preferred."""
        is_off_floor = landmark.latest.bottom > _OFF_FLOOR_M and landmark.item.role == "object"
        return 1.5 * (landmark.noun is None) + 0.7 * bool(self._peers(landmark)) + 0.5 * is_off_floor

    def _peers(self, thing: Thing) -> list[Thing]:
        return [each for each in self._alike[thing.noun or self.noun(thing)] if each is not thing]

    def _has_own_color(self, thing: Thing) -> bool:
        colors = thing.item.colors
        return bool(thing.noun and colors) and all(
            colors[0] not in each.item.colors for each in self._peers(thing)
        )

    def _find_distinct(self, thing: Thing) -> str:
        if not self._peers(thing):
            return self.noun(thing)
        if self._has_own_color(thing):
            return f"{thing.item.colors[0]} {self.noun(thing)}"
        return next(self._features(thing), f"{self.noun(thing)} ({thing.id})")

    def _features(self, thing: Thing) -> Iterator[str]:
        noun, past, solid = self.noun(thing), thing.after is None, thing.latest
        that = f"{noun} that was" if past else noun
        peers = {each: place for each in self._peers(thing) if (place := each.at(past))}
        held = self.support(thing, past)
        if held and held[1] in self._landmarks and all(self.support(each, past) != held for each in peers):
            yield f"{that} {'in' if held[0] == 'inside' else 'on'} {self.briefly(held[1])}"
        landmarks = sorted(self._landmarks, key=lambda each: solid.gap(each.latest) + self._obscurity_m(each))
        ranks = {each: _rank(solid, list(peers.values()), each.latest) for each in landmarks}
        for wanted, word in ((0, "nearest"), (len(peers), "farthest from")):
            yield from (f"{that} {word} {self.briefly(each)}" for each in landmarks if ranks[each] == wanted)
        bulks = [each.latest.bulk for each in self._peers(thing)]
        if solid.bulk > _PLAINLY_LARGER * max(bulks):
            yield f"largest {noun}"
        if solid.bulk * _PLAINLY_LARGER < min(bulks):
            yield f"smallest {noun}"
        for each in landmarks:
            if (rank := ranks[each]) is not None and rank < len(ORDINALS):
                yield f"{that} {ORDINALS[rank]} nearest {self.briefly(each)}"


def _rank(solid: Solid, peers: list[Solid], landmark: Solid) -> int | None:
    """How many are nearer the landmark. None when that is too close to call by either measure."""
    ranks = set()
    for measure in (landmark.beyond, lambda point: abs(point - landmark.center)):
        leads = [measure(each.center) - measure(solid.center) for each in peers]
        if any(abs(lead) < _PLAINLY_NEARER_M for lead in leads):
            return None
        ranks.add(sum(lead < 0 for lead in leads))
    return ranks.pop() if len(ranks) == 1 else None


def _hedged(thing: Thing, words: str) -> str | None:
    if not thing.item.label_guessed:
        return None
    if words.startswith(("largest", "smallest")):
        return f"what looks like the {words}"
    return f"what looks like {words if _is_plural(thing) else an(words)}"


def _is_plural(thing: Thing) -> bool:
    label = (thing.item.label or "").casefold()
    return label.endswith("s") and not label.endswith(("ss", "us"))
