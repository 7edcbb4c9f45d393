"""Finding the objects that changed between two aligned rooms."""

from whatmoved.changes.finder import find_changes
from whatmoved.changes.finding import Finding
from whatmoved.changes.instances import as_unchanged, names_conflict

__all__ = ["Finding", "as_unchanged", "find_changes", "names_conflict"]
