"""From "at the door, facing the window" to a spot on the floor and a direction."""

import math
from dataclasses import replace

import numpy as np

from whatmoved.answers import reference
from whatmoved.answers.asking import Asking, Interruption
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import joined, listed
from whatmoved.floorplan.ground import ROOMY_M
from whatmoved.floorplan.solids import BEARINGS_DEG, Pose, Solid, turn_by, unit
from whatmoved.language import Phrase, Whereabouts
from whatmoved.language.nouns import kinds

_SIDE_WORDS = {"front": "facing {}", "back": "with your back to {}"}
_ROUGHLY = math.cos(math.radians(50))
_UNSEEN_M = 3.0  # a scanned spot this much farther off is preferred: the unscanned one may be outside
_ARM_M = 0.4
_DOORSTEP_M = 0.3
_SAME_SPOT_M = 0.15


def place(asking: Asking, said: Whereabouts) -> tuple[Pose, str | None, str]:
    """The pose, the posture, and the words that say them back. Interrupts when they are not clear."""
    if said.unknown or said.place is None:
        raise _unclear(
            asking, f'I could not use "{said.unknown}".' if said.unknown else "That does not say where."
        )
    anchors = _anchors(asking, said)
    position, natural, where, posture = _spot(asking, said, anchors)
    if not said.bearings:
        if natural is None:
            raise _unclear(asking, f"Which way are you facing, {where}?", give_examples=False)
        return Pose(position, natural[0]), posture, joined(where, natural[1])
    votes, words = [], []
    for side, phrase in said.bearings:
        seen_from = replace(asking, pose=None)
        seen_from.mentioned = anchors[:1]  # "with my back to it"
        wall_near = position if phrase.nouns == ("wall",) else None
        target = None if phrase.is_open else _thing(seen_from, phrase, wall_near)
        asking.rests_on_guess |= seen_from.rests_on_guess
        toward = _toward(asking, position, target, anchors)
        votes.append(toward / turn_by(-30 * int(side) if side.isdigit() else BEARINGS_DEG[side]))
        name = asking.names.of(target) if target else "the room"
        words.append(
            _SIDE_WORDS.get(
                side, f"with {{}} at your {side} o'clock" if side.isdigit() else f"with {{}} on your {side}"
            )
            .format(name)
            .replace("facing the room", "facing into the room")
        )
    # "Facing" is exact, and "on my left" is only rough.
    exact = [
        vote
        for vote, (side, _) in zip(votes, said.bearings, strict=True)
        if side == "front" or side.isdigit()
    ]
    facing = unit(exact[0] if exact else sum(votes))
    if natural and not exact and all((vote / natural[0]).real > _ROUGHLY for vote in votes):
        facing = natural[0]
    if any((vote / facing).real < 0 for vote in votes):
        raise _unclear(
            asking,
            f"I cannot fit that together: {where}, you cannot be {listed(words)}.",
            give_examples=False,
        )
    return Pose(position, facing), posture, joined(where, *words)


def _anchors(asking: Asking, said: Whereabouts) -> list[Thing]:
    assert said.place is not None
    phrases = said.place.anchors
    if (
        said.place.value == "between"
        and len(phrases) == 1
        and len(both := reference.some(asking, phrases[0])) == 2
    ):
        return both
    return [_thing(asking, phrase) for phrase in phrases]


def _thing(asking: Asking, phrase: Phrase, nearest_to: complex | None = None) -> Thing:
    found = [each for each in reference.some(asking, phrase) if each.after]
    if not found:
        raise _unclear(asking, f"The later scan does not show the {listed(phrase.nouns) or 'object'}.")
    if nearest_to is not None:
        return min(found, key=lambda each: each.latest.beyond(nearest_to))
    if len(found) > 1:
        raise reference.which(asking, found)
    return found[0]


