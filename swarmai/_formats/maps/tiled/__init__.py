"""Maps from the Tiled editor.

Tiled's libraries for Python expand a layer before they check its size, so the files are read here.
"""

from .documents import from_json, from_xml
from .layers import LayerLike
from .walls import read

__all__ = ["LayerLike", "from_json", "from_xml", "read"]
