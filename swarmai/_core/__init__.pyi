"""Types of the extension module, one stub for each binding in csrc/python."""

from threading import Event

import numpy as np
from numpy.typing import NDArray

from .controller import *  # noqa: F403
from .diffusion import *  # noqa: F403
from .flock import *  # noqa: F403
from .fuzzy import *  # noqa: F403
from .grid import *  # noqa: F403
from .learning import *  # noqa: F403
from .match import *  # noqa: F403
from .paths import *  # noqa: F403
from .vocabulary import *  # noqa: F403

def simd() -> str: ...
def random_words(seed: int, name: str, count: int, /) -> NDArray[np.uint64]: ...
def set_cancel_event(event: Event | None, /) -> None: ...
