"""Optuna's side of a tuning: which settings to try next, and the trials that a folder keeps."""

import contextlib
import sqlite3
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .sweep.store import locked

FILE = "tuning.db"


class Search:
    """Trial n follows from the seed and the trials before it, so a search that resumes goes the same way.

    The folder gets a trial only once it is finished.
    """

    def __init__(self, optuna: Any, seed: int, start: dict[str, Any], stored: Any) -> None:
        self._optuna, self._seed, self._stored = optuna, seed, stored
        self._study = optuna.create_study(direction="maximize")
        self.finished: list[Any] = [] if stored is None else stored.trials
        self._study.add_trials(self.finished)
        if not self.finished:
            self._study.enqueue_trial(start)

    def ask(self) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", self._optuna.exceptions.ExperimentalWarning)
            self._study.sampler = self._optuna.samplers.TPESampler(
                seed=(self._seed + len(self.finished)) % 2**32, multivariate=True
            )
        return self._study.ask()

    def tell(self, trial: Any, value: float, means: list[float]) -> None:
        trial.set_user_attr("means", list(map(repr, means)))  # JSON has no NaN
        self.finished.append(self._study.tell(trial, value))
        if self._stored is not None:
            self._stored.add_trial(self.finished[-1])

    def again(self, finished: Any) -> tuple[Any, list[float]]:
        """A trial that suggests what this one did, and its means."""
        return self._optuna.trial.FixedTrial(finished.params), list(map(float, finished.user_attrs["means"]))


@contextlib.contextmanager
def open_search(
    seed: int, start: dict[str, Any], folder: Path | None, facts: dict[str, str]
) -> Iterator[Search]:
    """`facts` are all that fixes the trials. A folder with others is refused."""
    try:
        import optuna
    except ImportError as error:
        raise ImportError("tuning needs Optuna: pip install optuna") from error
    with contextlib.ExitStack() as stack:
        stack.callback(optuna.logging.set_verbosity, optuna.logging.get_verbosity())
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        stored = None
        if folder is not None:
            from sqlalchemy.exc import DatabaseError

            stack.enter_context(locked(folder))
            try:
                # A URL could not hold every path.
                storage = optuna.storages.RDBStorage(
                    f"sqlite:///{FILE}", {"creator": lambda: sqlite3.connect(folder / FILE)}
                )
                stack.callback(storage.engine.dispose)
                stored = optuna.create_study(
                    storage=storage, study_name="swarmai", direction="maximize", load_if_exists=True
                )
            except DatabaseError as error:
                raise ValueError(f"{folder / FILE} is damaged, or is no tuning: {error.orig}") from None
            before = stored.user_attrs.get("facts", facts) if stored.trials else facts
            if changed := [name for name in facts if before.get(name) != facts[name]]:
                raise ValueError(
                    f"{folder} holds a tuning with other {' and '.join(changed)}, "
                    "and is left as it is; use another folder"
                )
            stored.set_user_attr("facts", facts)
        yield Search(optuna, seed, start, stored)
