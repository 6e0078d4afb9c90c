"""Sweeps: many matches over a design, stored as they finish.

A scenario goes one way. `run` turns the `factors` into a `design`, and `conditions` makes a scenario of
each of its conditions. `dispatch` hands those out, a `batch` at a time, to one of the `pools`. Only columns
come back. They go into `rows`, and from there into the `results` that users get.

With a folder, the `store` saves the rows as `pieces`, under a `manifest` of the `experiment`. `migrations`
reads older ones. `resume` decides whether a folder may be added to, by each function's `fingerprint` and by
the matches that `verify` plays again. In a league, the `referee` turns an entry's failure into one of the
`forfeits`, and `renewal` drops the rows of an edited entry.
"""

import importlib
import typing

if typing.TYPE_CHECKING:
    from .results import Results
    from .run import sweep
    from .spreadsheet import write_csv
else:
    # A worker process imports `batch` alone, and should not wait for pandas.
    def __getattr__(name: str) -> object:
        home = {"Results": ".results", "sweep": ".run", "write_csv": ".spreadsheet"}.get(name)
        if home is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(home, __name__), name)


__all__ = ["Results", "sweep", "write_csv"]
