"""The files of a saved scan pair."""

import json
from pathlib import Path

from pydantic import ValidationError

from datagen.truth import Truth
from whatmoved.errors import InvalidRequestError
from whatmoved.readers.ply import write_ply
from whatmoved.scan import Scan
from whatmoved.schemas import explain


def write_scan(path: Path, scan: Scan) -> None:
    """Write a PLY file and, beside it, the label file of a scan that has labels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_ply(path, scan)
    label_file = path.with_suffix(".semseg.json")
    if scan.labels:
        groups = [{"objectId": number, "label": label} for number, label in scan.labels.items()]
        label_file.write_text(json.dumps({"segGroups": groups}) + "\n")
    else:
        label_file.unlink(missing_ok=True)  # one left from an earlier pair would be read with this scan


def write_truth(folder: Path, truth: Truth) -> None:
    (folder / "truth.json").write_text(
        truth.model_dump_json(indent=1, exclude={"situation": {"posture"}}) + "\n"
    )


def read_truth(folder: Path) -> Truth:
    path = folder / "truth.json"
    try:
        return Truth.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InvalidRequestError(f"Cannot read {path}: {error.strerror}. A saved pair needs one.") from None
    except ValidationError as error:
        raise InvalidRequestError(f"{path} does not describe a scan pair. {explain(error)}.") from None
