"""Progress and notes, on standard error."""

import html
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar

from rich import progress as rich_progress
from rich.console import Console
from rich.text import Text

from template_lens.printable import one_line, printable

Advance = Callable[[int], None]

_SECONDS_BETWEEN_LINES = 15.0
_SECONDS_BETWEEN_NOTEBOOK_UPDATES = 0.25

_quiet = ContextVar("quiet", default=False)
_one_bar = threading.Lock()
# The console of the bar on show: a note must go through it to stand above the bar.
_live: list[Console] = []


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
    if is_quiet() or not _one_bar.acquire(blocking=False):
        yield lambda steps: None
        return
    try:
        with _display(one_line(description), total) as advance:
            yield advance
    finally:
        _one_bar.release()


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    if not is_quiet():
        warn(message)


def warn(message: str) -> None:
    """Tell the user something that even a quiet run must say."""
    if _live:
        _live[0].print(Text(printable(message)), soft_wrap=True)
    elif sys.stderr is not None:
        with suppress(OSError):  # a closed log is no reason to lose the work
            print(printable(message), file=sys.stderr, flush=True)


def _display(description: str, total: int | None) -> AbstractContextManager[Advance]:
    if in_notebook():
        return _notebook_bar(description, total)
    console = Console(stderr=True)
    if console.is_interactive and console.file.isatty():
        return _terminal_bar(console, description, total)
    return _plain_lines(description, total)


@contextmanager
def _terminal_bar(console: Console, description: str, total: int | None) -> Iterator[Advance]:
    columns = (
        rich_progress.TextColumn("{task.description}", markup=False),
        rich_progress.BarColumn(),
        rich_progress.MofNCompleteColumn(),
        rich_progress.TimeElapsedColumn(),
        rich_progress.TimeRemainingColumn(),
    )
    display = rich_progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4
    )
    task = display.add_task(description, total=total)
    _live.append(console)
    try:
        with display:
            yield lambda steps: display.advance(task, steps)
    finally:
        _live.clear()


@contextmanager
def _notebook_bar(description: str, total: int | None) -> Iterator[Advance]:
    # rich's bar needs ipywidgets in a notebook; a plain element does not.
    from IPython.display import display

    handle = display({"text/html": ""}, raw=True, display_id=True)

    def draw(done: int, status: str) -> None:
        amount = f' value="{done}" max="{total}"' if total else ""
        markup = f"<progress{amount}></progress> {html.escape(status)}"
        handle.update({"text/html": markup}, raw=True)

    draw(0, description)
    try:
        yield _throttled(description, total, _SECONDS_BETWEEN_NOTEBOOK_UPDATES, draw)
    finally:
        handle.update({"text/html": ""}, raw=True)


@contextmanager
def _plain_lines(description: str, total: int | None) -> Iterator[Advance]:
    yield _throttled(description, total, _SECONDS_BETWEEN_LINES, lambda _, status: warn(status))


def _throttled(
    description: str, total: int | None, interval: float, report: Callable[[int, str], None]
) -> Advance:
    start = last = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, last
        done += steps
        now = time.monotonic()
        if now - last >= interval:
            last = now
            report(done, f"{description}: {_status(done, total, now - start)}")

    return advance


def _status(done: int, total: int | None, seconds: float) -> str:
    if not total:
        return f"{done:,} done"
    if not 0 < done < total:
        return f"{done:,} of {total:,}"
    return f"{done:,} of {total:,}, about {duration(seconds * (total - done) / done)} left"


def duration(seconds: float) -> str:
    """A rough length of time, in the unit that suits it."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
