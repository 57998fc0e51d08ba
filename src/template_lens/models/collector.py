"""Python's search for cycles, made rare while an analysis builds its trees.

Hundreds of thousands of nodes and rows live until the analysis ends, so the search finds nothing.
At its usual rate it takes a quarter of the host's time, during which a GPU waits.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_SEARCHES = 200_000

_lock = threading.Lock()
# One entry for each open block: the thresholds from before the first. Blocks may end in any order.
_usual: list[tuple[int, int, int]] = []


@contextmanager
def rarely_collecting() -> Iterator[None]:
    """Also a decorator. The user's thresholds come back when the last such block ends."""
    with _lock:
        _usual.append(_usual[0] if _usual else gc.get_threshold())
        # Zero turns the search off.
        if 0 < _usual[0][0] < _OBJECTS_BETWEEN_SEARCHES:
            gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
    try:
        yield
    finally:
        with _lock:
            thresholds = _usual.pop()
            if not _usual:
                gc.set_threshold(*thresholds)
