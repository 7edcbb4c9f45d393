"""The heading, and the numbered list beside the plan."""

from collections import Counter
from collections.abc import Sequence

from whatmoved.picture.canvas import Canvas, Rect
from whatmoved.picture.lettering import drawable, shortened, text_width
from whatmoved.picture.marks import LEAST_MOVE_M, LEAST_TURN_DEG
from whatmoved.picture.numbering import BADGE_RADIUS, draw_badge
from whatmoved.picture.style import LOOKS, QUIET_INK, RULE
from whatmoved.scene import Scene
from whatmoved.schemas import Change, Comparison
from whatmoved.wording import roughly

LONGEST_LIST = 40
_LONGEST_ROOMY_LIST = 15  # longer ones get one line an entry
_ROOMY_ROW = 62
_TIGHT_ROW = 32
_NOTE_ROW = 26
_TEXT_INDENT = 50


def draw_heading(canvas: Canvas, comparison: Comparison, scene: Scene, area: Rect) -> None:
    count = len(comparison.changes)
    kinds = Counter(change.kind for change in comparison.changes)
    title = f"{count or 'No'} change{'s' * (count != 1)}"
    notes = [", ".join(f"{kinds[kind]} {look.word.lower()}" for kind, look in LOOKS.items() if kinds[kind])]
    if scene.before is None:
        title, notes = "The room from above", ["One scan, with nothing to compare it to"]
    elif not count:
        notes = ["None was found where both scans reached"]
    if comparison.unverified:
        notes.append(f"{len(comparison.unverified)} unverified, where only one scan reached")
    if warnings := len(comparison.warnings):
        notes.append(f"The report has {warnings} warning{'s' * (warnings != 1)}")
    canvas.text(complex(area.left, 48), title, 32, bold=True)
    canvas.text(complex(area.left, 84), shortened(". ".join(notes) + ".", 18, area.width), 18, QUIET_INK)
    canvas.block(Rect(area.left, area.bottom - 6, area.width, 1), RULE)


def list_height(changes: Sequence[Change]) -> int:
    return min(len(changes), LONGEST_LIST) * _row_height(changes) + _NOTE_ROW * (1 + len(_notes(changes)))


def draw_list(canvas: Canvas, changes: Sequence[Change], scene: Scene, area: Rect) -> None:
    row = _row_height(changes)
    room = area.width - _TEXT_INDENT
    top = area.top + _NOTE_ROW / 2
    for number, change in enumerate(changes[:LONGEST_LIST], 1):
        left = complex(area.left, top + row / 2)
        name = _name(change, scene)
        if row == _ROOMY_ROW:
            draw_badge(canvas, left + 18, change.kind, str(number))
            canvas.text(left + _TEXT_INDENT - 11j, shortened(name, 20, room), 20, bold=True)
            canvas.text(left + _TEXT_INDENT + 13j, _detail(change, brief=False), 17, QUIET_INK)
        else:
            detail = _detail(change, brief=True)
            draw_badge(canvas, left + 18, change.kind, str(number), BADGE_RADIUS - 2)
            canvas.text(left + _TEXT_INDENT, shortened(name, 17, room - text_width(detail, 16) - 12), 17)
            canvas.text(left + area.width, detail, 16, QUIET_INK, "right")
        top += row
    for index, note in enumerate(_notes(changes)):
        canvas.text(complex(area.left, top + _NOTE_ROW * (index + 0.7)), note, 15, QUIET_INK)


def _name(change: Change, scene: Scene) -> str:
    """Its label, or else its height, which the plan cannot show."""
    if label := drawable(change.label or ""):
        return label[0].upper() + label[1:] + "?" * change.label_guessed
    box = next((item.after or item.before for item in scene.objects if item.id == change.id), None)
    return f"Object, about {100 * roughly(box.size[2]):.0f} cm tall" if box else "Object"


def _row_height(changes: Sequence[Change]) -> int:
    return _ROOMY_ROW if len(changes) <= _LONGEST_ROOMY_LIST else _TIGHT_ROW


def _notes(changes: Sequence[Change]) -> list[str]:
    notes = []
    if len(changes) > LONGEST_LIST:
        notes.append(f"{len(changes) - LONGEST_LIST} more are drawn without a number.")
    if any(change.label and not drawable(change.label) for change in changes[:LONGEST_LIST]):
        notes.append("Names that this font cannot write are in the report.")
    return notes


def _detail(change: Change, brief: bool) -> str:
    word = LOOKS[change.kind].word
    if change.kind == "unseen" and not brief:
        return f"{word}: only in the {'later' if change.after else 'earlier'} scan"
    if change.kind == "altered" and not brief:
        return f"{word}: same place, new shape"
    if change.kind != "moved":
        return word
    distance_m, rotation_deg = change.distance_m or 0, change.rotation_deg or 0
    moved, turn = f"Moved {distance_m:.2f} m", f"{abs(rotation_deg):.0f}°"
    if abs(rotation_deg) < LEAST_TURN_DEG:
        return moved
    if distance_m < LEAST_MOVE_M:
        return f"Turned {turn}" + ("" if brief else " anticlockwise" if rotation_deg > 0 else " clockwise")
    return f"{moved}, {turn}" if brief else f"{moved}, turned {turn}"
