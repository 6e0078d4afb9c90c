"""What every process that plays matches needs, and how functions and errors travel to it and back."""

import os
import pickle
import signal
import threading
import time
import traceback
from typing import Any

import cloudpickle

from swarmai._base.pickling import pickle_by_value
from swarmai._simulation.match import RULES


def one_thread_each() -> dict[str, str]:
    """A process has one core's worth of work, and NumPy's own threads would only compete with the others."""
    return {name: os.environ.get(name, "1") for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")}


def start_worker(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this process if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def pack_code(code: Any) -> bytes:
    try:
        return pickle_by_value(code)
    except (TypeError, pickle.PicklingError) as error:
        present = {
            "strategies": code.strategies.keys() - {RULES},
            "rules": RULES in code.strategies,
            "measures": code.measures,
        }
        kinds = " and ".join(kind for kind in present if present[kind])
        raise TypeError(
            f"the {kinds} cannot be sent to other processes ({error}); "
            "use workers=1 and no executor to run them in this one"
        ) from error


def portable(error: BaseException) -> BaseException:
    """The error with its traceback as a note, or a stand-in if it would not survive the journey."""
    where = "In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip()
    notes = [*getattr(error, "__notes__", ()), where]
    try:
        copy: BaseException = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.__notes__ = notes
    return copy
