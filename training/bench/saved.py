"""Finding scan pairs on disk."""

from pathlib import Path

from whatmoved.errors import InvalidRequestError

_SUFFIXES = (".ply", ".pcd")


def _scan_file(folder: Path, name: str) -> Path | None:
    return next((path for suffix in _SUFFIXES if (path := folder / (name + suffix)).is_file()), None)


def saved_pairs(root: Path) -> list[tuple[Path, Path]]:
    """The earlier and later scan in `root` itself or, if it has none, in each folder in it."""
    pairs = []
    for folder in [root] if _scan_file(root, "before") else sorted(root.glob("*/")):
        before, after = _scan_file(folder, "before"), _scan_file(folder, "after")
        if before and after:
            pairs.append((before, after))
        elif before or after:
            raise InvalidRequestError(f"{folder} holds only one scan. A pair needs `before` and `after`.")
    if not pairs:
        raise InvalidRequestError(
            f"There are no scan pairs in {root}. A pair is a folder with `before` and `after`, as PLY or PCD."
        )
    return pairs
