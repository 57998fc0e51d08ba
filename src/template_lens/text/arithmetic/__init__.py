"""Numbers, equations and formulas."""
