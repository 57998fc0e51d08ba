"""The paper's definitions, as checks on a model."""
