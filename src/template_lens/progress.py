"""Progress and notes, on standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

from template_lens.printable import one_line, printable

Advance = Callable[[int], None]

_SECONDS_BETWEEN_LINES = 15.0

_quiet = ContextVar("quiet", default=False)
_one_bar = threading.Lock()


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0
    # tqdm's own lock would settle how the user's program starts processes.
    _lock = threading.RLock()


@contextmanager
def quiet(enabled: bool = True) -> Iterator[None]:
    """Show no bars and no notes inside this block."""
    token = _quiet.set(enabled or _quiet.get())
    try:
        yield
    finally:
        _quiet.reset(token)


def is_quiet() -> bool:
    return _quiet.get()


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def bar(description: str, total: int | None) -> Iterator[Advance]:
    """Show a bar with the time left. Call the yielded function with each count of steps done.

    The counts add up. Only the outermost bar shows. A pipe gets a plain line now and then.
    """
    if is_quiet() or sys.stderr is None or not _one_bar.acquire(blocking=False):
        yield lambda steps: None
        return
    style: dict[str, Any] = {"desc": one_line(description), "unit": "", "miniters": 1}
    if not in_notebook() and not sys.stderr.isatty():
        wait = _SECONDS_BETWEEN_LINES
        style |= {"file": _Lines(), "ncols": 0, "delay": wait, "mininterval": wait}
    try:
        with _Bar(total=total, leave=False, **style) as shown:
            yield shown.update
    finally:
        _one_bar.release()


class _Lines:
    """A file in which each drawing of a bar becomes a line of its own."""

    def write(self, drawing: str) -> None:
        if drawing.strip():
            warn(drawing.strip())


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    if not is_quiet():
        warn(message)


def warn(message: str) -> None:
    """Tell the user something that even a quiet run must say."""
    if sys.stderr is not None:
        with suppress(OSError):  # a closed log is no reason to lose the work
            _Bar.write(printable(message), sys.stderr)


def duration(seconds: float) -> str:
    """A rough length of time, in the unit that suits it."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
