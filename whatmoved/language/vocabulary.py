"""The words that carry a question's grammar and its cues, each with a tag and a value.

In a pattern, `(a|b)` is a choice and `[a|b]` an optional one. The longest match wins.
"""

import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto

from whatmoved.language.words import NUMBERS, ORDINALS


class Tag(Enum):
    # What phrases are made of
    NOUN = auto()
    WORD = auto()  # one that is not known
    THING = auto()
    PRONOUN = auto()
    ONE = auto()
    ID = auto()
    ROOM = auto()
    ARTICLE = auto()
    NUMBER = auto()
    ORDINAL = auto()
    COLOR = auto()
    SIZE = auto()
    HEIGHT = auto()
    SHAPE = auto()
    UNSEEABLE = auto()  # a quality that no scan shows
    STATUS = auto()
    SIDE = auto()  # of the person
    OUTERMOST = auto()  # "the left one"
    HOUR = auto()
    RELATION = auto()
    SPOT = auto()
    RANGE = auto()  # "within 2 metres" has the value "<2.0"
    # Grammar
    AUXILIARY = auto()
    ASKS = auto()
    THERE = auto()
    THAT = auto()
    ME = auto()
    JOINER = auto()
    COMMA = auto()
    NOT = auto()
    TO = auto()
    FROM = auto()
    VERSUS = auto()
    WHEN = auto()
    OLD_PLACE = auto()
    POSTURE = auto()
    FACING = auto()
    FILLER = auto()
    # Cues to the topic
    CUE = auto()
    ATTRIBUTE = auto()


_MY = "(my|your|our)"
_ME = "(me|you|us)"
_I_AM = "(i am|you are|am i|are you|i was|i)"
_OLD = "(original|old|previous|former|initial|earlier|prior|past|usual|last|starting|proper|right|normal)"
_PLACE = "(position|location|place|spot|state|condition|arrangement|placement|setup|layout|configuration)"
_PLACES = "(positions|locations|places|spots)"
_PATH = "(path|route|way|walkway|pathway)"
_BODY = ("ankle", "knee", "waist", "chest", "head")
_BESIDE = "[directly|straight|right|immediately|just]"
_CHANGES = (
    "(changes|alteration|alterations|modification|modifications|adjustment|adjustments|update|updates|"
    "revision|revisions|transformation|transformations|difference|differences|rearrangements|movements)"
)

