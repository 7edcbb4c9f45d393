"""The room as a whole: what it holds, what kind it is, and what the scan missed."""

from collections import Counter

import numpy as np
from scipy import ndimage

from whatmoved.answers.asking import Asking
from whatmoved.answers.speech import an, joined, listed, number
from whatmoved.dialogue import Answer
from whatmoved.floorplan.solids import Solid
from whatmoved.language import Query
from whatmoved.language.uses import room_types
from whatmoved.language.words import plural

_UNNAMED = "Nothing in the scan has a name, so I cannot tell"
_LEAST_PATCH_M2 = 0.3
_MOST_PATCHES = 4


def contents(asking: Asking) -> Answer:
    room, size = asking.room, asking.speech.size
    present = asking.nearest_first([each for each in room.contents if each.after])
    counts = Counter(each.item.label for each in present if each.item.label)
    parts = [
        an(label) if count == 1 else f"{number(count)} {plural(label)}" for label, count in counts.items()
    ]
    if unnamed := len(present) - counts.total():
        parts.append(f"{number(unnamed)} thing{'s' * (unnamed > 1)} that I cannot name")
    asking.rests_on_guess |= any(each.item.label_guessed for each in present)
    floor = next((each for each in room.things if each.item.role == "floor"), None)
    sentences = [
        f"The scanned floor is about {size(floor.latest.length)} by {size(floor.latest.breadth)}."
        if floor
        else "",
        f"{'I think it' if asking.rests_on_guess else 'The room'} holds {listed(parts)}."
        if parts
        else "I found no objects in it.",
        f"Nearest to you is {asking.tour(present[:3])}."
        if asking.pose and present and not asking.speech.is_short
        else "",
    ]
    return asking.reply("description", sentences, present)


def room_type(asking: Asking, query: Query) -> Answer:
    named = [each for each in asking.room.contents if each.noun and each.after]
    ranked = room_types(each.noun for each in named if each.noun)
    if not ranked:
        reason = (
            "Nothing that I found tells" if any(each.item.role == "object" for each in named) else _UNNAMED
        )
        raise asking.unknown(f"{reason} what kind of room this is.")
    likely = [each for each in ranked if each[1] >= 0.75 * ranked[0][1]][:2]
    evidence = list(
        {each.noun: each for each in named if any(each.noun in nouns for _, _, nouns in likely)}.values()
    )
    asking.rests_on_guess |= any(each.item.label_guessed for each in evidence)
    kinds = [kind for kind, _, _ in likely]
    text = f"It seems to be {listed([an(kind) for kind in kinds], 'or')}"
    text += (
        "."
        if asking.speech.is_short
        else f", going by {listed([asking.names.briefly(each) for each in evidence[:4]])}."
    )
    if query.yes_no and query.detail:
        return asking.reply(
            "yes_no", ["Yes." if query.detail in kinds else "No.", text], evidence, query.detail in kinds
        )
    return asking.reply("text", text, evidence)


def unscanned(asking: Asking) -> Answer:
    """Patches of open floor that the later scan missed, and things that could not be checked."""
    room, ground = asking.room, asking.ground()
    floor = ground.floor
    is_missed = ~floor.seen & (ground.clearance > 0.1)
    for thing in room.things:
        if thing.after and thing.item.role in ("floor", "object"):
            is_missed &= (
                (thing.after.distances(floor.centers) == 0) == (thing.item.role == "floor")
                if thing.after.bottom < 0.3
                else True
            )
    patch_of, count = ndimage.label(is_missed.reshape(floor.shape))
    sizes = np.bincount(patch_of.ravel(), minlength=count + 1)[1:] * floor.cell_m**2
    patches = []
    for k in np.argsort(-sizes)[: min(np.count_nonzero(sizes >= _LEAST_PATCH_M2), _MOST_PATCHES)]:
        middle = complex(floor.centers[patch_of.ravel() == k + 1].mean())
        near = min(room.landmarks, key=lambda each: each.latest.beyond(middle), default=None)
        patches.append(
            joined(
                f"a patch about {asking.speech.length(float(np.sqrt(sizes[k])))} across",
                asking.speech.position(asking.pose, Solid.point(middle)) if asking.pose else "",
                f"toward {asking.names.briefly(near)}" if near else "",
            )
        )
    unseen = asking.nearest_first([each for each in room.contents if each.status == "unseen"])
    sentences = [
        f"Of the open floor, the scan missed {listed(patches)}."
        if patches
        else "I found no large gap in the scanned floor.",
        f"Only one scan covers {asking.tour(unseen)}." if unseen else "",
        "I know nothing of what lies beyond the edge of the scan.",
    ]
    return asking.reply("description", sentences, unseen)
