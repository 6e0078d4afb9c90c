"""Lists everything that users may rely on. `make api` writes the list to api.txt."""

import functools
import inspect
from pathlib import Path

import typer

import swarmai as sw
from swarmai._base.files import DATA
from swarmai._cli.commands import app
from swarmai._simulation.match.view import Crowd, Shots
from swarmai._simulation.replay.data.drawings import Drawing
from swarmai._simulation.replay.data.objectives import Knowledge, Zone
from swarmai._simulation.scenario import schema
from swarmai._simulation.scenario.defaults import built_in_units
from swarmai._simulation.scenario.spawn import REGIONS

FILE = Path(__file__).with_name("api.txt")
# Users are given these, and never make one, so their constructors are no promise.
HANDED_OUT = (
    *("Explanation", "League", "MatchResult", "Path", "Replay"),
    *("Results", "SquadView", "Term", "Transition", "Tuning"),
)
PROTOCOLS = ("__array__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__")


def modules():
    return [sw, *(value for name in sw.__all__ if inspect.ismodule(value := getattr(sw, name)))]


def signature(function):
    """Without annotations, which print differently from one release of Python or NumPy to the next."""
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name not in ("self", "cls")]
    return str(inspect.Signature(bare))


def members(title, kind):
    """What the class has from this package, and not from another's base class."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("swarmai")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(name for name in names if not name.startswith("_") or name in PROTOCOLS):
        member = getattr(kind, name, None)
        is_method = inspect.isroutine(member) and not isinstance(member, functools.cached_property)
        yield f"{title}.{name}{signature(member) if is_method else ''}"


def names():
    for module in modules():
        for name in sorted(module.__all__):
            title, value = f"{module.__name__}.{name}", getattr(module, name)
            yield title + (signature(value) if callable(value) and name not in HANDED_OUT else "")
            if inspect.isclass(value):
                yield from members(title, value)


def returned():
    """Objects whose classes have no public name."""
    yield from members("SquadView.enemies", Crowd)
    yield from members("SquadView.shots", Shots)
    yield from members("Replay.drawing()", Drawing)
    yield from members("Replay.knowledge()", Knowledge)
    yield from members("Replay.zones[]", Zone)
    yield from members("parallel_env()", type(sw.rl.parallel_env("hunt", squads="swarm")))
    yield from members("vector_env()", type(sw.rl.vector_env("hunt", squads="swarm")))


def commands():
    root = typer.main.get_command(app)
    titled = {f"swarmai {name}": command for name, command in root.commands.items()} | {"swarmai": root}
    for title, command in sorted(titled.items()):
        for one in command.params:
            word = (
                " ".join(one.opts + one.secondary_opts)
                if one.param_type_name == "option"
                else one.name.upper()
            )
            yield f"{title} {word}{' (required)' if one.required else ''}"


def vocabulary():
    def stems(folder):
        return sorted(path.stem for path in (DATA / folder).iterdir())

    words = {
        "scenario": stems("scenarios"),
        "map": stems("maps"),
        "unit": sorted(built_in_units()),
        "strategy": sorted(schema.STRATEGIES),
        "spawn": sorted(REGIONS),
        "key": sorted({*schema.TOP.keys, *schema.UNIT.keys, *schema.SQUAD.keys, *schema.ZONE.keys}),
        "column": sorted(
            name.replace("swarm.", "<squad>.") for name in sw.Match("hunt").metrics if "character" not in name
        ),
    } | schema.DECISIONS
    return (f"{kind} {word}" for kind, listed in words.items() for word in listed)


def listing():
    sections = {"Names": names, "Returned objects": returned, "Commands": commands, "Scenarios": vocabulary}
    return "\n".join("\n".join([f"# {title}", *lines(), ""]) for title, lines in sections.items())


if __name__ == "__main__":
    FILE.write_text(listing(), encoding="utf-8")
