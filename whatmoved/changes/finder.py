"""The stages of change finding, each working on what the ones before left."""

from whatmoved.changes.evidence import weigh
from whatmoved.changes.finding import Finding
from whatmoved.changes.leftovers import find_leftovers
from whatmoved.changes.moves import find_moves
from whatmoved.prepare import Room


def find_changes(before: Room, after: Room) -> list[Finding]:
    old, new = weigh(before, after)
    moves, old, new = find_moves(old, new)
    return moves + find_leftovers(old, new)
