"""Tables, shelves, cupboards and large appliances."""

from datagen.objects.design import DARK, METAL, WHITE, Design, Style
from datagen.shapes import Color, Mesh, Triple, block, cylinder, legs, merge

_BOARD_M = 0.03


def _table(size: Triple, leg: float, wood: Color) -> Mesh:
    width, depth, height = size
    return merge(
        legs(width - 0.06, depth - 0.06, height - 0.04, leg, wood),
        block((width - 0.1, depth - 0.1, 0.06), wood, (0, 0, height - 0.1)),
        block((width, depth, 0.04), wood, (0, 0, height - 0.04)),
    )


def table(style: Style) -> Design:
    size = style.between(1.25, 1.7), style.between(0.78, 0.92), style.between(0.66, 0.76)
    return Design(_table(size, style.between(0.05, 0.08), style.timber()))


def coffee_table(style: Style) -> Design:
    size = style.between(0.95, 1.35), style.between(0.55, 0.8), style.between(0.4, 0.48)
    return Design(_table(size, style.between(0.04, 0.07), style.timber()))


def desk(style: Style) -> Design:
    width, depth, wood = style.between(1.2, 1.5), style.between(0.62, 0.78), style.timber()
    drawers = block((0.36, depth - 0.08, style.between(0.2, 0.6)), wood)
    drawers = drawers.shifted(width / 2 - 0.22, 0, 0.7 - float(drawers.size[2]))
    return Design(merge(_table((width, depth, 0.75), 0.05, wood), drawers))


def _carcass(size: Triple, shelves: int, color: Color, *, back: bool = True) -> Mesh:
    """A case that is open at the front, with `shelves` compartments."""
    width, depth, height = size
    step = (height - _BOARD_M) / shelves
    return merge(
        *(block((_BOARD_M, depth, height), color, (side * (width - _BOARD_M) / 2, 0, 0)) for side in (-1, 1)),
        *(block((width, depth, _BOARD_M), color, (0, 0, level * step)) for level in range(shelves + 1)),
        *([block((width, _BOARD_M, height), color, (0, (depth - _BOARD_M) / 2, 0))] if back else []),
    )


def _with_door(style: Style, size: Triple, door_width: float, shelves: int, color: Color) -> Design:
    """A closed case whose left-hand door can swing open."""
    width, depth, height = size
    front = -(depth + _BOARD_M) / 2
    body = _carcass(size, shelves, color)
    if door_width < width:
        body = merge(body, block((width - door_width, _BOARD_M, height), color, (door_width / 2, front, 0)))
    door = merge(
        block((door_width, _BOARD_M, height - 0.04), color, (door_width / 2, 0, 0.03)),
        block((0.025, 0.03, 0.16), METAL, (door_width - 0.06, -_BOARD_M, height * 0.55)),
    )
    shut, ajar = (door.turned("z", angle).shifted(-width / 2, front) for angle in (0, -style.between(55, 88)))
    return Design(merge(body, shut), altered=merge(body, ajar))


def cabinet(style: Style) -> Design:
    size = style.between(1.1, 1.6), style.between(0.42, 0.5), style.between(0.58, 0.9)
    return _with_door(style, size, size[0] / 3, 2, style.timber())


def wardrobe(style: Style) -> Design:
    size = style.between(0.8, 1.2), style.between(0.5, 0.6), style.between(1.65, 1.95)
    return _with_door(style, size, size[0] / 2, 3, style.timber())


def refrigerator(style: Style) -> Design:
    size = style.between(0.6, 0.86), style.between(0.55, 0.65), style.between(1.4, 1.85)
    return _with_door(style, size, size[0], 4, WHITE if style.chance(0.6) else METAL)


def bookshelf(style: Style) -> Design:
    size = style.between(0.75, 1.6), style.between(0.3, 0.5), style.between(1.1, 1.8)
    return Design(_carcass(size, round(size[2] / 0.42), style.timber(), back=style.chance(0.5)))


def nightstand(style: Style) -> Design:
    width, depth, height = style.between(0.42, 0.55), style.between(0.36, 0.45), style.between(0.48, 0.6)
    body, wood = style.between(0.18, 0.42), style.timber()
    return Design(
        merge(
            legs(width - 0.02, depth - 0.02, height - body, 0.045, wood),
            block((width, depth, body), wood, (0, 0, height - body)),
            block((0.12, 0.02, 0.02), METAL, (0, -depth / 2 - 0.01, height - 0.1)),
        )
    )


def washing_machine(style: Style) -> Design:
    width, height = style.between(0.58, 0.78), style.between(0.82, 0.94)
    hatch = cylinder(width * 0.33, 0.04, DARK).turned("x", 90).shifted(0, -width / 2, height * 0.45)
    return Design(merge(block((width, width, height), WHITE), hatch))
