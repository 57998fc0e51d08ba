"""The views of a labelled answer: a classification, or a variation, which has no model."""
