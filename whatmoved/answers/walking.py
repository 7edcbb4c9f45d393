"""A walk across the room, as numbered steps."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import CANE_M, height_warning, joined, listed, sentence
from whatmoved.answers.stories import news
from whatmoved.dialogue import Step
from whatmoved.floorplan.ground import BODY_M, Ground, Ways, is_obstacle, samples, unscanned_stretches
from whatmoved.floorplan.legs import Leg, legs_along
from whatmoved.floorplan.solids import Pose, Solid
from whatmoved.schemas import Vector

_AT_HAND_M = 0.6
_IN_THE_WAY_M = 0.15  # any nearer, and one stands where a thing is to be put
_PASSING_M = 0.6
_FROM_A_SEAT_M = 0.7  # one gets up forward


@dataclass(frozen=True)
class Walk:
    """The steps so far, and where they leave the person."""

    asking: Asking
    pose: Pose
    corners: tuple[complex, ...]
    steps: tuple[Step, ...] = ()

    @classmethod
    def starting(cls, asking: Asking, pose: Pose) -> Self:
        return cls(asking, pose, (pose.position,))

    @property
    def has_begun(self) -> bool:
        return len(self.corners) > 1

    def to(
        self, ground: Ground, goal: Solid, carrying: Thing | None = None, past: Sequence[Thing] = ()
    ) -> Self | None:
        """On to within reach of the goal, telling of the things that it goes `past`. None with no way."""
        least_m = _IN_THE_WAY_M if carrying else -math.inf

        def has_arrived(pose: Pose) -> bool:
            is_near = least_m < goal.beyond(pose.position) <= _AT_HAND_M
            return is_near and bool(ground.floor.in_sight(goal.center, np.array([pose.position]))[0])

        if has_arrived(self.pose) and (ground.clearance[ground.floor.index(self.pose.position)] > 0):
            return self
        ways = ground.ways_from(self.pose.position) if self.has_begun else ways_from(ground, self.pose)
        corners = ways.to(goal) if ways else None
        if corners is None or (legs := legs_along(ground, self.pose, corners)) is None:
            return None
        is_seated = (self.asking.posture or "").lower().startswith(("sit", "seat", "ly"))
        walk, untold = self.saying("Stand up.") if is_seated and not self.steps else self, list(past)
        for leg in legs:
            passed = [
                each
                for each in untold
                if each.latest.distances(samples([walk.pose.position, leg.end.position])).min() < _PASSING_M
            ]
            untold = [each for each in untold if each not in passed]
            step = Step(
                text=walk._words(ground, leg, "carry it" if carrying else "walk", passed),
                action="walk",
                turn_deg=leg.turn_deg,
                distance_m=leg.distance_m,
                object=carrying.id if carrying else None,
            )
            walk = replace(walk.doing(step), pose=leg.end, corners=(*walk.corners, leg.end.position))
            if has_arrived(leg.end):
                break
        return walk

    def doing(self, *steps: Step | None) -> Self:
        return replace(self, steps=(*self.steps, *filter(None, steps)))

    def saying(self, text: str, thing: Thing | None = None) -> Self:
        return self.doing(Step(text=text, action="other", object=thing.id if thing else None))

    def route(self) -> list[Vector]:
        return [self.asking.room.point(each) for each in self.corners]

    def facing(self, point: complex, carrying: Thing) -> Self:
        """Turned to it, by whole hours, unless it is more or less ahead."""
        turn_deg = round(math.degrees(cmath.phase(self.pose.sees(point))) / 30) * 30
        if abs(turn_deg) <= 30:
            return self
        step = Step(
            text=sentence(self.asking.speech.turn(turn_deg)),
            action="walk",
            turn_deg=turn_deg,
            object=carrying.id,
        )
        return replace(self.doing(step), pose=self.pose.turned(turn_deg))

    def _passing(self, leg: Leg, thing: Thing) -> str:
        solid, name = thing.latest, joined(self.asking.names.briefly(thing), news(thing))
        way = samples([self.pose.position, leg.end.position])
        gaps = solid.distances(way)
        closest = complex(way[gaps.argmin()])
        if not is_obstacle(solid) and gaps.min() < BODY_M:
            after = self.asking.speech.at_least(abs(closest - self.pose.position))
            return f"stepping over {name}, after {after}"
        side = "left" if ((solid.nearest_to(closest) - closest) / leg.end.facing).imag > 0 else "right"
        return joined(f"passing {name}", f"on your {side}", height_warning(solid) * (solid.bottom > CANE_M))

    def _words(self, ground: Ground, leg: Leg, verb: str, passed: Sequence[Thing]) -> str:
        speech, ends = self.asking.speech, [self.pose.position, leg.end.position]
        turn, ahead = speech.turn(leg.turn_deg), f"{verb} {speech.paces(leg.distance_m)}"
        clearance = ground.clearance[ground.floor.index(samples(ends))]
        is_narrow = bool((clearance[np.maximum.accumulate(clearance >= BODY_M)] < BODY_M - 0.03).any())
        sides = [self._passing(leg, each) for each in passed]
        return sentence(
            joined(
                f"{turn} and {ahead}" if turn else f"{ahead} straight ahead",
                "through a tight spot" * is_narrow,
                listed(sides),
                "partly over floor that was not scanned" * bool(unscanned_stretches(ground.floor, ends)),
            )
        )


def ways_from(ground: Ground, pose: Pose) -> Ways | None:
    return ground.ways_from(pose.position, pose.position + _FROM_A_SEAT_M * pose.facing)


def numbered(steps: Sequence[Step]) -> list[str]:
    return [f"{k}. {step.text}" for k, step in enumerate(steps, 1)]


def coverage(asking: Asking, stretches: Sequence[tuple[float, float]]) -> str:
    """Which part of a way was not scanned."""
    if not stretches:
        return "" if asking.speech.is_short else "The floor was scanned all along the way."
    length = asking.speech.length
    parts = [
        f"from {length(start)} to {length(end)}" if start > 0.1 else f"for the first {length(end)}"
        for start, end in stretches
    ]
    return f"The floor was not scanned {listed(parts)} of the way."
