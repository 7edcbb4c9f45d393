"""What happened to one thing, in a sentence or three."""

from whatmoved.answers.asking import Asking
from whatmoved.answers.room import Thing
from whatmoved.answers.speech import sentence
from whatmoved.wording import LEAST_SHIFT_M, LEAST_TURN_DEG, rotation


def motion(asking: Asking, thing: Thing) -> str:
    metres, degrees = thing.item.distance_m or 0, thing.item.rotation_deg or 0
    if thing.has_swung:
        return f"swung {rotation(degrees)}"
    if metres < LEAST_SHIFT_M and round(degrees):
        return f"turned {rotation(degrees)} on the spot"
    has_turned = abs(degrees) >= LEAST_TURN_DEG and not asking.speech.is_short
    return f"moved {asking.speech.length(metres)}" + f" and turned {rotation(degrees)}" * has_turned


def news(thing: Thing) -> str:
    """Empty for one that has not changed."""
    return {
        "moved": "which has moved",
        "added": "which is new",
        "altered": "which has changed shape",
        "unseen": "which may be new",
    }.get(thing.status, "")


def story(asking: Asking, thing: Thing) -> str:
    # A description is long enough as it is, and the place that follows tells it from the others.
    name = asking.names.of(thing) if thing.noun else asking.names.briefly(thing)
    is_short = asking.speech.is_short
    is_, was = asking.names.verb(thing, past=False), asking.names.verb(thing, past=True)
    it, has = ("They", "have") if is_ == "are" else ("It", "has")
    old, new = (asking.place(thing, past) if thing.at(past) else "" for past in (True, False))
    match thing.status:
        case "moved" if is_short:
            return sentence(f"{name} {motion(asking, thing)}, and {is_} now {new}")
        case "moved" if old == new:
            return f"{sentence(f'{name} {motion(asking, thing)}')} {it} {is_} still {new}."
        case "moved":
            return f"{sentence(f'{name} {motion(asking, thing)}')} {it} {was} {old}. {it} {is_} now {new}."
        case "added":
            return sentence(f"{asking.names.a(thing)} {has} appeared {new}")
        case "removed":
            return f"{sentence(f'{name} {is_} gone')} {it} {was} {old}."
        case "altered":
            return f"{sentence(f'{name} {has} changed shape')} {it} {is_} still {new}."
        case "unseen" if thing.after is None:
            return f"{sentence(f'{name} {was} {old}')} The later scan did not cover that part."
        case "unseen":
            return f"{sentence(f'{name} {is_} {new}')} The earlier scan did not cover that part."
    return f"{sentence(f'{name} {has} not changed')} {it} {is_} {new}."
