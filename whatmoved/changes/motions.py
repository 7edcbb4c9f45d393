"""Proposing the turns and shifts that could have carried one set of points to another."""

import math
from dataclasses import dataclass, replace

import numpy as np

from whatmoved.arrays import Floats, Ints
from whatmoved.changes.evidence import Side
from whatmoved.changes.landing import land
from whatmoved.compiled import kernel
from whatmoved.geometry.boxes import UprightBox
from whatmoved.geometry.grid import bounds
from whatmoved.geometry.icp import SLIDING, UPRIGHT, Target, icp
from whatmoved.geometry.transforms import about_z, inverse, move_point, rigid, yaw_of
from whatmoved.geometry.voxels import spread, voxelize

_YAWS = 36
_VOTERS = 70
_LEAST_VOTES = 0.25  # share of the voters
_PEAKS = 4
_SAME_RISE_M = 0.04
_PULL = 0.05
_POLISH_RADII_M = (0.05, 0.04, 0.035, 0.03, 0.03)
_SLIDING_STEPS_M = ((0, -0.06, 0.06, -0.12, 0.12, -0.18, 0.18), (0, -0.02, 0.02, -0.04, 0.04))
_LEAST_SHIFT_M = 0.05


@dataclass(frozen=True, eq=False)
class Shape:
    """Points that may be one object, prepared for matching."""

    side: Side
    rows: Ints  # the points that need explaining
    sample: Ints  # an even sample of them and of the rest of their flat faces
    surroundings: Target  # what the other shape may land on: these points and any near them that may belong
    sparse: Ints  # the surroundings, thinned to one point a bin
    bin_m: float
    low: Floats  # (3,) corners of `rows`
    high: Floats
    base: float  # the height of the furniture that it stands on, or zero

    @classmethod
    def of(cls, side: Side, rows: Ints, surroundings: Ints, base: float = 0.0) -> "Shape":
        low, high = bounds(side.at(rows))
        bin_m = float(np.clip(np.linalg.norm((high - low)[:2]) / 16, 0.04, 0.12))
        # A panel slid along itself is out of place only at one end, but all of it must find a new place.
        patches = side.room.patches
        faces = np.append(patches.counts(rows) > 0.25 * patches.sizes, False)[patches.of_point[surroundings]]
        whole = np.union1d(rows, surroundings[faces])
        even = whole[voxelize(side.at(whole), 0.04).first]
        sparse = surroundings[voxelize(side.at(surroundings), bin_m).first]
        target = Target.of(side.points, side.normals, surroundings, 0.08)
        return cls(side, rows, even[spread(len(even), 2 * _VOTERS)], target, sparse, bin_m, low, high, base)

    def on(self, side: Side) -> "Shape":
        """The same points, in a later state of their side."""
        return replace(self, side=side)


def propose(source: Shape, target: Shape) -> list[Floats]:
    """(4, 4) motions about the vertical under which much of `source` lands on or around `target`."""
    voters = source.sample[spread(len(source.sample), _VOTERS)]
    center, bin_m = (source.low + source.high) / 2, target.bin_m
    tallies = [
        (
            rise,
            _vote(
                _describe(source.side, voters, center - (0, 0, center[2] + rise)),
                _describe(target.side, target.sparse, target.low * (1, 1, 0)),
                bin_m,
            ),
        )
        for rise in _rises(source, target)
    ]
    rise, tally = max(tallies, key=lambda each: each[1][:, 0].max() * (1.1 if each[0] == 0 else 1))
    votes = tally[:, 0]
    needed = max(_LEAST_VOTES * len(voters), 0.6 * votes.max())
    peaks = np.flatnonzero((votes >= np.roll(votes, 1)) & (votes > np.roll(votes, -1)) & (votes >= needed))
    chosen = set(peaks[np.argsort(-votes[peaks], kind="stable")[:_PEAKS]])
    slight = max(range(-2, 3), key=lambda step: votes[step] - 0.1 * abs(step))  # most real moves barely turn
    if votes[slight] >= needed:
        chosen.add(slight % _YAWS)
    motions = []
    for step in sorted(chosen):
        rotation = about_z(step * math.tau / _YAWS)
        landing = np.array([target.low[0] + tally[step, 1], target.low[1] + tally[step, 2], center[2] + rise])
        radii = (2 * bin_m, 1.5 * bin_m, 1.5 * bin_m, 0.06, 0.05, 0.04)
        motions.append(
            settle(
                source.side,
                source.sample,
                target.surroundings,
                rigid(rotation, landing - rotation @ center),
                radii,
            )
        )
    return motions


