"""Opens a fuzzy system in any of the formats."""

import re

from swarmai._base.files import PathLike, as_path, read_text
from swarmai._kernels.fuzzy.system import System

from . import fcl, fis, fll

_READERS = {".fll": fll.loads, ".fis": fis.loads, ".fcl": fcl.loads}
_OPENINGS = {
    ".fll": r"(?:Engine|InputVariable)[ \t]*:",
    ".fis": r"\[System\]",
    ".fcl": r"FUNCTION_BLOCK\b",
}


def load(path: PathLike) -> System:
    """Reads a FuzzyLite ``.fll``, a MATLAB or Octave ``.fis``, or an ``.fcl`` file.

    A file with another ending is recognised by its content. Nothing in a file is ever run as code.

    Raises
    ------
    ValueError
        With the line and the cause, if the file is broken or uses a feature that is not supported.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "fan.fll")
    ...     _ = path.write_text('''
    ...         InputVariable: heat
    ...           term: high Ramp 20 30
    ...         OutputVariable: fan
    ...           defuzzifier: WeightedSum
    ...           term: fast Constant 100
    ...         RuleBlock:
    ...           rule: if heat is high then fan is fast
    ...     ''')
    ...     load(path).evaluate({"heat": 25})
    {'fan': 50.0}
    """
    path = as_path(path)
    text = read_text(path).replace("\xa0", " ")  # text copied from a web page has no-break spaces
    if path.suffix.lower() in _READERS:
        return _READERS[path.suffix.lower()](text, str(path))
    for suffix, opening in _OPENINGS.items():
        if re.search(rf"^[ \t]*+{opening}", text, re.IGNORECASE | re.MULTILINE):
            return _READERS[suffix](text, str(path))
    raise ValueError(f"{path} is not a fuzzy system in .fll, .fis or .fcl format")
