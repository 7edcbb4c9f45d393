"""Light things that stand on the floor."""

from datagen.objects.design import DARK, METAL, Design, Style, random_color
from datagen.shapes import block, cylinder, lathe, merge


def floor_lamp(style: Style) -> Design:
    height, radius, shade = style.between(1.35, 1.75), style.between(0.14, 0.2), style.between(0.2, 0.3)
    top = radius * style.between(0.55, 1)
    return Design(
        merge(
            cylinder(style.between(0.11, 0.15), 0.035, METAL),
            cylinder(style.between(0.012, 0.025), height - shade, METAL),
            lathe([(radius, height - shade), (top, height)], (0.93, 0.86, style.between(0.5, 0.75))),
        )
    )


def plant(style: Style) -> Design:
    radius, pot, height = style.between(0.12, 0.19), style.between(0.25, 0.45), style.between(0.75, 1.35)
    green = random_color(style.rng, hue=(0.27, 0.45), saturation=(0.5, 0.8), value=(0.35, 0.7))
    parts = [lathe([(radius * 0.7, 0), (radius, pot)], style.timber())]
    for _ in range(style.rng.integers(7, 14)):
        length = (height - pot) * style.between(0.55, 1)
        leaf = lathe([(0.008, 0), (style.between(0.03, 0.06), length * 0.6), (0.004, length)], green, sides=4)
        leaning = leaf.turned("y", style.between(3, 20)).turned("z", style.between(0, 360))
        parts.append(leaning.shifted(z=pot - 0.03))
    return Design(merge(*parts))


def trash_can(style: Style) -> Design:
    radius, height = style.between(0.15, 0.23), style.between(0.4, 0.85)
    foot = radius * style.between(0.75, 1)
    if style.chance(0.5):
        top = [(radius * 0.8, height + 0.04), (0.03, height + 0.06)]
    else:
        top = [(radius - 0.015, height), (foot - 0.015, 0.03)]
    color = METAL if style.chance(0.5) else style.paint()
    return Design(lathe([(foot, 0), (radius, height), *top], color, sides=int(style.rng.choice([6, 8, 20]))))


def box(style: Style) -> Design:
    width, depth, height = style.between(0.34, 0.55), style.between(0.3, 0.45), style.between(0.28, 0.56)
    card = style.wood if style.chance(0.5) else (0.72, 0.56, 0.38)
    return Design(block((width, depth, height), card))


def speaker(style: Style) -> Design:
    width, depth, height = style.between(0.22, 0.32), style.between(0.22, 0.3), style.between(0.55, 1.1)
    cone = cylinder(width * 0.35, 0.015, METAL).turned("x", 90)
    cones = (cone.shifted(0, -depth / 2, height * share) for share in (0.35, 0.75))
    return Design(merge(block((width, depth, height), DARK if style.chance(0.5) else style.wood), *cones))


def suitcase(style: Style) -> Design:
    width, depth, height = style.between(0.36, 0.5), style.between(0.2, 0.3), style.between(0.52, 0.72)
    return Design(
        merge(
            block((width, depth, height), style.paint()),
            *(block((0.02, 0.02, 0.25), DARK, (x, depth / 2 - 0.02, height)) for x in (-0.09, 0.09)),
            block((0.2, 0.03, 0.03), DARK, (0, depth / 2 - 0.02, height + 0.25)),
        )
    )


def coat_rack(style: Style) -> Design:
    height, wood = style.between(1.5, 1.8), style.timber()
    hook = block((0.03, 0.03, 0.26), wood).turned("y", 50).shifted(z=height - 0.25)
    hooks = (hook.turned("z", angle) for angle in range(0, 360, 90))
    return Design(merge(cylinder(0.19, 0.04, wood), cylinder(0.028, height, wood), *hooks))
