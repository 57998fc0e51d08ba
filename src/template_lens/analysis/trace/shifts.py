"""How far a change moves the model's prediction."""

from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.measurements import Measurements


def open_shifts(study: Study) -> Measurements:
    """Measurements in which a pair of nodes scores its Jensen-Shannon divergence, in bits."""
    return Measurements(study.model, study.reader, "jsd", "none")
