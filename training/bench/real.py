"""Results on real scan pairs, where at most a point on each added object is known."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from scipy.optimize import linear_sum_assignment

import whatmoved
from training.bench.report import Report, number, progress, table
from training.bench.saved import saved_pairs
from training.scoring import NEAR_BOX_M, distance_to_box
from whatmoved.errors import AlignmentError, InvalidRequestError
from whatmoved.schemas import Change, Vector, explain


class AddedObject(BaseModel):
    label: str
    point: Vector  # in the after scan, whose up axis must be Z


class _TruthFile(BaseModel):
    added: list[AddedObject] | None = None


class Finds(BaseModel):
    """How the added objects fared. Neighbours that are reported as one count as found, but not separately."""

    objects: int
    found: int
    found_separately: int  # when each report may stand for only one object
    missed: list[str]
    other_reports: int


class RealResult(BaseModel):
    name: str
    refusal: str | None = None
    overlap: float | None = None
    reports: int | None = None
    unverified: int | None = None
    added: Finds | None = None


class RealReport(Report):
    pairs: list[RealResult]

    def text(self) -> str:
        header = ["", "Aligned", "Overlap", "Reports", "Unverified", "Found", "Separately", "Other reports"]
        rows, notes = [], []
        for pair in self.pairs:
            finds = ["-"] * 3
            if added := pair.added:
                finds = [
                    f"{added.found} of {added.objects}",
                    f"{added.found_separately}",
                    f"{added.other_reports}",
                ]
                notes += [f"{pair.name}: missed the {label}" for label in added.missed]
            if pair.refusal:
                notes.append(f"{pair.name}: {pair.refusal}")
            counts = number(pair.overlap, ".0%"), number(pair.reports, "d"), number(pair.unverified, "d")
            rows.append([pair.name, "refused" if pair.refusal else "yes", *counts, *finds])
        return "\n".join([table(header, rows), *([""] if notes else []), *notes])


def count_finds(reports: list[Change], added: list[AddedObject]) -> Finds:
    """An object is found when its point lies within `NEAR_BOX_M` of the box of a report of kind `added`."""
    near = np.zeros((len(added), len(reports)), bool)
    for column, report in enumerate(reports):
        if report.kind == "added" and report.after:
            near[:, column] = [distance_to_box(item.point, report.after) <= NEAR_BOX_M for item in added]
    return Finds(
        objects=len(added),
        found=int(near.any(axis=1).sum()),
        found_separately=int(near[linear_sum_assignment(near, maximize=True)].sum()),
        missed=[item.label for item, row in zip(added, near, strict=True) if not row.any()],
        other_reports=int((~near.any(axis=0)).sum()),
    )


def read_added(path: Path) -> list[AddedObject] | None:
    try:
        return _TruthFile.model_validate_json(path.read_bytes()).added if path.is_file() else None
    except ValidationError as error:
        raise InvalidRequestError(f"{path} does not list added objects. {explain(error)}.") from None


def _run(before: Path, after: Path) -> RealResult:
    name, added = before.parent.resolve().name, read_added(before.with_name("truth.json"))
    progress(f"Comparing {name}")
    try:
        comparison = whatmoved.compare(before, after)
    except AlignmentError as error:
        return RealResult(name=name, refusal=error.message)
    return RealResult(
        name=name,
        overlap=comparison.alignment.overlap if comparison.alignment else None,
        reports=len(comparison.changes),
        unverified=len(comparison.unverified),
        added=None if added is None else count_finds(comparison.changes, added),
    )


def on_real(root: Path) -> RealReport:
    return RealReport(pairs=[_run(before, after) for before, after in saved_pairs(root)])
