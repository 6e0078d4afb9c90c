"""`sweep`: check every condition, play what is missing, and keep what finishes."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from swarmai import _version
from swarmai._base import checks
from swarmai._base.files import PathLike, as_path
from swarmai._base.progress import progress_bar
from swarmai._base.threads import worker_count
from swarmai._simulation.match import RULES, Rules, check_any_is_used, with_rules
from swarmai._simulation.scenario import Scenario, as_scenario, rules_parameters, scenario_to_document

from .batch import UserCode
from .conditions import Conditions, Strategies
from .design import Design, Level, check_size
from .dispatch import Dispatcher
from .experiment import Experiment
from .factors import Factors, parse_design
from .fingerprint import fingerprint
from .forfeits import Forfeits
from .measures import Measures, check_measure_names, check_measures
from .pools import check_executor, open_pool
from .results import Results
from .rounding import warn_of_twins, with_stored_levels
from .rows import PLACE_COLUMNS, Rows, check_factor_names, column_types
from .store import Store, locked, open_store, resumable_design
from .verify import Verifier


def sweep(
    scenario: Scenario | PathLike,
    factors: Factors = None,
    *,
    repeats: int = 100,
    seed: int = 0,
    out: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
    strategies: Strategies | None = None,
    rules: Rules | None = None,
    measures: Measures | None = None,
    verify: bool = True,
    progress: bool | str = True,
) -> Results:
    """Plays every condition of a design `repeats` times.

    Parameters
    ----------
    scenario
        A scenario, its TOML file, or a built-in name.
    factors
        A dict from scenario key to levels, of which every combination is a condition. Levels are a list, or
        named variants such as ``{"arm": {"fast": {"swarm.speed": 4}}}``. Or a DataFrame or a list of dicts,
        one condition each. None plays the scenario as it is.
    repeats
        The matches in each condition. Repeat *n* has the same seed in all of them, so they are paired.
    seed
        Fixes the seeds of the repeats.
    out
        A folder that receives the rows as they finish. The same call resumes it, and one with more repeats
        or levels plays only what is missing. A different experiment is refused.
    workers
        How many matches run at once; by default one for each core that this process may use, or for each
        of the executor's workers.
    executor
        A Dask ``Client`` or any `concurrent.futures.Executor`. By default matches run on threads, or on
        processes if they use a measure, or a Python strategy that is not compiled.
    strategies, rules
        Python strategies by name, and the rules of a game of your own, as for `play`.
    measures
        Metrics of your own, by name. Each is a function of a match's `Replay`. It gives a number, for a
        column of that name, or a dict of numbers, for the columns ``"<name>.<key>"``.
    verify
        Whether to play a few matches again in this process, and refuse a folder or a worker whose rows then
        come out differently.
    progress
        Whether to show a progress bar. A string is its title.

    Returns
    -------
    Results
        The rows of this design, whatever else the folder holds.

    Notes
    -----
    Whatever stops a sweep under way, Ctrl-C included, is raised as itself, with the finished rows in its
    ``results`` attribute.

    Examples
    --------
    >>> import swarmai as sw
    >>> results = sw.sweep("hunt", {"swarm.count": [4, 8]}, repeats=2, progress=False)
    >>> results.table[["swarm.count", "repeat"]].values.tolist()
    [[4, 0], [4, 1], [8, 0], [8, 1]]
    """
    strategies = with_rules(strategies, rules)
    return run_sweep(
        scenario,
        factors,
        strategies,
        repeats=repeats,
        seed=seed,
        out=out,
        workers=workers,
        executor=executor,
        measures=measures,
        verify=verify,
        progress=progress,
    )


def run_sweep(
    scenario: Scenario | PathLike,
    factors: Factors,
    strategies: Strategies,
    *,
    repeats: int,
    seed: int,
    out: PathLike | None,
    workers: int | None,
    executor: Any,
    measures: Measures | None,
    verify: bool,
    progress: bool | str,
    keeps: Callable[[Mapping[str, Level]], bool] | None = None,
    forfeits: Forfeits | None = None,
) -> Results:
    """A league also says which conditions it `keeps`, and takes `forfeits`. Its players may be edited."""
    repeats = checks.integer("repeats", repeats, 1)
    check_size(repeats)
    seed = checks.integer("seed", seed, 0, 2**64 - 1)
    workers = None if workers is None else worker_count(workers)
    progress = progress if isinstance(progress, str) else checks.flag("progress", progress)
    folder = None if out is None else as_path(out)
    check_executor(executor)
    measures = check_measures(measures)
    verify = checks.flag("verify", verify)
    stored_design = None if folder is None else resumable_design(folder)
    base = as_scenario(scenario)
    if RULES in strategies and rules_parameters(base) is None:
        base = base.replace({"rules": {}})  # so that the folder says what it is made for
    design = _design(base, factors, repeats, stored_design)
    if keeps is not None:
        kept = np.array(list(map(keeps, design)))
        design = Design(design.levels, design.conditions[kept], design.repeats[kept])
    conditions = Conditions(base, design, strategies)
    check_any_is_used(strategies, conditions.strategies)
    code = UserCode(conditions.strategies, measures, forfeits.referee if forfeits else None)
    experiment = _experiment(base, conditions, code, seed)
    rows = Rows(conditions.design, seed, experiment.columns, measures)
    results = Results(experiment, rows, conditions.strategies)
    verifier = Verifier(conditions, code, enabled=verify, remote=executor is not None)
    with contextlib.nullcontext() if folder is None else locked(folder):
        store = (
            None
            if folder is None
            else open_store(folder, experiment, rows, conditions, verifier, renews=forfeits is not None)
        )
        if forfeits:
            forfeits.begin(rows, conditions)
        dispatcher = Dispatcher(rows, conditions, verifier, forfeits)
        try:
            if rows.count < rows.design.size:
                with (
                    open_pool(executor, workers, code) as pool,
                    progress_bar(progress, rows.design.size, " matches", done=rows.count) as bar,
                ):
                    dispatcher.run(pool, lambda: _keep_up(rows, bar, store))
            if store:
                store.save()
            verifier.check_repeats(rows)
            results.table  # noqa: B018  (built here, where an interrupt still finds the rows)
        except BaseException as error:
            error.results = results  # type: ignore[attr-defined]
            dispatcher.salvage()
            error.add_note(_save_after_failure(rows, store, folder))
            raise
    return results


def _design(base: Scenario, factors: Factors, repeats: int, stored: Design | None) -> Design:
    design = parse_design(base, factors, repeats)
    if stored is None or stored.levels.keys() != design.levels.keys():
        warn_of_twins(design)
        return design
    design = with_stored_levels(design, stored)
    warn_of_twins(design.including(stored))
    return design


def _experiment(base: Scenario, conditions: Conditions, code: UserCode, seed: int) -> Experiment:
    design, columns = conditions.design, column_types(conditions)
    check_factor_names(design, columns)
    check_measure_names(code.measures, [*design.levels, *PLACE_COLUMNS, *columns])
    return Experiment(
        release=_version.__version__,
        model_version=_version.MODEL_VERSION,
        seed=seed,
        scenario=scenario_to_document(base),
        strategies={name: fingerprint(function) for name, function in code.strategies.items()},
        measures={name: fingerprint(function) for name, function in code.measures.items()},
        columns=columns,
        design=design,
        teams=list(conditions.teams),
    )


def _keep_up(rows: Rows, bar: Any, store: Store | None) -> None:
    bar.update(rows.count - bar.n)
    if store:
        store.save_if_due()


def _save_after_failure(rows: Rows, store: Store | None, folder: Path | None) -> str:
    """Saves what it can, and says where the finished rows are."""
    finished = f"{np.count_nonzero(rows.done):,} of {rows.design.size:,} matches finished"
    in_memory = "the `results` attribute of this exception (in a notebook, sys.last_value.results)"
    if store is None:
        return f"{finished}. They are in {in_memory}."
    try:
        store.save()
    except OSError as error:
        lost = sum(map(len, rows.unsaved or ()))
        return (
            f"{finished}, but the last {lost:,} could not be saved ({error.strerror}). The others are in "
            f"{folder}; once it can be written to, run the same sweep again to resume."
        )
    return f"{finished} and are saved in {folder}; run the same sweep again to resume."
