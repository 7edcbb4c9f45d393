"""The files of a saved scan pair."""

from pathlib import Path

from pydantic import ValidationError

from datagen.truth import Truth
from whatmoved.errors import InvalidRequestError
from whatmoved.readers.labels import write_labels
from whatmoved.readers.ply import write_ply
from whatmoved.scan import Scan
from whatmoved.schemas import explain


def write_scan(path: Path, scan: Scan) -> None:
    """Write a PLY file and, beside it, the label file of a scan that has labels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_ply(path, scan)
    label_file = path.with_suffix(".semseg.json")
    if scan.labels:
        write_labels(label_file, scan.labels)
    else:
        label_file.unlink(missing_ok=True)  # one left from an earlier pair would be read with this scan


def write_truth(folder: Path, truth: Truth) -> None:
    (folder / "truth.json").write_text(
        truth.model_dump_json(indent=1, exclude={"situation": {"posture", "text"}}) + "\n"
    )


def read_truth(folder: Path) -> Truth:
    path = folder / "truth.json"
    try:
        return Truth.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InvalidRequestError(f"Cannot read {path}: {error.strerror}. A saved pair needs one.") from None
    except ValidationError as error:
        raise InvalidRequestError(f"{path} does not describe a scan pair. {explain(error)}.") from None
