"""Accuracy on pairs whose truth is known: newly simulated, or saved in a folder."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

import whatmoved
from datagen.folders import read_truth
from datagen.pairs import KINDS, simulate_different_rooms, simulate_empty_room, simulate_pair
from datagen.truth import TrueObject, Truth
from training.bench.report import Report, number, progress, table
from training.bench.saved import saved_pairs
from training.scoring import PairScore, Summary, score_pair, summarize
from whatmoved.errors import AlignmentError
from whatmoved.scan import Scan
from whatmoved.schemas import Change, Comparison

MUST_REFUSE: dict[str, Callable[[int], tuple[Scan, Scan]]] = {
    "different": simulate_different_rooms,
    "same-shell": partial(simulate_different_rooms, same_shell=True),
    "empty": simulate_empty_room,
}
ALL_KINDS = (*KINDS, *MUST_REFUSE)


class Refusals(BaseModel):
    pairs: int
    refused: int


class AccuracyReport(Report):
    source: str
    scores: dict[str, Summary] = Field(default_factory=dict)
    refusals: dict[str, Refusals] = Field(default_factory=dict)  # of pairs with no one right alignment
    mistakes: list[str] = Field(default_factory=list)

    def text(self) -> str:
        header = ["", "Pairs", "Aligned", "Precision", "Recall", "F1", "False a pair", "Distance error, cm"]
        scores = [
            [
                name,
                score.pairs,
                number(score.aligned_share, ".0%"),
                *(number(ratio, ".3f") for ratio in (score.precision, score.recall, score.f1)),
                number(score.false_per_pair, ".2f"),
                number(score.median_distance_error_m, ".1f", scale=100),
            ]
            for name, score in self.scores.items()
        ]
        refusals = [[name, count.pairs, count.refused] for name, count in self.refusals.items()]
        sections = [self.source]
        if scores:
            sections.append(table(header, scores))
        if refusals:
            sections.append(table(["Must be refused", "Pairs", "Refused"], refusals))
        if self.mistakes:
            sections.append("\n  ".join(["Mistakes", *self.mistakes]))
        return "\n\n".join(sections)

    def score(self, name: str, before: Scan | Path, after: Scan | Path, truth: Truth) -> PairScore:
        """Compare and score one pair, and note its mistakes."""
        score = score_pair(_compare(name, before, after), truth)
        self.mistakes += [f"{name}: {mistake}" for mistake in _mistakes(score)]
        return score


def _compare(name: str, before: Scan | Path, after: Scan | Path) -> Comparison | None:
    progress(f"Comparing {name}")
    try:
        return whatmoved.compare(before, after)
    except AlignmentError:
        return None


def _describe(change: Change | TrueObject) -> str:
    distance = f" {change.distance_m:.2f} m" if change.distance_m is not None else ""
    place = next(box.center for box in (change.after, change.before) if box)
    return f"{change.label or 'object'} {change.kind}{distance} at ({', '.join(f'{x:.2f}' for x in place)})"


def _mistakes(score: PairScore) -> Iterable[str]:
    if score.alignment_error_m is None:
        yield "refused"
        return
    if not score.aligned:
        yield f"misaligned by {score.alignment_error_m:.2f} m"
    for verdict, changes in (("missed", score.missed), ("wrong", score.wrong), ("false", score.false)):
        yield from (f"{verdict}, {_describe(change)}" for change in changes)


def on_simulated(kinds: Sequence[str], seeds: range) -> AccuracyReport:
    report = AccuracyReport(source=f"Simulated rooms, seeds {seeds[0]} to {seeds[-1]}")
    for kind in kinds:
        if kind in MUST_REFUSE:
            accepted = [seed for seed in seeds if _compare(f"{kind}-{seed}", *MUST_REFUSE[kind](seed))]
            report.refusals[kind] = Refusals(pairs=len(seeds), refused=len(seeds) - len(accepted))
            report.mistakes += [f"{kind}-{seed}: not refused" for seed in accepted]
        else:
            pairs = ((seed, simulate_pair(seed, kind)) for seed in seeds)
            scores = [report.score(f"{kind}-{seed}", p.before, p.after, p.truth) for seed, p in pairs]
            report.scores[kind] = summarize(scores)
    return report


def on_saved(root: Path) -> AccuracyReport:
    """Folders are grouped by name without a trailing number, so `plain-1` and `plain-2` score together."""
    report = AccuracyReport(source=f"Pairs saved in {root}")
    pairs = [(before, after, read_truth(before.parent)) for before, after in saved_pairs(root)]
    groups: dict[str, list[PairScore]] = {}
    for before, after, truth in pairs:
        name = before.parent.resolve().name
        groups.setdefault(name.rstrip("-0123456789") or "pairs", []).append(
            report.score(name, before, after, truth)
        )
    if len(groups) > 1:
        groups["all together"] = [score for scores in groups.values() for score in scores]
    report.scores = {name: summarize(scores) for name, scores in groups.items()}
    return report
