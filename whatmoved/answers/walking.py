"""A walk across the room, as numbered steps."""

from collections.abc import Sequence

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import listed, sentence
from whatmoved.dialogue import Step
from whatmoved.floorplan.ground import Ground, unscanned_stretches
from whatmoved.floorplan.legs import Leg, legs_along
from whatmoved.floorplan.solids import Pose, Solid
from whatmoved.schemas import Vector

_AT_HAND_M = 0.6
_IN_THE_WAY_M = 0.15  # any nearer, and one stands where a thing is to be put
_FROM_A_SEAT_M = 0.7  # one gets up forward


class Walk:
    """Grows as the person is sent from one thing to the next."""

    def __init__(self, asking: Asking, pose: Pose) -> None:
        self._asking, self.pose = asking, pose
        self.corners = [pose.position]
        self.legs: list[Leg] = []
        self.steps: list[Step] = []
        self.unscanned: list[tuple[float, float]] = []
        self._is_seated = (asking.posture or "").lower().startswith(("sit", "seat", "l"))

    def go(self, ground: Ground, goal: Solid, carrying: Thing | None = None) -> bool:
        """Add the steps to within reach of the goal. False, with nothing added, when there is no way."""
        pose, speech = self.pose, self._asking.speech
        if goal.beyond(pose.position) <= _AT_HAND_M and (
            not carrying or goal.beyond(pose.position) > _IN_THE_WAY_M
        ):
            return True
        ways = ground.ways_from(
            pose.position, None if self.legs else pose.position + _FROM_A_SEAT_M * pose.facing
        )
        corners = ways.to(goal) if ways else None
        if corners is None or (legs := legs_along(ground, pose, corners)) is None:
            return False
        if self._is_seated and not self.legs:
            self.say("Stand up.")
        for leg in legs:
            if leg is not legs[0] and _IN_THE_WAY_M < goal.beyond(self.pose.position) <= _AT_HAND_M:
                break
            ahead = f"{'carry it' if carrying else 'walk'} {speech.paces(leg.distance_m)}"
            turn = speech.turn(leg.turn_deg)
            words = f"{turn} and {ahead}" if turn else f"{ahead} straight ahead"
            if unscanned_stretches(ground.floor, [self.corners[-1], leg.end.position]):
                words += ", partly over floor that was not scanned"
            self.steps.append(
                Step(
                    text=sentence(words),
                    action="walk",
                    turn_deg=leg.turn_deg,
                    distance_m=leg.distance_m,
                    object=carrying.id if carrying else None,
                )
            )
            self.corners.append(leg.end.position)
            self.legs.append(leg)
            self.pose = leg.end
        self.unscanned = unscanned_stretches(ground.floor, self.corners)
        return True

    def say(self, text: str, thing: Thing | None = None) -> None:
        self.steps.append(Step(text=text, action="other", object=thing.id if thing else None))

    def route(self) -> list[Vector]:
        return [self._asking.room.point(each) for each in self.corners]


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
