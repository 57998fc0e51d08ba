"""Why a variant has no checked solution."""

NOT_RUN = "the problem has no result"
DAMAGED = "the result file is damaged"
NO_SOLUTION = "the data gives no solution"
CUT_OFF = "the answer is cut off"
NO_CHAIN = "no chain of checked words gives the solution"
IN_DOUBT = "a word of the chain is in doubt"
UNUSED_NUMBER = "a varied number does not enter the chain"
BY_CHANCE = "an operand equals another quantity by chance"
NOT_SENSIBLE = "a step is no longer whole, exact or positive"
OVER_THE_WHOLE = "a share is more than the whole"
IMPLAUSIBLE = "a number is past what its wording allows"
REPEATED = "the variant repeats another"
# Only where doubts were not checked.
TWO_ORIGINS = "an operand has more than one possible origin"
UNEXPLAINED = "the chain has a number of unknown origin"


class Unchecked(Exception):
    """There is no checked solution. The one argument is one of the reasons above."""
