"""Things to sit or lie on."""

from datagen.objects.design import DARK, METAL, WHITE, Design, Style
from datagen.shapes import Color, Mesh, block, cylinder, lathe, legs, merge


def chair(style: Style) -> Design:
    width, seat, height = style.between(0.39, 0.46), style.between(0.42, 0.47), style.between(0.85, 0.97)
    leg, wood = style.between(0.03, 0.05), style.timber()
    rear, post = (width - leg) / 2, (leg, leg, height - seat)
    panel = style.between(0.12, 0.4)
    return Design(
        merge(
            legs(width, width, seat, leg, wood),
            block((width, width, 0.05), wood if style.chance(0.6) else style.fabric, (0, 0, seat - 0.04)),
            block(post, wood, (-rear, rear, seat)),
            block(post, wood, (rear, rear, seat)),
            block((width, leg * 0.7, panel), wood, (0, rear, height - panel)),
        )
    )


def office_chair(style: Style) -> Design:
    width, back = style.between(0.46, 0.56), style.between(0.42, 0.62)
    spoke = block((0.32, 0.045, 0.05), DARK, (0.16, 0, 0.01))
    return Design(
        merge(
            *(spoke.turned("z", angle) for angle in range(18, 378, 72)),
            cylinder(0.03, 0.45, METAL),
            block((width, width, 0.09), style.fabric, (0, 0, 0.44)),
            block((width * 0.9, 0.07, back), style.fabric).turned("x", -8).shifted(0, width / 2 - 0.03, 0.53),
            *(block((0.05, 0.3, 0.04), DARK, (side * (width / 2 + 0.02), 0.08, 0.68)) for side in (-1, 1)),
        )
    )


def stool(style: Style) -> Design:
    radius, height, wood = style.between(0.16, 0.22), style.between(0.5, 0.87), style.timber()
    leg = block((0.035, 0.035, height - 0.04), wood).turned("y", -6).shifted(radius + 0.04)
    count = int(style.rng.integers(3, 5))
    return Design(
        merge(
            *(leg.turned("z", 360 * index / count) for index in range(count)),
            cylinder(radius, 0.07, style.fabric if style.chance(0.6) else wood, (0, 0, height - 0.07)),
        )
    )


def _upholstered(style: Style, width: float, color: Color) -> Mesh:
    depth, height, arm = style.between(0.76, 0.92), style.between(0.78, 0.95), style.between(0.12, 0.2)
    side = (arm, depth, style.between(0.48, 0.6))
    return merge(
        legs(width - 0.08, depth - 0.08, 0.08, 0.06, style.wood),
        block((width - arm, depth - 0.04, 0.36), color, (0, 0, 0.08)),
        block((width - 0.02, 0.2, height - 0.08), color, (0, depth / 2 - 0.1, 0.08)),
        *(block(side, color, (sign * (width - arm) / 2, 0, 0.08)) for sign in (-1, 1)),
    )


def armchair(style: Style) -> Design:
    return Design(_upholstered(style, style.between(0.78, 0.98), style.fabric))


def sofa(style: Style) -> Design:
    color = style.fabric if style.chance(0.6) else style.paint()
    return Design(_upholstered(style, style.between(1.6, 2.25), color))


def ottoman(style: Style) -> Design:
    width, height = style.between(0.45, 0.88), style.between(0.36, 0.46)
    if style.chance(0.3):
        radius = min(width / 2, 0.32)
        profile = [(radius - 0.03, 0), (radius, 0.05), (radius, height - 0.05), (radius - 0.04, height)]
        return Design(lathe(profile, style.fabric))
    depth = width * style.between(0.7, 1)
    cushion = block((width, depth, height - 0.08), style.fabric, (0, 0, 0.08))
    return Design(merge(legs(width - 0.06, depth - 0.06, 0.08, 0.05, style.wood), cushion))


def bench(style: Style) -> Design:
    width, depth, wood = style.between(0.8, 1.2), style.between(0.32, 0.42), style.timber()
    return Design(
        merge(legs(width, depth, 0.41, 0.05, wood), block((width, depth, 0.05), wood, (0, 0, 0.41)))
    )


def bed(style: Style) -> Design:
    width, length, wood = style.between(0.95, 1.6), style.between(2.0, 2.2), style.timber()
    return Design(
        merge(
            block((width, length, 0.28), wood),
            block((width - 0.06, length - 0.1, 0.2), WHITE, (0, 0, 0.28)),
            block((width - 0.02, length * 0.65, 0.22), style.fabric, (0, -length * 0.16, 0.29)),
            block((width * 0.6, 0.35, 0.1), WHITE, (0, length / 2 - 0.3, 0.48)),
            block((width, 0.06, style.between(0.7, 1.0)), wood, (0, length / 2, 0)),
        )
    )
