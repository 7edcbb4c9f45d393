"""Scan files to `Scan`. The content picks the adapter, and whatever is wrong becomes a `ScanError`."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from whatmoved.errors import ScanError
from whatmoved.readers.faults import FileFaultError, naming
from whatmoved.readers.labels import parse_labels
from whatmoved.readers.pcd import is_pcd, parse_pcd
from whatmoved.readers.ply import is_ply, parse_ply
from whatmoved.readers.sniff import resemblance
from whatmoved.readers.text import to_utf8
from whatmoved.scan import Scan

__all__ = ["parse_scan", "read_scan"]

_ADAPTERS: tuple[tuple[Callable[[bytes], bool], Callable[[bytes], Scan]], ...] = (
    (is_ply, parse_ply),
    (is_pcd, parse_pcd),
)


def read_scan(path: str | os.PathLike[str], labels: str | os.PathLike[str] | None = None) -> Scan:
    """Read a scan file.

    With no `labels`, a scan that has instance ids takes them from `NAME.semseg.json` or
    `semseg.v2.json` beside it, if there is one.
    """
    name = os.fspath(path)
    scan = parse_scan(_read_file(name, "scan"), name)
    if labels is None and scan.instance_ids is not None:
        labels = _labels_beside(Path(name))
    if labels is None:
        return scan
    return _with_labels(scan, _read_file(os.fspath(labels), "labels"), os.fspath(labels))


def parse_scan(
    source: bytes | BinaryIO, name: str, labels: bytes | None = None, labels_name: str = "labels"
) -> Scan:
    """Read a scan from memory or from the rest of an open stream. The names only appear in messages."""
    with naming(name):
        scan = replace(_parse(source if isinstance(source, bytes) else _read_stream(source)), name=name)
    return scan if labels is None else _with_labels(scan, labels, labels_name)


def _parse(data: bytes) -> Scan:
    data = to_utf8(data)
    if not data or data.isspace():
        raise FileFaultError("is empty", "Export or copy the scan again", code="scan_empty")
    for recognises, parse in _ADAPTERS:
        if recognises(data):
            with np.errstate(all="ignore"):  # NaN and infinite values are ordinary in scans
                return _with_points(parse(data))
    what, remedy = resemblance(data)
    raise FileFaultError(f"is not a PLY or PCD scan: it looks like {what}", remedy, code="scan_unsupported")


def _with_points(scan: Scan) -> Scan:
    points = scan.points
    if not (np.isfinite(points[:1]).all(axis=1).any() or np.isfinite(points).all(axis=1).any()):
        cause = "has no point with finite coordinates" if len(points) else "has no points"
        raise FileFaultError(cause, "Check that the scan finished, and export it again", code="scan_empty")
    return scan


def _with_labels(scan: Scan, data: bytes, labels_name: str) -> Scan:
    with naming(labels_name):
        if scan.instance_ids is None:
            raise FileFaultError(
                f"cannot be used, because {scan.name} has no instance ids",
                "Give a scan with an objectId for every point, or leave the labels out",
                code="labels_invalid",
            )
        return replace(scan, labels=parse_labels(data))


def _labels_beside(path: Path) -> Path | None:
    for candidate in (path.with_name(f"{path.stem}.semseg.json"), path.with_name("semseg.v2.json")):
        if os.path.isfile(candidate):  # noqa: PTH113 - Path.is_file raises when the name is too long
            return candidate
    return None


def _read_stream(stream: BinaryIO) -> bytes:
    try:
        return stream.read()
    except OSError as error:
        raise FileFaultError(f"cannot be read ({error})", "Send it again", code="scan_unreadable") from None


def _read_file(name: str, role: str) -> bytes:
    """The file's content. `role` is "scan" or "labels", and starts the error code."""
    try:
        return Path(name).read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise ScanError(f"{name} does not exist. Check the path.", code=f"{role}_not_found") from None
    except OSError as error:
        if os.path.isdir(name):  # noqa: PTH112 - as above
            message = f"{name} is a folder. Give the path of the {role} file inside it."
        else:
            message = f"{name} cannot be read ({error.strerror}). Check the path and its permissions."
        raise ScanError(message, code=f"{role}_unreadable") from None
