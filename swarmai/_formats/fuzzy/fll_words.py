"""The FuzzyLite Language's words for our operators and defuzzifiers."""

OPERATORS = {
    "Minimum": "min",
    "AlgebraicProduct": "product",
    "EinsteinProduct": "einstein_product",
    "HamacherProduct": "hamacher_product",
    "BoundedDifference": "bounded_difference",
    "DrasticProduct": "drastic_product",
    "NilpotentMinimum": "nilpotent_minimum",
    "Maximum": "max",
    "UnboundedSum": "sum",
    "NormalizedSum": "bounded_sum",  # (a + b) / max(1, a + b)
    "BoundedSum": "bounded_sum",
    "AlgebraicSum": "probabilistic_sum",
    "EinsteinSum": "einstein_sum",
    "HamacherSum": "hamacher_sum",
    "DrasticSum": "drastic_sum",
    "NilpotentMaximum": "nilpotent_maximum",
}
DEFUZZIFIERS = {
    "Centroid": "centroid",
    "Bisector": "bisector",
    "MeanOfMaximum": "mean_of_maximum",
    "SmallestOfMaximum": "smallest_of_maximum",
    "LargestOfMaximum": "largest_of_maximum",
    "AverageOfMaxima": "average_of_maxima",
    "WeightedAverage": "weighted_average",
    "WeightedSum": "weighted_sum",
}
WORDS: dict[str | None, str] = {name: word for word, name in (OPERATORS | DEFUZZIFIERS).items()}
# FuzzyLite 6 takes numbers this close as equal, so its ordinary activation drops weaker rules.
GENERAL_THRESHOLD = 1e-6
