"""Laying one scan of a room over another, with no first guess."""

from whatmoved.align.aligner import Aligned, align

__all__ = ["Aligned", "align"]