def settle(
    side: Side,
    rows: Ints,
    target: Target,
    motion: Floats,
    radii_m: tuple[float, ...],
    *,
    turning: bool = True,
) -> Floats:
    """Refine a motion of some points onto a surface, keeping them upright."""
    freedom = UPRIGHT if turning else SLIDING
    return icp(side.at(rows), side.normals.take(rows, axis=0), target, motion, radii_m, freedom, _PULL)


def polish(before: Side, after: Side, old: Ints, new: Ints, motion: Floats) -> Floats:
    """Refine a motion on the whole object."""
    target = Target.of(after.points, after.normals, new, 0.08)
    return settle(before, old[spread(len(old), 400)], target, motion, _POLISH_RADII_M)


def end_to_end(source: Shape, target: Shape, motion: Floats) -> Floats:
    """Correct how far a long object slid. Its faces fit at any distance, and only its ends tell."""
    old, new = (shape.rows[spread(len(shape.rows), 300)] for shape in (source, target))
    box = UprightBox.around(source.side.at(old))
    shift = move_point(motion, box.center) - box.center

    def merit(candidate: Floats) -> int:
        hits, clashes = _tally(source.side, target.side, old, new, candidate)
        return hits - 2 * clashes

    axes = about_z(box.yaw_rad).T[:2]
    along = axes[np.abs(axes @ shift).argmax()]
    best = max((motion, rigid(None, shift)), key=merit)
    for steps_m in _SLIDING_STEPS_M:
        best = max([rigid(None, along * step) @ best for step in steps_m], key=merit)
    return best


def _tally(before: Side, after: Side, old: Ints, new: Ints, motion: Floats) -> tuple[int, int]:
    """The hits and the clashes of two views of an object, each carried to the other's visit."""
    both = land(before, after, old, motion), land(after, before, new, inverse(motion))
    return sum(int(each.hits.sum()) for each in both), sum(int(each.clashes.sum()) for each in both)


def least_turn(before: Side, after: Side, old: Ints, new: Ints, box: UprightBox, motion: Floats) -> Floats:
    """Of the motions that a round or boxy object fits equally well, the one that turns it least."""
    yaw = yaw_of(motion)
    smaller = {0.0, math.remainder(yaw, math.pi / 2), math.remainder(yaw, math.pi)}
    turns = sorted((turn for turn in smaller if abs(turn) < abs(yaw) - math.radians(10)), key=abs)
    if not turns:
        return motion
    old, back = old[spread(len(old), 300)], new[spread(len(new), 300)]
    target = Target.of(after.points, after.normals, new, 0.08)
    hits, clashes = _tally(before, after, old, back, motion)
    for turn in turns:
        start = rigid(about_z(turn), move_point(motion, box.center) - about_z(turn) @ box.center)
        candidate = settle(before, old, target, start, _POLISH_RADII_M, turning=turn != 0)
        its_hits, its_clashes = _tally(before, after, old, back, candidate)
        if its_hits >= 0.93 * hits and its_clashes <= clashes + 3:
            return candidate
    return motion


def is_noticeable(box: UprightBox, motion: Floats, tolerance_m: float) -> bool:
    """Whether a motion carries the box's farthest corner beyond the scans' own error."""
    return box.farthest_shift(motion) >= _LEAST_SHIFT_M + tolerance_m


