"""The commands. Each imports what it needs when it runs, so that --help and `run` start quickly."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import swarmai as sw
from swarmai._base.files import as_path
from swarmai._base.outputs import check_outputs, writing_outputs

from .cluster import connected
from .errors import plain_errors
from .maps import describe_map
from .strategy_files import load_strategies
from .summaries import league_summary, match_summary, sweep_summary
from .values import parse_factors, parse_settings

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or a built-in name such as hunt or chase.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change the scenario, as in swarm.count=12. Repeatable."),
]
Strategies = Annotated[
    list[str] | None,
    typer.Option(
        "--strategy",
        metavar="FILE.py:NAME",
        help="Load a strategy of your own, which a squad may then name. Repeatable.",
    ),
]
RulesFile = Annotated[
    str | None,
    typer.Option("--rules", metavar="FILE.py:NAME", help="Play by the rules of a game of your own."),
]
Repeats = Annotated[int, typer.Option(metavar="N", help="Matches in each condition.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Fixes all randomness.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Matches at once.  [default: one a core]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")
]
Folder = Annotated[Path, typer.Option(metavar="DIR", help="Where results go. The same command resumes it.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"swarmai {sw.__version__} (model version {sw.MODEL_VERSION}, {sw.simd()} kernels)")
        raise typer.Exit


def _checked_folder(out: Path, *outputs: str) -> Path:
    """Refuses a folder before any match is played. One that cannot be resumed at all says so first."""
    from swarmai._experiments.sweep.store import resumable_design

    resumable_design(folder := as_path(out))
    check_outputs(folder, *outputs)
    return folder


@app.callback()
def swarmai(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """A research toolkit for group AI in games."""
    context.with_resource(warnings.catch_warnings())
    warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)


@app.command()
@plain_errors()
def study(
    repeats: Repeats = 100, out: Folder = Path("study"), seed: Seed = 0, workers: Workers = None
) -> None:
    """Find out whether a swarm hunts better with A* or with diffusion."""
    from swarmai._experiments.study import run_study

    print(run_study(repeats=repeats, out=as_path(out), seed=seed, workers=workers))


@app.command()
@plain_errors()
def run(
    scenario: ScenarioName,
    seed: Seed = 0,
    settings: Settings = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the match to an .html, .gif or .npz file.")
    ] = None,
    strategies: Strategies = None,
    rules: RulesFile = None,
) -> None:
    """Play one match and print its metrics."""
    loaded = sw.Scenario.load(scenario).replace(parse_settings(settings or ()))
    result = sw.play(
        loaded, seed=seed, record=replay is not None, strategies=load_strategies(strategies or (), rules)
    )
    summary = match_summary(result.metrics, loaded.squads)
    if replay is not None and result.replay is not None:
        result.replay.save(replay)
        summary += f"\n\nWrote {replay}"
    print(summary)


@app.command()
@plain_errors()
def sweep(
    scenario: ScenarioName,
    out: Folder,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUES",
            help="A factor and its levels: swarm.strategy=astar,flow or swarm.count=2..20 or "
            "swarm.speed=2..4:0.5. Repeatable.",
        ),
    ] = None,
    settings: Settings = None,
    repeats: Repeats = 100,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    strategies: Strategies = None,
    rules: RulesFile = None,
) -> None:
    """Play every combination of the factors' levels, many times each."""
    changes, factors = parse_settings(settings or ()), parse_factors(vary or ())
    for key in changes.keys() & factors.keys():
        raise ValueError(f"{key} is in both --set and --vary; keep it in one")
    loaded = sw.Scenario.load(scenario).replace(changes)
    functions = load_strategies(strategies or (), rules)
    out = _checked_folder(out, "results.csv")
    with connected(scheduler) as client:
        results = sw.sweep(
            loaded,
            factors,
            repeats=repeats,
            seed=seed,
            out=out,
            workers=workers,
            executor=client,
            strategies=functions,
            progress=sys.stderr.isatty(),
        )
    with writing_outputs(out, "results.csv"):
        results.to_csv(out / "results.csv")
    print(f"{sweep_summary(results)}\n\nWrote {out / 'results.csv'}")


