"""Statistics for a table of matches.

Every function takes a sweep's `Results`, or its table however it was filtered, sorted or stored. Rows that
share a seed are not independent, so the unit of evidence is the repeat: all of a group's rows with one seed.
"""

from ._compare import compare
from ._repeats_needed import repeats_needed
from ._summarize import summarize
from ._threshold import threshold
from ._time_to_win import time_to_win

__all__ = ["compare", "repeats_needed", "summarize", "threshold", "time_to_win"]