def is_levitation(box: UprightBox, motion: Floats) -> bool:
    """Whether a motion raises or lowers a thing through its own place. It has then changed its height."""
    *sideways, rise = np.abs(move_point(motion, box.center) - box.center)
    return bool(_LEAST_SHIFT_M < rise < box.size[2] and math.hypot(*sideways) < box.size[:2].max() / 2)


def _rises(source: Shape, target: Shape) -> list[float]:
    """Changes of height to try: none, or what brings the bottoms or the tops together."""
    rises = [0.0] if source.low[2] < target.high[2] and target.low[2] < source.high[2] else []
    heights = sorted([source.high[2] - source.low[2], target.high[2] - target.low[2]])
    if heights[1] < 1.6 * heights[0] + 0.05:
        for rise in (target.high[2] - source.high[2], target.low[2] - source.low[2]):
            if all(abs(rise - other) > _SAME_RISE_M for other in rises):
                rises.append(float(rise))
    return rises or [float(target.low[2] - source.low[2])]


def _describe(side: Side, rows: Ints, origin: Floats) -> Floats:
    """(M, 9) position from `origin`, normal and tint."""
    return np.hstack([side.at(rows) - origin, side.normals[rows], side.tints[rows]], dtype=np.float32)


@kernel
def _vote(source: Floats, target: Floats, bin_m: float) -> Floats:
    """(yaws, 3): for each turn, the most source points that a shift lands on look-alikes, and the shift."""
    pairs = np.empty((len(source) * len(target), 2), np.uint32)
    count, reach = 0, 0.0
    for i in range(len(source)):
        reach = max(reach, math.hypot(source[i, 0], source[i, 1]))
        for j in range(len(target)):
            if (
                abs(source[i, 2] - target[j, 2]) < 0.6 * bin_m
                and abs(abs(source[i, 5]) - abs(target[j, 5])) < 0.5
            ):
                discord = 0.0
                for k in range(6, 9):
                    discord += (source[i, k] - target[j, k]) ** 2
                pairs[count, 0], pairs[count, 1] = i, j
                count += discord < 1
    x0 = y0 = x1 = y1 = 0.0
    for j in range(len(target)):
        x0, x1, y0, y1 = (
            min(x0, target[j, 0]),
            max(x1, target[j, 0]),
            min(y0, target[j, 1]),
            max(y1, target[j, 1]),
        )
    x0, y0 = x0 - reach - bin_m, y0 - reach - bin_m
    shape = (int((x1 + reach - x0) / bin_m) + 3, int((y1 + reach - y0) / bin_m) + 3)
    votes, last_voter = np.empty(shape, np.int32), np.empty(shape, np.int32)
    best = np.zeros((_YAWS, 3))
    for step in range(_YAWS):
        cos, sin = math.cos(step * math.tau / _YAWS), math.sin(step * math.tau / _YAWS)
        votes.fill(0)
        last_voter.fill(-1)
        for pair in range(count):
            i, j = pairs[pair, 0], pairs[pair, 1]
            facing = (cos * source[i, 3] - sin * source[i, 4]) * target[j, 3] + source[i, 5] * target[j, 5]
            if abs(facing + (sin * source[i, 3] + cos * source[i, 4]) * target[j, 4]) < 0.6:
                continue
            u = np.uint32((target[j, 0] - cos * source[i, 0] + sin * source[i, 1] - x0) / bin_m)
            v = np.uint32((target[j, 1] - sin * source[i, 0] - cos * source[i, 1] - y0) / bin_m)
            votes[u, v] += last_voter[u, v] != i
            last_voter[u, v] = i
        for a in range(1, shape[0] - 1):
            for b in range(1, shape[1] - 1):
                # A surface near the edge of a bin votes for its neighbour.
                total = votes[a, b] + 0.12 * (
                    votes[a - 1, b] + votes[a + 1, b] + votes[a, b - 1] + votes[a, b + 1]
                )
                if total > best[step, 0]:
                    best[step, 0], best[step, 1], best[step, 2] = (
                        total,
                        x0 + (a + 0.5) * bin_m,
                        y0 + (b + 0.5) * bin_m,
                    )
    return best
