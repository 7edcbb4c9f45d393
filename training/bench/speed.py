"""Speed and memory, beside the baseline in the same run. The contenders take turns, and medians count."""

import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from pydantic import BaseModel, computed_field

from datagen.pairs import simulate_pair
from datagen.truth import Truth
from training.bench.baseline import Baseline
from training.bench.processes import running_server, this_machine, time_diff, time_post
from training.bench.report import Report, progress, table
from training.scoring import ALIGNED_WITHIN_M, alignment_error_m, score_pair

_SETTLE_S = 0.2  # thread pools spin for a moment after their work, which would slow the next contender


@dataclass(frozen=True)
class _SavedPair:
    before: Path
    after: Path
    truth: Truth


class Run(BaseModel):
    seconds: float
    aligned: bool
    reports: int


class Contender(BaseModel):
    runs: list[Run] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def median_s(self) -> float:
        return median(run.seconds for run in self.runs)

    def row(self, name: str) -> list[object]:
        seconds = [run.seconds for run in self.runs]
        aligned = f"{sum(run.aligned for run in self.runs)} of {len(self.runs)}"
        reports = f"{median(run.reports for run in self.runs):g}"
        return [name, f"{self.median_s:.2f}", f"{min(seconds):.2f}-{max(seconds):.2f}", aligned, reports]


class Command(BaseModel):
    """A whole `whatmoved diff` process, after its first run."""

    median_s: float
    peak_memory_mb: float

    def text(self) -> str:
        return f"{self.median_s:.2f} s and at most {self.peak_memory_mb:.0f} MB"


class LargeScans(BaseModel):
    """The first room again, scanned more densely."""

    points: int
    http: Contender
    times_as_long: float  # over HTTP, as the same room at the usual size
    diff: Command


class SpeedReport(Report):
    machine: str
    points: int
    http: Contender
    baseline: Contender
    baseline_voxel_m: float
    times_as_fast: float
    diff: Command
    large: LargeScans | None

    def text(self) -> str:
        rows = [self.http.row("whatmoved, warm, over HTTP"), self.baseline.row("Baseline, warm, in process")]
        notes = [
            f"whatmoved is {self.times_as_fast:.2f} times as fast as the baseline: KISS-Matcher at "
            f"{self.baseline_voxel_m * 100:g} cm, small_gicp, Open3D distances and DBSCAN.",
            f"A whole `whatmoved diff` takes {self.diff.text()}.",
        ]
        if large := self.large:
            rows.append(large.http.row(f"whatmoved, {large.points:,} points"))
            notes.append(
                f"Scans of {large.points:,} points take {large.times_as_long:.2f} times as long over HTTP; "
                f"`whatmoved diff` takes {large.diff.text()}."
            )
        heading = f"Pairs of simulated scans, {self.points:,} points each. Machine: {self.machine}."
        return "\n\n".join(
            [heading, table(["", "Median, s", "Range, s", "Aligned", "Reports"], rows), "\n".join(notes)]
        )


def _simulate(folder: Path, seed: int, points: int) -> _SavedPair:
    progress(f"Simulating room {seed} with {points:,} points a scan")
    pair, folder = simulate_pair(seed, points=points), folder / f"{seed}-{points}"
    pair.save(folder)
    return _SavedPair(folder / "before.ply", folder / "after.ply", pair.truth)


def _run_http(client: httpx.Client, pair: _SavedPair) -> Run:
    time.sleep(_SETTLE_S)
    seconds, comparison = time_post(client, pair.before, pair.after)
    return Run(
        seconds=seconds, aligned=score_pair(comparison, pair.truth).aligned, reports=len(comparison.changes)
    )


def _run_baseline(baseline: Baseline, pair: _SavedPair) -> Run:
    time.sleep(_SETTLE_S)
    start = time.perf_counter()
    result = baseline.compare(pair.before, pair.after)
    seconds = time.perf_counter() - start
    aligned = alignment_error_m(result.before_to_after, pair.truth) <= ALIGNED_WITHIN_M
    return Run(seconds=seconds, aligned=aligned, reports=len(result.centers))


def _run_command(pair: _SavedPair, repeats: int) -> Command:
    progress("Timing `whatmoved diff`")
    _, *runs = [time_diff(pair.before, pair.after) for _ in range(1 + repeats)]
    return Command(
        median_s=median(run.seconds for run in runs), peak_memory_mb=max(run.peak_bytes for run in runs) / 1e6
    )


def measure(
    seeds: range, repeats: int, points: int, large_points: int, baseline_voxel_m: float
) -> SpeedReport:
    """Time every room `repeats` times. With `large_points` zero, the large scans are left out."""
    baseline = Baseline(baseline_voxel_m)
    ours, theirs, dense = Contender(), Contender(), Contender()
    with TemporaryDirectory(prefix="whatmoved-bench-") as name:
        folder = Path(name)
        pairs = [_simulate(folder, seed, points) for seed in seeds]
        large_pair = _simulate(folder, seeds[0], large_points) if large_points else None
        progress("Starting and warming the server")
        with running_server(folder) as client:
            _run_http(client, pairs[0])
            _run_baseline(baseline, pairs[0])
            for repeat in range(repeats):
                progress(f"Round {repeat + 1} of {repeats}")
                for pair in pairs:
                    ours.runs.append(_run_http(client, pair))
                    theirs.runs.append(_run_baseline(baseline, pair))
                if large_pair:
                    dense.runs.append(_run_http(client, large_pair))
        first_room_s = median(run.seconds for run in ours.runs[:: len(pairs)])
        return SpeedReport(
            machine=this_machine(),
            points=points,
            http=ours,
            baseline=theirs,
            baseline_voxel_m=baseline_voxel_m,
            times_as_fast=theirs.median_s / ours.median_s,
            diff=_run_command(pairs[0], repeats),
            large=LargeScans(
                points=large_points,
                http=dense,
                times_as_long=dense.median_s / first_room_s,
                diff=_run_command(large_pair, repeats),
            )
            if large_pair
            else None,
        )
