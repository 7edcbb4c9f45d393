"""The `diff` and `demo` commands."""

import json
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from service.cli import terminal
from service.cli.report import report
from whatmoved.errors import InvalidRequestError
from whatmoved.schemas import Comparison, Options


@terminal.exit_on_interrupt()
def diff(flags: Namespace) -> None:
    labels = (flags.before_labels, flags.after_labels)
    comparison = _compare((flags.before, flags.after), labels, _options(flags), flags.picture)
    if flags.json:
        terminal.show(json.dumps(comparison.model_dump(mode="json"), indent=2).splitlines())
    else:
        terminal.show([*report(comparison), *_where_drawn(flags.picture)])


@terminal.exit_on_interrupt()
def demo(flags: Namespace) -> None:
    from whatmoved.sample import sample_pair

    comparison = _compare(sample_pair(), (None, None), Options(), flags.picture)
    terminal.show(["These two scans of a room are simulated.", "", *report(comparison)])
    terminal.show([*_where_drawn(flags.picture), "For your own scans, run: whatmoved diff BEFORE AFTER"])


def _options(flags: Namespace) -> Options:
    if (flags.at is None) != (flags.facing is None):
        raise InvalidRequestError("--at and --facing go together. Give both, or neither.")
    if flags.facing is not None and not any(flags.facing):
        raise InvalidRequestError(
            "--facing is a direction, so it cannot be 0,0,0. Try 1,0,0 to face along x."
        )
    return Options.parse(
        {
            "situation": None if flags.at is None else {"position": flags.at, "facing": flags.facing},
            "units": flags.units,
            "up": flags.up,
            "aligned": flags.aligned,
            "name_objects": not flags.no_names,
        }
    )


def _compare(
    paths: tuple[Path, Path], labels: tuple[Path | None, Path | None], options: Options, picture: Path | None
) -> Comparison:
    """The steps are in order of cost, imports included, so that a mistake is reported early."""
    if picture is not None:
        _check_picture_path(picture)
    terminal.progress("reading the scans")
    from whatmoved.readers import read_scan

    before, after = read_scan(paths[0], labels[0]), read_scan(paths[1], labels[1])
    from whatmoved.compiled import is_cached
    from whatmoved.pipeline import analyse, warm_up

    is_first_run = not is_cached()
    if is_first_run:
        terminal.note(
            "First run: compiling for this computer, which can take a minute. Later runs are quick."
        )
    analysis = analyse(before, after, options, terminal.progress)
    if is_first_run:  # these scans may not have needed every kernel
        warm_up()
    if picture is not None:
        from whatmoved.picture import draw_picture

        terminal.progress("drawing the picture")
        image = draw_picture(analysis.comparison, analysis.scene)
        with _writing(picture):
            picture.write_bytes(image)
    return analysis.comparison


def _check_picture_path(picture: Path) -> None:
    """Insisting on the suffix also keeps `--picture scan.ply` from overwriting a scan."""
    if picture.suffix.lower() != ".png":
        raise InvalidRequestError(
            f"The picture is a PNG image, but {picture} does not end in .png. Rename it."
        )
    with _writing(picture):
        existed = picture.exists() or picture.is_symlink()
        picture.open("ab").close()
        if not existed:
            picture.unlink()


@contextmanager
def _writing(picture: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidRequestError(
            f"Cannot write the picture {picture}: {error.strerror}. Choose another path with --picture.",
            code="picture_unwritable",
        ) from None


def _where_drawn(picture: Path | None) -> list[str]:
    return [] if picture is None else [f"The picture is in {picture}"]
