"""The causes that several kinds share, and what to do about each. A kind may define more."""

from typing import NamedTuple

from fitgate.subjects.subject import Failure


class Cause(NamedTuple):
    tag: str | None
    """As reports give it. None where the advice only describes what was seen."""
    advice: str

    def advising(self, advice: str) -> Cause:
        return self._replace(advice=advice)


UNKNOWN = Cause(None, "")

CANCELLATION = Cause("cancellation", "Subtract the means before multiplying.")
RANK_CUTOFF = Cause("rank-cutoff", "Centre and scale each column before any test of rank.")
REGULARISATION = Cause("regularisation", "Remove the ridge, or the epsilon in a denominator.")
DEGREES_OF_FREEDOM = Cause(
    "degrees-of-freedom",
    "Check each divisor: n, n − 1 and the residual degrees of freedom are mixed up.",
)
WRONG_DISTRIBUTION = Cause("wrong-distribution", "Use t and F on the residual degrees of freedom.")
ONE_SIDED = Cause("one-sided", "Count both tails.")
TAIL_UNDERFLOW = Cause("tail-underflow", "Use the survival function, not 1 − CDF.")
INTEGER_ARITHMETIC = Cause("integer-arithmetic", "Convert the inputs to float64 first.")
PRECISION = Cause("precision", "Keep every array and sum in float64, or pass --precision float32.")
ROUNDING = Cause("rounding", "Round for display only.")
WEIGHTS = Cause("weights", "Each weight enters every sum once, the means included.")
INTERCEPT = Cause("intercept", "Centre every sum when there is an intercept, and none otherwise.")
MISSING_VALUES = Cause("missing-values", "Raise, return NaN, or leave the row out of every sum.")
DROPPED_ROWS = Cause("dropped-rows", "Let every row reach the sums, and refuse unequal lengths.")
BATCH_AVERAGE = Cause("batch-average", "Add up sums across batches, and divide once at the end.")
BROADCASTING = Cause("broadcasting", "Flatten both inputs, or refuse shapes that differ.")
INDEX_ALIGNMENT = Cause("index-alignment", "Convert pandas inputs to arrays before pairing them.")
SWAPPED_ARGUMENTS = Cause("swapped-arguments", "Check the order of the arguments and the results.")
SQUARED_CORRELATION = Cause("squared-correlation", "R² is 1 − SSE/SST, not a squared correlation.")
EXPLAINED_VARIANCE = Cause("explained-variance", "Square the residuals as they are: bias counts.")
CLIPPING = Cause("clipping", "Do not force the value into a range: R² can be negative.")
MUTATES_INPUT = Cause("mutates-input", "Copy an array before changing it in place.")
KEEPS_STATE = Cause("keeps-state", "Start each call afresh: look for caches and shared attributes.")
CRASH = Cause("crash", "This data is valid, so it should get an answer.")
OVERFLOW = Cause(
    "overflow",
    "A value on the way leaves the range of floats: scale or shift first, or work in logarithms.",
)
THRESHOLD = Cause(
    "threshold",
    "The answer jumps when a number passes a fixed size. "
    "Compare with zero exactly, or relative to the data.",
)
CONVERGENCE = Cause(
    "convergence",
    "The solver stops short of the solution. Standardise the columns and iterate longer, "
    "or state its accuracy with --rtol.",
)
CONDITIONING = Cause(
    "conditioning", "Digits are lost where columns differ in size: scale each before solving."
)
REFUSAL = Cause(
    "refusal", "This data is valid. If turning it down is intended, `accept` the failure."
)
MIXED_CONVENTIONS = Cause(
    "mixed-conventions", "Either convention is right, but every value must follow the same one."
)


def of_failure(failure: Failure) -> Cause:
    return REFUSAL if failure.is_refusal else CRASH
