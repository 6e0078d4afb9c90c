"""Statistics for a table of matches.

Every function takes a sweep's `Results`, or its table however it was filtered, sorted or stored. Rows that
share a seed are not independent, so the unit of evidence is the repeat: all of a group's rows with one seed.
Where maps are pooled it is the map, and the result holds for the population that they came from.
"""

from ._presentation.export import to_latex, to_markdown
from ._statistics import compare, rank, repeats_needed, summarize, threshold, time_to_win

__all__ = [
    "compare",
    "rank",
    "repeats_needed",
    "summarize",
    "threshold",
    "time_to_win",
    "to_latex",
    "to_markdown",
]
