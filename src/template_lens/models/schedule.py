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


CPU = Schedule(
    pass_tokens=1024, pass_cost=32, pass_values=2**26, chunk_values=2**22, held_values=2**26
)
# With an 8B model on an H200, the smallest pass takes 40 ms, and so do 1,000 tokens.
GPU = Schedule(
    pass_tokens=8192, pass_cost=1000, pass_values=2**30, chunk_values=2**27, held_values=2**30
)


def schedule_for(device: str) -> Schedule:
    return CPU if device.startswith("cpu") else GPU
