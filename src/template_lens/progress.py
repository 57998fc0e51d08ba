"""Progress and notes, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def quiet() -> Iterator[None]:
    """Show no bars and no notes inside this block."""
    yield


@contextmanager
def bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar with the time left. Call the yielded function with each count of steps done."""
    yield lambda steps: None


def note(message: str) -> None:
    """Tell the user something that is not a result."""