_TABLE: dict[Tag, dict[str, str]] = {
    Tag.THING: {
        "one": "addition, thing, object, item, anything, something, piece",
        "many": "additions, things, objects, items, everything, stuff, pieces, belongings",
        "place": "somewhere, anywhere, (a|any|some) (place|spot|way|space|area|surface|source|means), places",
    },
    Tag.PRONOUN: {"one": "it, its, (this|that) (one|thing|object)", "many": "they, them, their, both"},
    Tag.ONE: {"one": "one", "many": "ones"},
    Tag.ROOM: {
        "": "room, scene, space, area, surroundings, environment, scan, scans, house, home, apartment, "
        "(this|the) place",
        "kitchen": "kitchen", "bedroom": "bedroom", "bathroom": "bathroom, restroom", "office": "office, "
        "study",
        "living room": "living room, lounge, sitting room", "dining room": "dining room",
        "laundry room": "laundry room, utility room",
    },
    Tag.ARTICLE: {
        "the": f"the, this, these, those, {_MY}, what looks like (a|an), all [of] [the]",
        "a": "a, an, any, some, another, every, each, any of the, one of the, at least one",
    },
    Tag.NUMBER: {str(k): word for k, word in enumerate(NUMBERS) if k > 1},
    Tag.ORDINAL: {**{str(k): word for k, word in enumerate(ORDINALS, 1)}, "-1": "last"},
    Tag.COLOR: {
        name: f"[light|dark|pale|bright|deep] ({words}) [colored|coloured]"
        for name, words in {
            "black": "black", "white": "white", "grey": "grey|gray|silver", "red": "red|maroon|crimson",
            "orange": "orange", "yellow": "yellow|gold|golden", "green": "green|olive",
            "blue": "blue|navy|teal|turquoise|cyan", "purple": "purple|violet|lilac", "pink": "pink|magenta",
            "brown": "brown", "beige": "beige|tan|cream",
        }.items()
    },
    Tag.SIZE: {
        "big": "big, large, huge", "small": "small, little, tiny", "tall": "tall, high", "low": "low, short",
        "wide": "wide, broad, long", "narrow": "narrow, thin, slim",
        "biggest": "bigger, biggest, larger, largest", "smallest": "smaller, smallest",
        "tallest": "taller, tallest", "lowest": "lower, lowest, shorter, shortest",
        "highest": "higher, highest, upper", "widest": "wider, widest, longer, longest",
        "narrowest": "narrower, narrowest, thinner, thinnest",
    },
    Tag.HEIGHT: {
        **{f"{part} high": f"{part} high" for part in _BODY},
        **{f"at {part} height": f"at {part} (height|level)" for part in _BODY},
        "above head height": "above head height, overhead",
        "taller than a person": "taller than a person",
    },
    Tag.SHAPE: {
        "round": "round, circular, oval, cylindrical", "square": "square", "rectangular": "rectangular, "
        "oblong",
        "L-shaped": "l shaped",
    },
    Tag.UNSEEABLE: {
        "material": "wooden, wood, metal, metallic, plastic, leather, fabric, ceramic, steel, marble, stone, "
        "velvet, wicker, soft, hard, padded",
        "state": "open, opened, closed, shut, locked, unlocked, off, on or off, (switched|turned) (on|off), "
        "plugged in, working, functional, running, broken, empty, full, dirty, wet, hot, lit, messy, tidy",
    },
    Tag.STATUS: {
        "moved": "moved, move, moves, shifted, shift, relocated, displaced, repositioned, rearranged, "
        "pushed, "
        "dragged, slid, go, went, travel, travelled, traveled, out of place, "
        "(changed|change|changes) [in] [its|their|the] (position|location|place|positions|places)",
        "turned": "turned, turn, rotated, rotate",
        "changed": "changed, change, altered, modified, adjusted, updated, revised, transformed, different",
        "removed": "removed, missing, gone, disappeared, disappear, vanished, taken [away|out], lost, "
        "(go|went|gone) missing, no longer (here|there|present)",
        "added": "added, new, newly (added|placed), appeared, appear, additional, "
        "brought in",
        "unchanged": "unchanged, unmoved, stationary, untouched, remaining, "
        "[remained|stayed|still] in place, "
        f"(remained|stayed|remain|stay) [put|unchanged], [remained|stayed|still] in the same {_PLACE}, "
        f"[still] where (it was|they were|i left it), still in its [{_OLD[1:-1]}] {_PLACE}",
    },
    Tag.SIDE: {
        "left": f"{_BESIDE} (on|to|at|from) ({_MY[1:-1]}|the) left [hand] [side], {_MY} left [side], "
        f"[on the|to the] left [side] of {_ME}",
        "right": f"{_BESIDE} (on|to|at|from) ({_MY[1:-1]}|the) right [hand] [side], {_MY} right [side], "
        f"[on the|to the] right [side] of {_ME}",
        "front": f"{_BESIDE} in front [of me|of you|of us], {_BESIDE} ahead [of me|of you], "
        f"(to|at|on|in) {_MY} front, {_I_AM} (facing|looking at), before me",
        "back": f"{_BESIDE} behind {_ME}, (to|at|on) {_MY} (back|rear), behind my back",
        **{
            f"{depth} {side}": f"(on|to|at|in) ({_MY[1:-1]}|the) ({words} {side}|{side} {words})"
            for depth, words in (("front", "front"), ("back", "back"))
            for side in ("left", "right")
        },
    },
    Tag.OUTERMOST: {
        "left": "left, leftmost, left hand", "right": "right, rightmost, right hand", "middle": "middle, "
        "central",
    },
    Tag.RELATION: {
        "on": "on, onto, upon, on top of, atop, supported by, held by, covering, (hanging|hung) (on|from), "
        "mounted on, in the (middle|center|centre) of",
        "inside": "in, inside [of], within, into",
        "below": "under, underneath, beneath, below",
        "above": "above, over",
        "supporting": "supporting, supports, holding [up]",
        "with": "with, containing, holds, contains",
        "against": "against, (attached|connected|fixed) to, touching, leaning on, belonging to, built into",
        "near": f"near [to], {_BESIDE} (next to|beside), by, close (to|by), adjacent to, around, "
        f"alongside, at, "
        "surrounded by, (blocking|obstructing) the view (of|to)",
        "far": "far [away] from, at a distance from",
        "nearest": "(nearest|closest|nearer|closer) [to]",
        "farthest": "(farthest|furthest|farther|further|most distant|more distant) [away] [from], "
        "at the greatest distance from",
        "left_of": "[on the|to the|at the] left [side] of",
        "right_of": "[on the|to the|at the] right [side] of",
        "in_front_of": f"{_BESIDE} in front of",
        "behind": f"{_BESIDE} behind, [at the|in] back of, beyond",
        "between": "[in] between",
        "aligned": "(aligned|aligns|in line|lined up|in a row|in alignment) with",
    },
    Tag.SPOT: {
        "near": f"nearby, close by, near here, in ({_MY[1:-1]}|the) vicinity, within [my] reach",
        "under": f"{_I_AM} [currently|now] (sitting|seated|lying|sat|resting) (on|in), i am on, you are on",
        "at hand": f"{_I_AM} [currently|now] (interacting with|using|touching|holding|standing with|at|"
        f"next to|"
        "standing at|standing by|standing next to|sitting at), interacting with me",
        "corner": "(in|at|near|by) (the|a) corner",
        "middle": "(in|at) the (middle|center|centre), in the (middle|center|centre) of (the|this) room",
    },
    Tag.AUXILIARY: {
        "present": "is, are, am, do, does",
        "past": "was, were, did",
        "perfect": "has, have, had",
        "modal": "can, could, should, would, will, might, may, must, shall",
        "": "be, been, being, get, got",
    },
    Tag.ASKS: {
        "what": "what, what (kind|kinds|sort|sorts|type|types) of, list, name, identify", "how": "how, "
        "in what (way|ways)",
        "where": "where, whereabouts, find, locate, look for, [new] (position|location|placement) (of|for)",
        "who": "who, whom, whose", "why": "why, what caused", "when": "when, (what time|how long ago)",
    },
    Tag.THERE: {
        "": "there, exist, exists, (room|scene|it) (have|contain), (i|you) (see|find|have|spot), "
        "can you (see|spot)",
    },
    Tag.THAT: {"that": "that", "which": "which"},
    Tag.ME: {
        "": "i, me, you, us, we, myself, where i (am|stand|sit) [standing|sitting], "
        f"{_MY} [current|present] (position|location|spot|viewpoint|perspective), "
        f"({_MY[1:-1]}|the) (sitting|standing) (point|position)",
    },
    Tag.JOINER: {"and": "and", "or": "or"},
    Tag.NOT: {"": "not, never"},
    Tag.TO: {"to": "to, toward, towards", "for": "for", "of": "of, about, regarding, concerning"},
    Tag.FROM: {"": "from, away from, off of"},
    Tag.VERSUS: {"": "(relative|in relation|with respect|compared|in comparison) (to|with), than"},
    Tag.WHEN: {
        "past": "before, originally, previously, formerly, initially, earlier, yesterday, last time, "
        "at first, "
        "in the past, original, previous, former, initial, used to [be|stand], (did|does) (it|they) use to, "
        "use to (be|stand), (before|prior to) [it was|they were|it|being|the|its] "
        "(moved|removed|removal|removing|move|change|changes|changed|moving), "
        "in the (first|earlier|before) scan",
        "now": "now, right now, currently, current, presently, today, still, at (present|the moment), "
        "anymore, "
        "after [being|the] (moved|move|change|changes), "
        f"[to|in|at] (its|their) (current|new|present) {_PLACE}",
    },
    Tag.OLD_PLACE: {
        "": f"(its|their) [{_OLD[1:-1]}] ({_PLACE[1:-1]}|{_PLACES[1:-1]}), "
        f"(to|from|in|relative to) the [{_OLD[1:-1]}] (position|location), "
        "where (it|they) (was|were|stood|used to be|started|belongs|belong) [before|originally]",
    },
    Tag.POSTURE: {
        "standing": "standing, stood, stands",
        "sitting": "sitting, seated, sat",
        "lying": "lying, lies, lie",
    },
    Tag.FACING: {
        "front": "facing [to|toward|towards|into], "
        "(looking|turned|pointing) (at|to|toward|towards|into|out of), "
        "(i|you) face, watching",
        "back": "facing away from, (with my|my|with) back (to|toward|towards|against), looking away from",
    },
    Tag.FILLER: {
        "": "ever, with its back, (have|need) to (go|walk|move), please, kindly, hey, hi, hello, ok, okay, "
        "thanks, thank you, so, well, just, also, then, else, "
        "(can|could|would|will) you [please], [do] you know, (tell|show|remind) me, let me know, "
        "i (want|need|wish|would like) to know, i wonder, "
        "(explain|suggest|provide|advise|specify|detail|instruct|help|give|inform) [me] [on], if, whether, "
        "here, over there, around here, present, "
        "available, visible, located, situated, positioned, placed, set, stationed, kept, hanging, leaning, "
        "resting, attached, occupy, found, seen, exactly, roughly, approximately, directly, immediately, "
        "slightly, really, "
        "very, quite, recently, lately, newly, in total, altogether, at all, total, again, too, actually, "
        "(piece|pieces) of, made, occurred, (taken|took) place, applied, done, egocentric, allocentric, "
        "away, "
        "since [then|yesterday|last time|the last scan|my last visit|i left|i was (last here|here)], "
        "while i was (away|out|gone), in (metres|meters|feet|centimetres|centimeters), "
        f"in the (current|present) (layout|setting|scene|setup|arrangement), {_MY} (eyes|head)",
    },
    Tag.CUE: {
        "restore": "rearrange, rearranging, rearrangement, restore, restoring, restored, revert, reverting, "
        "reverted, reverse, reversing, reversed, undo, undoing, undone, reposition, repositioning, reset, "
        "(reorganize|reorganise|reorganizing|reorganising|organize|organise|organizing|reorganized), "
        "arrange, arranging, return, returning, returned, tidy up, fix, belong, belongs, "
        "be (rearranged|repositioned|arranged|organized)",
        "back": "back",
        "carry": "put, putting, bring, bringing, brought, moving, carry, push, slide, place, take, changing",
        "go": "(get|go|walk|head|navigate|come|getting|going|walking|move|proceed) [back|over] (to|toward|"
        "towards), "
        f"reach, approach the, (take|guide|lead|direct|bring|walk|get) {_ME} [back] to, directions to, "
        "find my way to, (get|go) out [of here|of the room], leave [the room|this room]",
        "next step": "next (step|move), first step, (which|what) (way|direction) (should|do|must|shall) i "
        "[go|walk|turn|head|step|move], where (should|do) i (go|walk|turn|step), which way to",
        "path": f"{_MY} [familiar|usual|normal|regular|old] {_PATH}, [familiar|usual] (path|route|walkway), "
        "(in|on|along|blocking|obstructing|blocks|block|is) the way, "
        "the [usual|familiar] way (to the|ahead|out)",
        "obstacle": "obstacle, obstacles, obstruction, obstructions, hazard, hazards, danger, dangers, "
        "dangerous, (trip|stumble) [over|on], (bump|walk|run|crash) into, (hit|bump|bang) my head [on], "
        "(watch|look) out [for], careful [of|about], warning, warnings, safe, safely, "
        "unobstructed, (can|may|could) i (walk|go|move|carry on) [straight] (ahead|forward|on)",
        "block": "block, blocks, blocking, blocked, obstruct, obstructs, obstructing, obstructed, clear",
        "count": "how many, number of, count",
        "distance": "how (far|close|near|distant) [away|off], [new] distance, "
        "how many (metres|meters|feet|centimetres|centimeters|steps|paces)",
        "amount": "[by] how much",
        "apart": "apart, each other, one another",
        "turn": "how many degrees, (what|which) angle, rotation",
        "direction": "[new] direction, directions, bearing, (which|what) (way|side|hour), "
        "clock (position|direction), "
        "what oclock",
        "relation": "relationship, relation, relationships, arranged",
        "changes": f"{_CHANGES}, (any|a|what|which|the|what kind of) change, happened, happen, become of, "
        "became of, undergone, undergo, underwent",
        "describe": "describe, description, (look|looks) like, appearance, tell me [more] about, "
        "look around, "
        "overview, what (can|do) (i|you) see",
        "room type": "(what|which) [kind of|type of|sort of] room, room type, "
        "(kind|type|sort) of (room|place), "
        "what is this (room|place) [used] [for]",
        "where am i": "where am i, (which way|what direction|which direction) am i facing",
        "suits": "(suitable|good|useful|used|usable|meant|appropriate|designed) for, "
        "(purpose|function|use) of, "
        "be used (to|for|as), i do with, [can|could] (i|you) [can|could] use",
        "most": "the most, most, the (farthest|furthest) distance",
        "least": "the least, least",
    },
    Tag.ATTRIBUTE: {
        "color": "color, colour, colors, colours, hue",
        "shape": "shape, shapes",
        "size": "size, sizes, dimensions, measurements, how (big|large|small)",
        "height": "height, how (tall|high|low)",
        "width": "width, length, depth, how (wide|long|deep|narrow|thick)",
        "material": "material, materials, made (of|from|out of), texture, feel like",
        "state": "state of, status, condition of, what state",
        "weight": "weight, weigh, how heavy",
        "temperature": "temperature, how (hot|warm|cold)",
        "history": "brand, price, cost, age, how old, owner, worth, smell, written, say, says",
    },
}  # fmt: skip

_GROUP = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")


def _expand(pattern: str) -> Iterator[str]:
    if (group := _GROUP.search(pattern)) is None:
        yield pattern
        return
    choices = group[1].split("|") if group[1] is not None else ["", *group[2].split("|")]
    for choice in choices:
        yield from _expand(pattern[: group.start()] + choice + pattern[group.end() :])


PHRASES: dict[tuple[str, ...], tuple[Tag, str]] = {
    tuple(phrase.split()): (tag, value)
    for tag, values in _TABLE.items()
    for value, patterns in values.items()
    for phrase in itertools.chain.from_iterable(map(_expand, patterns.split(",")))
}
