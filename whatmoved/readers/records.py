"""Fixed-size binary records. The file's length is checked against its header before anything is allocated."""

from typing import Any

import numpy as np

from whatmoved.readers.columns import Column
from whatmoved.readers.faults import FileFaultError, truncated

_LINE_ENDING_BYTES = 2


def strided(data: bytes, offset: int, count: int, stride: int, dtype: np.dtype[Any]) -> Column:
    """One field of every record, without a copy."""
    return np.ndarray((count,), dtype, data, offset, (stride,))


def require_room(data: bytes, offset: int, count: int, stride: int, what: str) -> None:
    room = (len(data) - offset) // stride
    if room < count:
        raise truncated(f"its header promises {count:,} {what} and it has room for {room:,}")


def require_end(data: bytes, offset: int) -> None:
    """Allow a final line ending or padding. Other bytes left over mean that the records were misread.

    That includes a zero byte or two: records that a stray line ending has shifted often end in them.
    """
    rest = data[offset:]
    if rest.strip(b" \r\n\x00" if len(rest) > _LINE_ENDING_BYTES else b" \r\n"):
        raise FileFaultError(
            f"has {len(rest):,} bytes more than its header declares, so the header is wrong or the file "
            "was altered as text",
            "Export it again, or copy it again as a binary file",
        )
