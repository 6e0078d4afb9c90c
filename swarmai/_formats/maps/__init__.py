"""Maps as files. `files` picks the reader or writer, and each of those deals in plain terrain."""

from .document import grid_from_document, grid_to_document
from .files import BUILT_IN

__all__ = ["BUILT_IN", "grid_from_document", "grid_to_document"]
