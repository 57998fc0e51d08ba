"""The paper's constructions, as code."""
