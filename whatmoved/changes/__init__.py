"""Finding the objects that changed between two aligned rooms."""

from whatmoved.changes.finder import find_changes
from whatmoved.changes.finding import Finding

__all__ = ["Finding", "find_changes"]
