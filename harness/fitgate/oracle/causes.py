"""The causes that a failure can be put down to, and what to do about each."""

from enum import StrEnum


class Cause(StrEnum):
    """The value is the report's tag."""

    advice: str

    def __new__(cls, tag: str, advice: str) -> "Cause":
        member = str.__new__(cls, tag)
        member._value_, member.advice = tag, advice
        return member

    CANCELLATION = "cancellation", "Subtract the means before multiplying."
    RANK_CUTOFF = "rank-cutoff", "Centre and scale each column before any test of rank."
    REGULARISATION = "regularisation", "Remove the ridge, or the epsilon in a denominator."
    DEGREES_OF_FREEDOM = (
        "degrees-of-freedom",
        "Check each divisor: n, n − 1 and the residual degrees of freedom are mixed up.",
    )
    WRONG_DISTRIBUTION = "wrong-distribution", "Use t and F on the residual degrees of freedom."
    ONE_SIDED = "one-sided", "Count both tails."
    TAIL_UNDERFLOW = "tail-underflow", "Use the survival function, not 1 − CDF."
    INTEGER_ARITHMETIC = "integer-arithmetic", "Convert the inputs to float64 first."
    PRECISION = "precision", "Keep every array and sum in float64, or pass --precision float32."
    ROUNDING = "rounding", "Round for display only."
    WEIGHTS = "weights", "Each weight enters every sum once, the means included."
    INTERCEPT = "intercept", "Centre every sum when there is an intercept, and none otherwise."
    MISSING_VALUES = "missing-values", "Raise, return NaN, or leave the row out of every sum."
    DROPPED_ROWS = "dropped-rows", "Let every row reach the sums, and refuse unequal lengths."
    BATCH_AVERAGE = "batch-average", "Add up sums across batches, and divide once at the end."
    BROADCASTING = "broadcasting", "Flatten both inputs, or refuse shapes that differ."
    INDEX_ALIGNMENT = "index-alignment", "Convert pandas inputs to arrays before pairing them."
    SWAPPED_ARGUMENTS = "swapped-arguments", "Check the order of the arguments and the results."
    SQUARED_CORRELATION = "squared-correlation", "R² is 1 − SSE/SST, not a squared correlation."
    EXPLAINED_VARIANCE = "explained-variance", "Square the residuals as they are: bias counts."
    CLIPPING = "clipping", "Do not force the value into a range: R² can be negative."
    MUTATES_INPUT = "mutates-input", "Copy an array before changing it in place."
    KEEPS_STATE = "keeps-state", "Start each call afresh: look for caches and shared attributes."
    WRONG_NEIGHBOURS = "wrong-neighbours", "Take the k rows nearest in plain Euclidean distance."
    CRASH = "crash", "This data is valid, so it should get an answer."
