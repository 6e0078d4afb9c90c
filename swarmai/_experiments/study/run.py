"""Plays the study and writes its files."""

from swarmai._base.files import PathLike, as_path, write_text
from swarmai._base.outputs import check_outputs, writing_outputs
from swarmai._experiments.sweep import Results, sweep, write_csv
from swarmai._experiments.sweep.store import resumable_design
from swarmai._simulation.replay import viewer_frame

from . import design, ghosts, many_maps
from .design import NAMES, Experiment
from .evidence import Evidence
from .writeup import report_page, summary_text

_SHOWN_ARMS = ("astar", "net")
_OUTPUTS = ("matches.csv", "maps.csv", "report.html")


def run_study(*, repeats: int, out: PathLike, seed: int = 0, workers: int | None = None) -> str:
    """Plays whatever `out` lacks, writes the matches and report.html there, and returns a summary."""
    out = as_path(out)
    city, many = design.experiments(repeats), many_maps.experiments(repeats)
    control = ghosts.experiments(repeats)
    # A study of another model is refused as a whole, before any of its sweeps has changed.
    for folder in (*city, *(f"maps-{game}" for game in many), *(f"ghosts-{game}" for game in control)):
        resumable_design(out / folder)
    check_outputs(out, *_OUTPUTS)

    def play(experiment: Experiment, folder: str, title: str) -> Results:
        scenario, factors, count = experiment
        return sweep(
            scenario, factors, repeats=count, seed=seed, out=out / folder, workers=workers, progress=title
        )

    on_city = {name: play(one, name, name) for name, one in city.items()}
    on_many = {game: play(one, f"maps-{game}", f"{game} on many maps") for game, one in many.items()}
    as_ghosts = {
        game: play(one, f"ghosts-{game}", f"{game} with ghosts").table for game, one in control.items()
    }
    hunt = on_city["hunt"].scenario
    table = design.combine({name: result.table for name, result in on_city.items()}, hunt)
    solid = {game: result.table for game, result in on_many.items()}
    survey = many_maps.Survey(solid)
    evidence = Evidence(table)
    changes = ghosts.changes(solid | {ghosts.CITY: on_city["hunt"].table}, as_ghosts)
    viewer = _side_by_side(on_many["chase"])
    with writing_outputs(out, *_OUTPUTS):
        write_csv(table, out / "matches.csv")
        write_csv(survey.table, out / "maps.csv")
        write_text(out / "report.html", report_page(survey, evidence, changes, hunt, seed, viewer))
    files = f"Report:  {out / 'report.html'}\nMatches: {out / 'maps.csv'} and {out / 'matches.csv'}"
    return f"{summary_text(survey, evidence)}\n\n{files}"


def _side_by_side(chase: Results) -> str:
    """The chase of `trail` in which `net` took its median time, and the same with A*."""
    table = chase.table[chase.table["opponent"] == "trail"]
    nets = table[table["arm"] == "net"].sort_values("ticks", kind="stable")
    median = nets.iloc[(len(nets) - 1) // 2]
    condition = ["map", "size", "speed_ratio", "repeat"]
    alike = table[(table[condition] == median[condition]).all(axis=1)]
    replays = [chase.replay(alike[alike["arm"] == arm]) for arm in _SHOWN_ARMS]
    return viewer_frame(replays, [f"{NAMES[arm]} on {median['map']}" for arm in _SHOWN_ARMS])
