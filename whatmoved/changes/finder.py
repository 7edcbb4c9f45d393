"""The stages of change finding, each working on what the ones before left."""

from whatmoved.changes.bodies import overlapping_bodies
from whatmoved.changes.evidence import weigh
from whatmoved.changes.finding import Finding
from whatmoved.changes.labelled import find_labelled, with_labels
from whatmoved.changes.leftovers import find_leftovers
from whatmoved.changes.moves import find_moves, find_slides, likely_pairs, two_faced_pairs
from whatmoved.changes.pieces import find_pieces, what_is_left
from whatmoved.changes.traits import Traits
from whatmoved.compiled import in_parallel
from whatmoved.prepare import Room

_ROUNDS = 3  # a piece that holds several objects gives up one each round


def find_changes(before: Room, after: Room) -> list[Finding]:
    """Every object that changed or could not be checked, and every labelled one that stayed."""
    old, new = weigh(before, after)
    labelled, old, new = find_labelled(old, new)
    old_pieces, new_pieces = in_parallel(find_pieces, (old, new))

    def take(moves: list[Finding]) -> list[Finding]:
        nonlocal old, new, old_pieces, new_pieces
        if moves:
            old, new = old.without(move.before for move in moves), new.without(move.after for move in moves)
            old_pieces, new_pieces = what_is_left(old, old_pieces), what_is_left(new, new_pieces)
        return [move for move in moves if move.kind != "unchanged"]

    findings = take(find_slides(old, new, overlapping_bodies(old, new, old_pieces, new_pieces)))
    tried: set[tuple[Traits, Traits]] = set()
    for _ in range(_ROUNDS):
        pairs = [pair for pair in likely_pairs(old_pieces, new_pieces) if pair not in tried]
        tried.update(pairs)
        findings += take(find_moves(old, new, pairs))
    findings += take(find_moves(old.colorless(), new.colorless(), two_faced_pairs(old_pieces, new_pieces)))
    return with_labels(before, after, labelled, findings + find_leftovers(old, new, old_pieces, new_pieces))