def _spot(
    asking: Asking, said: Whereabouts, anchors: list[Thing]
) -> tuple[complex, tuple[complex, str] | None, str, str | None]:
    """The position, any natural way to face there with its words, the words for the spot, the posture."""
    assert said.place is not None
    relation, posture, middle = said.place.value, said.posture, asking.room.middle
    if relation == "middle":
        return _standing_room(asking, middle), None, "in the middle of the room", posture
    if len(anchors) == 2:
        names = [asking.names.of(each) for each in anchors]
        return (
            _standing_room(asking, sum(each.latest.center for each in anchors) / 2),
            None,
            f"between {listed(names)}",
            posture,
        )
    if not anchors or relation in ("left_of", "right_of", "far", "farthest", "between", "above"):
        raise _unclear(asking, "That does not say where.")
    thing, solid, name = anchors[0], anchors[0].latest, asking.names.of(anchors[0])
    what = set(kinds(thing.noun)) if thing.noun else set()
    if what & {"door", "doorframe"}:
        doorway = _doorway(asking, solid)
        inward = _inward(doorway, middle)
        return doorway.center + inward * _DOORSTEP_M, (inward, "facing into the room"), f"at {name}", posture
    front = None if thing.item.front_deg is None else turn_by(thing.item.front_deg)
    if relation in ("on", "inside", "below"):
        posture = posture or ("sitting" if what & {"seat", "bed"} else "standing")
        facing = (front, "facing the way it faces") if front else None
        if front is None and solid.length > 1.5 * solid.breadth:
            facing = _inward(solid, middle), "facing into the room"
        return solid.center, facing, f"{posture} {'under' if relation == 'below' else 'on'} {name}", posture
    side = front or _inward(solid, middle)
    position = _beside(asking, solid, -side if relation == "behind" else side)
    where = (
        f"{'behind' if relation == 'behind' else 'in front of' if relation == 'in_front_of' else 'at'} {name}"
    )
    return position, (unit(solid.center - position), "facing it"), f"{posture or ''} {where}".strip(), posture


def _doorway(asking: Asking, door: Solid) -> Solid:
    """A door that stands open is not where its doorway is: that is in the wall that it touches."""
    wall = min((each.latest for each in asking.room.walls), key=door.gap, default=None)
    if wall is None or door.gap(wall) > 0.3 or abs((door.lengthwise / wall.lengthwise).imag) < 0.3:
        return door
    return replace(wall, center=wall.nearest_to(door.center))


def _inward(solid: Solid, middle: complex) -> complex:
    """Out of the side that is turned to the room: a long one, if it has long and short ones."""
    sides = [solid.axis * each for each in (1, -1, 1j, -1j)]
    if solid.length > 1.3 * solid.breadth:
        sides = sides[2:] if solid.width > solid.depth else sides[:2]
    return max(sides, key=lambda each: ((middle - solid.center) / each).real)


def _beside(asking: Asking, solid: Solid, side: complex) -> complex:
    local = side / solid.axis
    edge_m = min(solid.width / 2 / max(abs(local.real), 1e-6), solid.depth / 2 / max(abs(local.imag), 1e-6))
    return _standing_room(asking, solid.center + side * (edge_m + _ARM_M))


def _standing_room(asking: Asking, wanted: complex) -> complex:
    if (ground := asking.room.now) is None:
        return wanted
    floor = ground.floor
    if ground.clearance[here := floor.index(wanted)] >= ROOMY_M - 0.1 and floor.seen[here]:
        return wanted
    rank = np.where(
        ground.clearance >= ROOMY_M - 0.1, np.abs(floor.centers - wanted) + _UNSEEN_M * ~floor.seen, np.inf
    )
    return complex(floor.centers[rank.argmin()]) if np.isfinite(rank.min()) else wanted


def _toward(asking: Asking, position: complex, target: Thing | None, anchors: list[Thing]) -> complex:
    if target is None:
        is_door = anchors and anchors[0].latest.breadth < 0.3 and anchors[0].latest.height > 1.5
        return (
            _inward(_doorway(asking, anchors[0].latest), asking.room.middle)
            if is_door
            else unit(asking.room.middle - position)
        )
    solid = target.latest
    if target.item.role == "wall":
        return -_inward(solid, position)
    if abs(solid.center - position) < _SAME_SPOT_M:
        raise _unclear(
            asking,
            f"You cannot face {asking.names.of(target)} from there. What else do you face?",
            give_examples=False,
        )
    return unit(solid.center - position)


def _unclear(asking: Asking, text: str, give_examples: bool = True) -> Interruption:
    return Interruption(asking.reply("clarification", [text, known_places(asking) * give_examples]))


def known_places(asking: Asking) -> str:
    landmarks = sorted(asking.room.landmarks, key=lambda each: (each.noun is None, -each.latest.extent))
    names = [asking.names.of(each) for each in landmarks[:4]]
    if not names:
        return "The scan shows no landmark, so give your position and direction as coordinates."
    return f"Say what you are at and what you face. I know of {listed(names)}."
