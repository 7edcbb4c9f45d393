"""The `diff` and `demo` commands."""

from argparse import Namespace
from pathlib import Path

from service.cli import scans, terminal
from service.cli.report import as_json, report
from whatmoved.schemas import Comparison, Options


@terminal.exit_on_interrupt()
def diff(flags: Namespace) -> None:
    labels = (flags.before_labels, flags.after_labels)
    comparison = _compare((flags.before, flags.after), labels, scans.options_of(flags), flags.picture)
    if flags.json:
        terminal.show(as_json(comparison))
    else:
        terminal.show([*report(comparison), *scans.where_drawn(flags.picture)])


@terminal.exit_on_interrupt()
def demo(flags: Namespace) -> None:
    from whatmoved.sample import sample_pair

    comparison = _compare(sample_pair(), (None, None), Options(name_objects=False), flags.picture)
    terminal.show(["These two scans of a room are simulated.", "", *report(comparison)])
    terminal.show([*scans.where_drawn(flags.picture), "For your own scans, run: whatmoved diff BEFORE AFTER"])


def _compare(
    paths: tuple[Path, Path], labels: tuple[Path | None, Path | None], options: Options, picture: Path | None
) -> Comparison:
    scans.check_picture_path(picture)
    analysis = scans.analyse_files(paths, labels, options)
    from whatmoved.retell import needs_namer, retell

    namer = scans.cached_namer() if needs_namer(analysis.comparison, options) else None
    if namer is not None:
        terminal.progress("naming the objects")
    comparison = retell(analysis, options, namer)
    scans.draw(picture, comparison, analysis.scene)
    return comparison
