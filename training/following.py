"""A simulated person who does exactly what an answer's steps say, in a frame with z up."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whatmoved.dialogue import Step
from whatmoved.schemas import Situation


@dataclass
class Outcome:
    """Points are x + iy."""

    centers: dict[str, complex]  # where each object ended
    turns_deg: dict[str, float] = field(default_factory=dict)
    trail: list[complex] = field(default_factory=list)  # the corners of the person's walk


def follow(steps: Sequence[Step], situation: Situation, centers: Mapping[str, complex]) -> Outcome:
    position, facing = complex(*situation.position[:2]), cmath.phase(complex(*situation.facing[:2]))
    outcome = Outcome(dict(centers), trail=[position])
    for step in steps:
        offset = cmath.rect(step.distance_m, facing + math.radians(step.turn_deg))
        match step.action, step.object:
            case "walk", _:
                position, facing = position + offset, facing + math.radians(step.turn_deg)
                outcome.trail.append(position)
            case "put", str(key):
                outcome.centers[key] = position + offset
            case "slide", str(key):
                outcome.centers[key] += offset
            case "turn_object", str(key):
                outcome.turns_deg[key] = outcome.turns_deg.get(key, 0) + step.turn_deg
    return outcome
