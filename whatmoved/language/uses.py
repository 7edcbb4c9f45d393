"""Everyday knowledge of what things are for, and of which rooms hold them."""

from collections.abc import Iterable
from dataclasses import dataclass

from whatmoved.language.nouns import family, kinds
from whatmoved.language.words import noun_of, stem


@dataclass(frozen=True)
class Use:
    purpose: str  # completes "something to ..."
    cues: str  # alternatives, each some words that must all be in the question
    nouns: str

    def fits(self, noun: str) -> bool:
        return _is_among(noun, self.nouns)


USES = (
    Use("sit on", "sit, seat, rest, relax", "seat, bed"),
    Use("lie on", "lie, sleep, nap, lay down", "bed, sofa, mattress"),
    Use("rest your head on", "rest head, lean, hug, cuddle", "pillow"),
    Use("rest your feet on", "rest feet, put feet", "ottoman, stool"),
    Use("put things on", "put, set, place", "table, desk, nightstand, counter, shelf, cabinet, dresser"),
    Use("work at", "work, write, study, work computer, use laptop", "desk, table"),
    Use("eat at", "eat, dine, dining, dinner, meal", "table, counter"),
    Use("store things in", "store, storage, keep, hold, put away, organize", "storage, container"),
    Use("keep clothes in", "store clothes, keep clothes, put clothes", "wardrobe, dresser, chest, coat rack"),
    Use("keep books in", "store book, keep book, put book, hold book", "shelf, cabinet"),
    Use("keep food cold", "store food, keep food, cold, chill, cool food", "refrigerator, freezer"),
    Use("hang things on", "hang", "rack, hanger, wardrobe"),
    Use("give light", "light, illuminate, illumination, brighten", "light"),
    Use("block the light", "block light, block sunlight, block sun, block view, privacy", "curtain, blind"),
    Use("let in air or daylight", "air, ventilate, ventilation, daylight, look outside", "window, fan"),
    Use("keep you warm", "warm, keep warm, heat, warmth", "heater, fireplace, blanket"),
    Use("keep you cool", "cool, keep cool", "fan, air conditioner"),
    Use("cover yourself with", "cover, cover sit, cover myself", "blanket"),
    Use("cook with", "cook, bake, heat food, warm food, prepare food", "stove, oven, microwave, toaster"),
    Use("boil water", "boil, tea, heat water", "kettle, stove, microwave"),
    Use("make coffee", "coffee, brew", "coffee machine, kettle"),
    Use("drink from", "drink", "cup, glass, bottle"),
    Use("wash at", "wash, water, clean hand, brush teeth", "sink"),
    Use("wash dishes", "wash dish, clean dish", "sink, dishwasher"),
    Use("wash clothes", "wash clothes, laundry, clean clothes", "washing machine"),
    Use("bathe in", "bathe, shower, bath, wash myself", "shower, bathtub"),
    Use("dry yourself with", "dry, wipe", "towel, hand dryer"),
    Use("dry clothes", "dry clothes, dry laundry", "dryer, drying rack, heater"),
    Use("clean with", "clean, sweep", "vacuum cleaner, broom, mop"),
    Use(
        "throw rubbish in", "throw, dispose, discard, trash, rubbish, garbage, waste, put trash", "trash can"
    ),
    Use("watch", "watch, view, entertainment, movie, video, tv", "screen, computer, projector"),
    Use("listen to", "listen, music, sound", "speaker, radio, musical instrument"),
    Use("play with", "play", "toy, ball, musical instrument"),
    Use("read", "read", "book, magazine, newspaper"),
    Use("see yourself in", "reflection, see myself, look myself, appearance", "mirror"),
    Use("tell the time", "time", "clock"),
    Use("decorate the room", "decorate, decoration, decorative", "decoration, plant"),
    Use("carry things in", "carry, pack", "bag, basket, box"),
    Use("climb on", "climb, reach high, step", "ladder"),
    Use("charge things at", "charge, plug, power", "socket"),
    Use("print with", "print", "printer"),
    Use("exercise with", "exercise, work out, workout", "treadmill, bicycle"),
)

# What each kind of room holds: things that nearly settle it, then things that only hint at it.
_ROOMS = {
    "bedroom": ("bed", "wardrobe, nightstand, dresser"),
    "kitchen": (
        "stove, oven, dishwasher",
        "refrigerator, counter, kitchen cabinet, microwave, toaster, sink",
    ),
    "bathroom": ("toilet, bathtub, shower, bidet", "sink, towel, bath cabinet, mirror"),
    "living room": ("sofa", "tv, coffee table, armchair, tv stand, fireplace, ottoman"),
    "office": ("desk", "office chair, monitor, computer, printer, filing cabinet, whiteboard"),
    "dining room": ("", "table, chair, sideboard"),
    "laundry room": ("", "washing machine, dryer, laundry basket, ironing board, drying rack"),
}


def use_named(words: Iterable[str]) -> Use | None:
    """The use whose longest cue is among the words; of equals, the one that is mentioned first."""
    stems = [stem(word) for word in words]
    found = [
        (-len(cue), stems.index(cue[0]), k)
        for k, use in enumerate(USES)
        for cue in ([stem(word) for word in each.split()] for each in use.cues.split(","))
        if set(cue) <= set(stems)
    ]
    return USES[min(found)[2]] if found else None


def room_types(nouns: Iterable[str]) -> list[tuple[str, int, list[str]]]:
    """Each kind of room that two hints or one telling thing speak for, with its score and those nouns."""
    nouns, ranked = list({family(noun): noun for noun in nouns}.values()), []
    for room, (telling, hinting) in _ROOMS.items():
        strong, weak = (
            [noun for noun in nouns if family(noun) in _nouns(each)] for each in (telling, hinting)
        )
        if (score := 3 * len(strong) + len(weak)) >= 2:
            ranked.append((room, score, strong + weak))
    return sorted(ranked, key=lambda each: -each[1])


def _nouns(listed: str) -> set[str]:
    return {family(noun_of(each)) for each in listed.split(",") if each}


def _is_among(noun: str, listed: str) -> bool:
    return not _nouns(listed).isdisjoint(kinds(noun))
