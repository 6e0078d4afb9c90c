"""The names of operators and defuzzifiers. In upper case they are the core's."""

from swarmai import _core

IMPLICATIONS = ("min", "product", "einstein_product", "hamacher_product")
CONJUNCTIONS = (*IMPLICATIONS, "bounded_difference", "drastic_product", "nilpotent_minimum")

_CONTINUOUS_SUMS = ("max", "probabilistic_sum", "bounded_sum", "einstein_sum", "hamacher_sum")
AGGREGATIONS = (*_CONTINUOUS_SUMS, "sum")
DISJUNCTIONS = (*_CONTINUOUS_SUMS, "drastic_sum", "nilpotent_maximum")

ALLOWED = {
    "conjunction": CONJUNCTIONS,
    "disjunction": DISJUNCTIONS,
    "implication": IMPLICATIONS,
    "aggregation": AGGREGATIONS,
}

MAMDANI_DEFUZZIFIERS = (
    "centroid",
    "average_of_maxima",
    "bisector",
    "mean_of_maximum",
    "smallest_of_maximum",
    "largest_of_maximum",
)
SUGENO_DEFUZZIFIERS = ("weighted_average", "weighted_sum", "average_of_maxima")
DEFUZZIFIERS = (*MAMDANI_DEFUZZIFIERS, *SUGENO_DEFUZZIFIERS[:2])

CODES = {name.lower(): code for name, code in _core.FUZZY_CODES.items()}
