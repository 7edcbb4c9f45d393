"""The geometry engine: answers made only from a room's inventory. Start reading at `guide.py`."""

from whatmoved.answers.guide import Guide

__all__ = ["Guide"]