@app.command()
@plain_errors()
def league(
    entries: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE.py:NAME]...", help="Your strategies. Leave out to rank the built-in ones."
        ),
    ] = None,
    scenario: Annotated[
        str, typer.Option(metavar="NAME", help="A built-in scenario, or a TOML file.")
    ] = "chase",
    squad: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The squad or team that entries take.  [default: the first]"),
    ] = None,
    out: Folder = Path("league"),
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="A setting of your entries, as in hunters.params.spread=3. Repeatable.",
        ),
    ] = None,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="MAP", help="A map to play on, in place of generated ones. Repeatable."
        ),
    ] = None,
    suite: Annotated[
        int | None,
        typer.Option("--maps", min=1, metavar="N", help="How many generated maps to play on.  [default: 40]"),
    ] = None,
    rules: RulesFile = None,
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            "--opponent",
            metavar="NAME",
            help="Whom entries play: a built-in strategy, or FILE.py:NAME. Repeatable.",
        ),
    ] = None,
    rivals: Annotated[
        list[str] | None,
        typer.Option("--rival", metavar="NAME", help="A built-in strategy to rank beside them. Repeatable."),
    ] = None,
    strategies: Strategies = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to rank by, such as score.dogs.")
    ] = None,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="How long an entry may think in a match.  [default: 60]"),
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Matches in each condition.  [default: 1, or 40 on the scenario's own map]"
        ),
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Rank your strategies among the built-in ones, over many maps."""
    from swarmai._simulation.match import RULES

    files = [one for one in opponents or () if ":" in one]
    loaded, changes = (
        load_strategies([*(entries or ()), *files, *(strategies or ())], rules),
        parse_settings(settings or ()),
    )

    def players(references: list[str]) -> dict[str, Any]:
        return {(name := one.rpartition(":")[2]): loaded[name] if ":" in one else one for one in references}

    functions = players(entries or [])
    if changes and not functions:
        raise ValueError("--set changes your own entries, and there are none; name one as FILE.py:NAME")
    if maps and suite:
        raise ValueError("--map takes the place of the generated maps, so leave out either it or --maps")
    out = _checked_folder(out, "results.csv", "report.html")
    with connected(scheduler) as client:
        played = sw.league(
            functions,
            scenario=scenario,
            squad=squad,
            rules=loaded.pop(RULES, None),
            opponents=players(opponents) if opponents else None,
            rivals=rivals or None,
            strategies=loaded,
            metric=metric,
            timeout=timeout,
            settings=dict.fromkeys(functions, changes),
            maps=sw.maps.suite(suite) if suite else maps or None,
            repeats=repeats,
            seed=seed,
            out=out,
            workers=workers,
            executor=client,
            progress=sys.stderr.isatty(),
        )
    with writing_outputs(out, "results.csv", "report.html"):
        played.results.to_csv(out / "results.csv")
        played.report(out / "report.html")
    print(f"{league_summary(played)}\n\nWrote {out / 'report.html'} and {out / 'results.csv'}")


@app.command()
@plain_errors()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A sweep's or a league's folder.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to write it.  [default: DIR/report.html]")
    ] = None,
    strategies: Strategies = None,
    rules: RulesFile = None,
) -> None:
    """Write the report of a sweep or a league to one HTML file."""
    from swarmai._experiments.league.folder import load_league_or_sweep

    folder = as_path(folder)
    played = load_league_or_sweep(folder, load_strategies(strategies or (), rules))
    if out is None:
        with writing_outputs(folder, "report.html"):
            played.report(out := folder / "report.html")
    else:
        played.report(out)
    print(f"Wrote {out}")


app.command("map")(describe_map)
