"""How the model's evidence is weighed. The text's priors are in `text/carrying/weights.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EvidenceWeights:
    """All in nats, but for the share."""

    # Evidence under this is noise, and the rest is added to a candidate's prior, up to the most.
    least_evidence: float = 1.0
    most_evidence: float = 6.0
    # How far a word's log-probability must fall, over the variants, for it to be recalled.
    least_fall: float = 2.5
    # A number that is no known constant is seldom template, so for it a fall by half is enough.
    least_number_fall: float = 0.7
    # How far the next word's log-probability may fall after a recalled fill.
    most_fall_after: float = 3.0
    # The share of the variants that must keep their recalled fill.
    least_share_kept: float = 0.25


WEIGHTS = EvidenceWeights()
