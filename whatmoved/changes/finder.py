"""The stages of change finding, each working on what the ones before left."""

from dataclasses import replace

from whatmoved.changes.bodies import overlapping_bodies
from whatmoved.changes.evidence import Side, weigh
from whatmoved.changes.finding import Finding
from whatmoved.changes.instances import names_conflict
from whatmoved.changes.labelled import find_labelled, with_labels
from whatmoved.changes.leftovers import find_leftovers
from whatmoved.changes.moves import find_moves, find_slides, likely_pairs, two_faced_pairs
from whatmoved.changes.pieces import find_pieces, what_is_left
from whatmoved.changes.traits import Traits
from whatmoved.compiled import in_parallel
from whatmoved.prepare import Room

_ROUNDS = 3  # a piece that holds several objects gives up one each round
_DISPLACED = ("moved", "added", "removed")
_STUCK_OUT = 0.08  # share of an object's points
_FLOOR_GAP_M = 0.06


def find_changes(before: Room, after: Room) -> list[Finding]:
    """Every object that changed or could not be checked, and every labelled one that stayed."""
    if names_conflict(before, after):
        before, after = replace(before, labels={}), replace(after, labels={})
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
    findings += find_leftovers(old, new, old_pieces, new_pieces)
    findings = with_labels(before, after, labelled, findings)
    return [_to_the_floor(_if_replaced(each, findings, old, new), after.has_floor) for each in findings]


def _if_replaced(finding: Finding, findings: list[Finding], old: Side, new: Side) -> Finding:
    """An object whose place is hidden by what now fills it is gone, if the part that stuck out is."""
    if finding.kind != "unseen":
        return finding
    is_before, sighting = finding.after is None, finding.latest
    others = (each.after if is_before else each.before for each in findings if each.kind in _DISPLACED)
    filled = any(other.box.holds(sighting.box.center[None])[0] for other in others if other)
    if not filled or (old if is_before else new).gone[sighting.rows].mean() < _STUCK_OUT:
        return finding
    return replace(finding, kind="removed" if is_before else "added", confidence=0.7)


def _to_the_floor(finding: Finding, has_floor: bool) -> Finding:
    """Give back to a box the lowest centimetres, which were taken for floor."""
    gap_m = min(each.box.bottom for each in (finding.before, finding.after) if each)
    if not has_floor or not 0 < gap_m < _FLOOR_GAP_M:
        return finding
    before, after = (
        each and replace(each, box=each.box.lowered(gap_m)) for each in (finding.before, finding.after)
    )
    return replace(finding, before=before, after=after)
