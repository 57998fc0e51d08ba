"""Whether whole varied answers are right, by formulas from outside the product."""
