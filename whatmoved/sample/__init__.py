"""Two simulated scans of a living room, for trying whatmoved. `truth.json` says what changed."""

from pathlib import Path


def sample_pair() -> tuple[Path, Path]:
    """The paths of the earlier and the later scan."""
    folder = Path(__file__).parent
    return folder / "before.ply", folder / "after.ply"
