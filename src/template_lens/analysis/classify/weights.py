"""How the model's evidence is weighed. The text's priors are in `text/carrying/weights.py`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EvidenceWeights:
    # In nats. Evidence beyond the least is added to a candidate's prior, up to the most.
    least_evidence: float = 1.0
    most_evidence: float = 6.0
    # In nats: how far a word's log-probability must fall, on average, for it to be recalled.
    least_fall: float = 2.5
    # The mean probability with which the model must open its fills. Among ten digits, a guess is
    # far likelier than among words.
    least_confidence: float = 0.1
    least_number_confidence: float = 0.5
    # In nats: how far the next word's log-probability may fall after a recalled fill.
    most_fall_after: float = 3.0
    # The share of the variants that must keep their recalled fill.
    least_share_kept: float = 0.25


WEIGHTS = EvidenceWeights()
