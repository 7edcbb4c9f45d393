"""Compiled kernels, their cache on disk, and the threads that run them."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

_PACKAGE = Path(__file__).parent
_Function = TypeVar("_Function", bound=Callable[..., Any])
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# numba recompiles a kernel when its own file changes, but not when a file that it calls into does.
# Kernels therefore call across files only into these, and the cache folder is named after them.
_SHARED_SOURCES = ("compiled.py", "geometry/grid.py")
_LAST_MODULE = "landing"  # whose kernel is compiled last


@cache
def _cache_folder() -> Path:
    stamps = [(_PACKAGE / name).stat().st_mtime for name in _SHARED_SOURCES]
    digest = hashlib.sha256(repr((_PACKAGE, stamps, sys.version_info[:2])).encode()).hexdigest()[:12]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        base = Path(chosen)
    elif os.access(_PACKAGE, os.W_OK):
        base = _PACKAGE / "__pycache__"
    else:
        base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whatmoved"
    return base / f"kernels-{digest}"


def is_cached() -> bool:
    """Whether earlier runs left every kernel compiled. If not, the next comparison compiles some."""
    return any(_cache_folder().rglob(f"{_LAST_MODULE}.*.nbi"))


def kernel(function: _Function) -> _Function:
    """Compile on first use, cache on disk, and release the GIL so that threads run in parallel."""
    return _compile(function, nogil=True)


def inner(function: _Function) -> _Function:
    """A step that only kernels call, once a point, and that makes no arrays.

    It skips the counting of references to its arguments, which would cost more than its own work.
    """
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compile(function: _Function, **options: bool) -> _Function:
    import numba

    config: Any = numba.config
    chosen, config.CACHE_DIR = config.CACHE_DIR, str(_cache_folder())
    try:
        # Not all of fastmath: the kernels rely on infinities.
        fast = {"contract", "arcp", "nsz", "reassoc"}
        compiler = numba.njit(
            cache=True, error_model="numpy", fastmath=fast, no_cfunc_wrapper=True, **options
        )
        return cast(_Function, compiler(function))
    finally:
        config.CACHE_DIR = chosen


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """`map` over threads. Results keep their order, so the number of cores never changes an answer."""
    with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
        return list(pool.map(function, items))
