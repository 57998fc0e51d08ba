"""How a device likes its work cut up. A schedule changes the speed, and never the result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Upper bounds. A reader lowers the sizes where its device has too little memory for them."""

    # The most tokens in one pass. A larger read is cut into several.
    pass_tokens: int
    # One more pass, however small, takes as long as this many more tokens in a pass.
    pass_cost: int
    # Counts of values: the logits of one pass, the log-probabilities of one chunk, and those
    # that whoever reads may hold at once.
    pass_values: int
    chunk_values: int
    held_values: int
    # The products of a query with a key that one pass needs, on which its masks' size depends.
    pass_products: int
    # Gathering one key from the cache takes as long as this many of those products.
    key_cost: int
    # Whether a layer pads its blocks into two attention calls, rather than making one for each.
    pads_blocks: bool
    # How many tokens all those that are worked on at once may have in the cache.
    cache_tokens: int
    # How many answers are written at once, and how many of a run's problems share passes.
    rows: int
    problems: int


# With a 135M model, a pass of a few tokens takes 140 ms on one core, and so do 60 more.
CPU = Schedule(
    pass_tokens=1024,
    pass_cost=60,
    pass_values=2**26,
    chunk_values=2**20,
    held_values=2**26,
    pass_products=2**23,
    key_cost=8,
    pads_blocks=False,
    cache_tokens=2**16,
    rows=64,
    # Alone, a result is the same to the last bit, and a stopped run loses one problem at most.
    problems=1,
)
# With an 8B model on an H200, the smallest pass takes 40 ms, and so do 1,000 tokens.
GPU = Schedule(
    pass_tokens=16_384,
    pass_cost=1000,
    pass_values=2**31 - 1,
    chunk_values=2**26,
    held_values=2**30,
    pass_products=2**27,
    key_cost=40,
    pads_blocks=True,
    cache_tokens=2**20,
    rows=512,
    problems=32,
)


def schedule_for(device: str) -> Schedule:
    return CPU if device.startswith("cpu") else GPU
