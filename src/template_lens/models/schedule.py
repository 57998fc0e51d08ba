"""The sizes in which a device likes its work. They change the speed, and never the result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Upper bounds. A reader lowers the sizes where its device has too little memory for them."""

    # The most tokens in one pass. A larger read is cut into several.
    pass_tokens: int
    # Counts of values: the logits of one pass, the log-probabilities of one chunk, and the
    # running sums of the words that are being scored.
    pass_values: int
    chunk_values: int
    held_values: int
    # The products of a query with a key that one pass needs, on which its masks' size depends.
    pass_products: int
    # One more attention call takes as long as this many of those products.
    call_cost: int
    # How many answers are written at once, and how many tokens they may have in the cache.
    rows: int
    cache_tokens: int


CPU = Schedule(
    pass_tokens=1024,
    pass_values=2**25,
    chunk_values=2**20,
    held_values=2**25,
    pass_products=2**22,
    call_cost=2000,
    rows=64,
    cache_tokens=2**16,
)
GPU = Schedule(
    pass_tokens=16_384,
    pass_values=2**31 - 1,
    chunk_values=2**26,
    held_values=2**30,
    pass_products=2**27,
    call_cost=2**20,
    rows=512,
    cache_tokens=2**20,
)


def schedule_for(device: str) -> Schedule:
    return CPU if device.startswith("cpu") else GPU
