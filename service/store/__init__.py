"""Where results are kept: one interface, and its embedded SQLite implementation."""

from service.store.interface import Entry, Page, Store, StoredInventory
from service.store.sqlite import SqliteStore

__all__ = ["Entry", "Page", "SqliteStore", "Store", "StoredInventory"]
