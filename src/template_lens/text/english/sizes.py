"""Patterns for the units of measure that follow a number."""

UNIT_AFTER = (
    r"(?:[kcm]?m|[km]?g|m?l|oz|lbs?|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))s?"
    r"|kilos?|ounces?|miles?|hours?|minutes?|seconds?|degrees?|percent|tons?|tonnes?)\b"
)
# After the second of two numbers, this shows it to be a size: "2 500 ml bottles", "3 100-page".
COUNT_THEN_SIZE = r"-[a-z]| ?(?:ml|g|mg|oz|gram|pound|meter|page|piece|dollar|foot) [a-z]+s\b"
