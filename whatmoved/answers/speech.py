"""Numbers and directions in words, in the style that was asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from whatmoved.dialogue import Style
from whatmoved.floorplan.legs import STEP_M
from whatmoved.floorplan.solids import Pose, Solid, hour_of
from whatmoved.language.words import NUMBERS
from whatmoved.wording import roughly

CANE_M = 0.7  # a cane passes under anything that starts higher
_LONG_M = 1.5  # the middle of anything longer may lie far from the part that one meets
_FOOT_M = 0.3048
_SIDES = (
    "straight ahead",
    "in front of you, a little to the right",
    "to your right, a little ahead",
    "to your right",
    "to your right, a little behind",
    "behind you, a little to the right",
    "straight behind you",
    "behind you, a little to the left",
    "to your left, a little behind",
    "to your left",
    "to your left, a little ahead",
    "in front of you, a little to the left",
)


@dataclass(frozen=True)
class Speech:
    style: Style
    in_steps: bool = False

    @classmethod
    def asked_for(cls, style: Style, units: str) -> Self:
        """Units that the question itself asks for come before the style's."""
        return cls(
            style.model_copy(update={"units": units}) if units in ("feet", "metres") else style,
            units == "steps",
        )

    @property
    def is_short(self) -> bool:
        return self.style.length == "short"

    def length(self, metres: float, finely: bool = False) -> str:
        """To 10 cm, and for short lengths or `finely` to 1 cm. In feet, to a tenth or to an inch."""
        if self.in_steps and not finely and metres >= STEP_M / 2:
            return f"about {_steps(round(metres / STEP_M * 2))} ({Speech(self.style).length(metres)})"
        is_small = metres < (0.995 if finely else 0.295)
        if self.style.units == "feet":
            if is_small:
                return _counted(round(metres / _FOOT_M * 12), "inch", "inches")
            return _counted(round(metres / _FOOT_M, 1), "foot", "feet")
        if is_small:
            return _counted(round(metres * 100), "centimetre", "centimetres")
        return _counted(round(metres, 1), "metre", "metres")

    def at_least(self, metres: float) -> str:
        """Rounded down, for the room that is left before an obstacle."""
        grain_m = 0.1 if self.style.units == "metres" else _FOOT_M / 10
        return self.length(metres if metres < 0.3 else (metres + 1e-6) // grain_m * grain_m)

    def size(self, metres: float) -> str:
        return self.length(roughly(metres), finely=True)

    def dimensions(self, solid: Solid) -> str:
        height, length, breadth = map(self.size, (solid.height, solid.length, solid.breadth))
        return f"about {height} high and {length} by {breadth} across"

    def direction(self, hour: int) -> str:
        return f"at your {hour} o'clock" if self.style.directions == "clock" else _SIDES[hour % 12]

    def heading(self, direction: complex) -> str:
        """Of a motion, given as ahead + i left."""
        if self.style.directions == "clock":
            return f"toward {hour_of(direction)} o'clock, as you face"
        onward = "forward" * (direction.real > 0.38 * abs(direction)) + "back" * (
            direction.real < -0.38 * abs(direction)
        )
        sideways = ("left" if direction.imag > 0 else "right") * (abs(direction.imag) > 0.38 * abs(direction))
        return f"{' and '.join(filter(None, [onward, sideways]))}, as you face"

    def position(self, pose: Pose, solid: Solid) -> str:
        location = pose.locate(solid)
        if location.distance_m < 0.15:
            return "right where you are"
        return f"{self.direction(location.clock)}, {self.length(location.distance_m)} away"

    def nearest_side(self, pose: Pose, solid: Solid) -> str:
        """For warnings, where the centre would be too far."""
        metres = max(solid.beyond(pose.position), 0)
        point = solid.nearest_to(pose.position) if solid.length > _LONG_M and metres else solid.center
        way = self.direction(pose.hour(point))
        return (
            f"right beside you, {way}"
            if metres < 0.05
            else f"{way}, {self.at_least(metres)} away at its nearest"
        )

    def turn(self, degrees: float) -> str:
        """The person's own, anticlockwise. Empty for none."""
        side = "left" if degrees > 0 else "right"
        if abs(degrees) in (0, 180):
            return "turn around" if degrees else ""
        if self.style.directions == "clock" and degrees % 30 == 0:
            return f"turn {side} to your {round(-degrees / 30) % 12} o'clock"
        return f"turn {abs(degrees):.0f} degrees to your {side}"

    def paces(self, metres: float) -> str:
        halves = round(metres / STEP_M * 2)
        if abs(halves * STEP_M / 2 - metres) > 0.01:
            return self.length(metres, finely=True)
        return _steps(halves) if self.is_short else f"{_steps(halves)} ({Speech(self.style).length(metres)})"

    def offset(
        self, ahead_m: float, left_m: float, onward: tuple[str, str], sideways: tuple[str, str]
    ) -> str:
        parts = [
            f"{self.length(abs(metres), finely=True)} {words[metres < 0]}"
            for metres, words in ((ahead_m, onward), (left_m, sideways))
            if metres
        ]
        return " and ".join(parts)


def _steps(halves: int) -> str:
    whole, half = divmod(halves, 2)
    return f"{number(whole)}{' and a half' * half} step{'s' * (halves > 2)}" if whole else "half a step"


def hangs_free(solid: Solid) -> bool:
    """Whether a cane passes under it, and it is not flat on a wall like a window."""
    return solid.bottom > CANE_M and (solid.breadth >= 0.1 or solid.height <= 0.3)


def height_warning(solid: Solid) -> str:
    if hangs_free(solid):
        return f"at {'head' if solid.top > 1.4 else 'chest'} height, where a cane will not find it"
    return "low enough to trip over" if solid.top < 0.45 else ""


def _counted(count: float, one: str, many: str) -> str:
    return f"{count:.1f}".removesuffix(".0") + f" {one if count == 1 else many}"


def number(count: int) -> str:
    return NUMBERS[count] if count < len(NUMBERS) else str(count)


def listed(parts: Sequence[str], joiner: str = "and") -> str:
    if len(parts) > 1 and any("," in part for part in parts):
        return f"{'; '.join(parts[:-1])}; {joiner} {parts[-1]}"
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def an(words: str) -> str:
    return f"{'an' if words[:1].lower() in tuple('aeiou') or words.startswith('L-') else 'a'} {words}"


def joined(*parts: str) -> str:
    """The parts that are not empty, with commas between."""
    return ", ".join(filter(None, parts))


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def tidy(text: str) -> str:
    """A name may end in a comma, as "the object, knee high," does. This drops it before other punctuation."""
    return re.sub(r",(?=[,.;:?]|$)", "", text)
