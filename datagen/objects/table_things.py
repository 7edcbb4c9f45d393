"""Small things that stand on tables, desks and cabinets."""

from datagen.objects.design import DARK, METAL, WHITE, Design, Style
from datagen.shapes import block, cylinder, lathe, merge


def laptop(style: Style) -> Design:
    width = style.between(0.33, 0.52)
    depth = width * 0.68
    base = block((width, depth, 0.025), METAL if style.chance(0.6) else DARK)
    lid = block((width, 0.015, depth), DARK)
    raised, shut = (lid.turned("x", tip).shifted(0, depth / 2, 0.03) for tip in (-style.between(5, 25), 90))
    return Design(merge(base, raised), altered=merge(base, shut))


def monitor(style: Style) -> Design:
    width = style.between(0.48, 0.7)
    return Design(
        merge(
            block((0.24, 0.19, 0.02), METAL),
            block((0.06, 0.03, 0.25), METAL, (0, 0.035, 0)),
            block((width, 0.04, width * 0.58), DARK, (0, 0, 0.12)),
        )
    )


def toaster(style: Style) -> Design:
    width, depth, height = style.between(0.27, 0.37), style.between(0.16, 0.21), style.between(0.18, 0.26)
    return Design(
        merge(
            block((width, depth, height), METAL if style.chance(0.5) else style.paint()),
            *(block((width * 0.7, 0.03, 0.003), DARK, (0, y, height)) for y in (-0.04, 0.04)),
            block((0.03, 0.05, 0.02), DARK, (width / 2 + 0.015, 0, height * 0.7)),
        )
    )


def books(style: Style) -> Design:
    row, x = [], 0.0
    for _ in range(style.rng.integers(5, 9)):
        size = style.between(0.03, 0.06), style.between(0.15, 0.2), style.between(0.17, 0.25)
        row.append(block(size, style.paint(), (x + size[0] / 2, 0, 0)))
        x += size[0]
    return Design(merge(*row))


def radio(style: Style) -> Design:
    width, depth, height = style.between(0.32, 0.62), style.between(0.14, 0.2), style.between(0.2, 0.3)
    return Design(
        merge(
            block((width, depth, height), style.timber()),
            block((width * 0.55, 0.006, height * 0.7), METAL, (-width * 0.15, -depth / 2, height * 0.15)),
            cylinder(0.006, 0.16, METAL, (width * 0.4, 0, height)),
        )
    )


def table_lamp(style: Style) -> Design:
    height, radius = style.between(0.38, 0.58), style.between(0.11, 0.16)
    shade = lathe([(radius, height * 0.55), (radius * 0.65, height)], (0.93, 0.88, 0.68))
    return Design(merge(cylinder(0.08, 0.025, METAL), cylinder(0.015, height * 0.6, METAL), shade))


def vase(style: Style) -> Design:
    height, radius = style.between(0.25, 0.42), style.between(0.08, 0.13)
    profile = [(0.6, 0), (1, 0.3), (0.9, 0.55), (0.4, 0.85), (0.55, 1)]
    return Design(lathe([(r * radius, z * height) for r, z in profile], style.paint()))


def microwave(style: Style) -> Design:
    width, depth, height = style.between(0.44, 0.56), style.between(0.3, 0.36), style.between(0.26, 0.34)
    window = block((width * 0.65, 0.008, height * 0.7), DARK, (-width * 0.1, -depth / 2, height * 0.15))
    return Design(merge(block((width, depth, height), WHITE), window))
