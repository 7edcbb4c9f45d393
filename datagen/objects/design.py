"""What every object builder takes and gives."""

import colorsys
from dataclasses import dataclass

import numpy as np

from datagen.shapes import Color, Mesh

DARK: Color = (0.16, 0.17, 0.19)
METAL: Color = (0.70, 0.73, 0.76)
WHITE: Color = (0.90, 0.90, 0.87)


@dataclass(frozen=True, eq=False)
class Design:
    """The shape of an object. Objects that share a design are identical."""

    mesh: Mesh
    altered: Mesh | None = None  # the same object with a door opened or a lid closed


@dataclass(frozen=True)
class Style:
    """A room's dice, and the colours that its furniture shares."""

    rng: np.random.Generator
    wood: Color
    fabric: Color

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def paint(self) -> Color:
        """Any colour, for an object that matches nothing else."""
        return random_color(self.rng, saturation=(0.1, 0.7), value=(0.35, 0.9))

    def timber(self) -> Color:
        """Most wooden furniture in a room shares one colour, so colour seldom tells pieces apart."""
        return self.wood if self.chance(0.8) else self.paint()


def random_color(
    rng: np.random.Generator,
    *,
    saturation: tuple[float, float],
    value: tuple[float, float],
    hue: tuple[float, float] = (0, 1),
) -> Color:
    return colorsys.hsv_to_rgb(rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(*value))


def random_style(rng: np.random.Generator) -> Style:
    wood = random_color(rng, hue=(0.03, 0.11), saturation=(0.4, 0.75), value=(0.45, 0.85))
    return Style(rng, wood, random_color(rng, saturation=(0.25, 0.75), value=(0.4, 0.85)))
