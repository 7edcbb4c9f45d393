"""What the benchmarks' reports share: JSON through pydantic, and plain tables."""

import sys
from abc import abstractmethod
from collections.abc import Sequence

from pydantic import BaseModel


class Report(BaseModel):
    @abstractmethod
    def text(self) -> str:
        """The report for a person to read."""


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Columns of text, the first flush left and the rest flush right."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for first, *rest in lines
    )


def number(value: float | None, pattern: str, scale: float = 1) -> str:
    return "-" if value is None else format(value * scale, pattern)


def progress(stage: str) -> None:
    if sys.stderr.isatty():
        print(f"{stage}...", file=sys.stderr, flush=True)
