"""From a scan as saved to a levelled room in metres."""

from whatmoved.prepare.room import Room, prepare_room

__all__ = ["Room", "prepare_room"]
