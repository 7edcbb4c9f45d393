"""Writing to a terminal, a pipe or a screen reader without surprises."""

import io
import os
import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from whatmoved.errors import WhatmovedError

INTERRUPTED = 130  # what a shell reports for Ctrl-C

# Control characters, line separators and the marks that reorder text. Labels and file names may hold any.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with whatever could steer a terminal spelt out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def show(lines: Iterable[str]) -> None:
    """Write results on standard output."""
    with _writing():
        print("\n".join(map(printable, lines)), flush=True)


def flush() -> None:
    with _writing():
        print(end="", flush=True)


def note(line: str) -> None:
    """Write a remark on standard error, if there still is one."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(printable(line), file=sys.stderr, flush=True)


def progress(stage: str) -> None:
    """A plain line a stage, on a terminal only. Screen readers stumble over lines that are redrawn."""
    if sys.stderr is not None and sys.stderr.isatty():
        note(f"{stage[:1].upper()}{stage[1:]}...")


def tolerate_any_encoding() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def discard_output() -> None:
    """Drop what could not be written, or Python tries again at exit and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Make Ctrl-C end the process at once: the compiler's callbacks would swallow a KeyboardInterrupt."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        discard_output()
        raise WhatmovedError(f"Cannot write the output: {error.strerror}.", code="output_failed") from None
