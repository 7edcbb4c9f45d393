"""What every store promises. tests/service/test_store_contract.py holds each implementation to it."""

from datetime import datetime
from typing import Protocol

from pydantic import BaseModel, Field

from whatmoved.schemas import Comparison


class Entry(BaseModel):
    """A stored comparison, as it is listed."""

    id: str
    created: datetime
    summary: str


class Page(BaseModel):
    """Stored comparisons, newest first."""

    comparisons: list[Entry]
    next_cursor: str | None = Field(description="Send as `cursor` for the next page; null on the last.")


class Store(Protocol):
    """Comparisons with their scenes. Each `owner` is a namespace that sees no other's data.

    Methods block, may be called from any thread, and raise StoreError when the storage fails.
    """

    def add_comparison(self, owner: str, comparison: Comparison, scene: bytes) -> bool:
        """Store both or neither, durably. False, with nothing changed, when the id is already stored."""

    def get_comparison(self, owner: str, comparison_id: str) -> Comparison | None: ...

    def get_scene(self, owner: str, comparison_id: str) -> bytes | None:
        """The bytes that `Scene.from_bytes` reads."""

    def list_comparisons(self, owner: str, limit: int, cursor: str | None = None) -> Page:
        """A cursor is a string of digits, and stays valid whatever is added or deleted meanwhile."""

    def delete_comparison(self, owner: str, comparison_id: str) -> bool:
        """Erase the comparison and its scene. False when there was none."""

    def check(self) -> None:
        """Raise StoreError unless the storage answers."""

    def close(self) -> None: ...
