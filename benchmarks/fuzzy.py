"""Two Mamdani systems of triangles and trapezoids under min and max: Buckland's rocket launcher (2 inputs,
9 rules) and a choice of target (3 inputs, 27 rules). Inputs are uniform over their ranges. All runs use one
thread.

swarmai's centroid is exact. pyfuzzylite evaluates the same saved `.fll` file, vectorised over the batch, with
a centroid of 100 samples. It is timed at three batch sizes and the best counts. scikit-fuzzy has 101
samples a variable. Its engine, `ControlSystemSimulation`, is built beforehand with the default settings. For
the record, it is also timed without the engine, with this one inference written out in its low-level
functions. No single call repeats an earlier one's inputs. Every peer's answers must agree with ours to 1% of
the output's range.
"""

import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial, reduce
from operator import and_
from pathlib import Path

import numpy as np

from swarmai import fuzzy
from swarmai.fuzzy import Trapezoid, Triangle, Variable

from .harness import Row, best_times, duration, require

ROWS = 100_000
PEER_ROWS = (300, 1_000, 10_000)
CALLS, PEER_CALLS = 5_000, 20

Columns = dict[str, np.ndarray]
Call = Callable[[dict[str, float]], float]


def three_terms(names: str, high: float, a: float, b: float, c: float) -> Variable:
    shapes = Trapezoid(0, 0, a, b), Triangle(a, b, c), Trapezoid(b, c, high, high)
    return Variable((0, high), dict(zip(names.split(), shapes, strict=True)))


def table_system(inputs: dict[str, Variable], table: np.ndarray) -> fuzzy.System:
    rules = fuzzy.rule_table(inputs, "desire", np.array(["low", "medium", "high"])[table])
    return fuzzy.System(inputs, {"desire": three_terms("low medium high", 100, 25, 50, 75)}, rules)


def systems() -> dict[str, fuzzy.System]:
    distance = three_terms("close medium far", 1000, 25, 150, 300)
    rocket = {"distance": distance, "ammo": three_terms("low okay loads", 100, 0, 10, 30)}
    target = {name: three_terms("low medium high", 100, 20, 50, 80) for name in ("range", "health", "anger")}
    far, strong, angry = np.indices((3, 3, 3))
    return {
        "rocket launcher": table_system(rocket, np.array([[0, 0, 0], [1, 2, 2], [0, 0, 1]])),
        "27 rules": table_system(target, np.clip(2 - far - strong + angry, 0, 2)),
    }


def pyfuzzylite(system: fuzzy.System) -> Callable[[Columns], np.ndarray]:
    import fuzzylite

    with tempfile.TemporaryDirectory() as folder:
        system.save(Path(folder, "system.fll"))
        engine = fuzzylite.FllImporter().from_file(Path(folder, "system.fll"))
    engine.output_variable("desire").defuzzifier = fuzzylite.Centroid(100)
    engine.rule_block(0).activation = fuzzylite.General()

    def evaluate(columns: Columns) -> np.ndarray:
        for name, values in columns.items():
            engine.input_variable(name).value = values
        engine.process()
        return engine.output_variable("desire").value

    return evaluate


def scikit_fuzzy_control(system: fuzzy.System) -> Call:
    from skfuzzy import control

    variables = {}
    for name, variable in {**system.inputs, **system.outputs}.items():
        kind = control.Antecedent if name in system.inputs else control.Consequent
        variables[name] = kind(np.linspace(*variable.range, 101), name)
        for label, term in variable.terms.items():
            variables[name][label] = term(variables[name].universe)
    cells = itertools.product(*(variables[name].terms.values() for name in system.inputs))
    rules = [
        control.Rule(reduce(and_, cell), variables["desire"][rule.text.split()[-1]])
        for cell, rule in zip(cells, system.rules, strict=True)
    ]
    simulation = control.ControlSystemSimulation(control.ControlSystem(rules))

    def evaluate(inputs: dict[str, float]) -> float:
        simulation.inputs(inputs)
        simulation.compute()
        return simulation.output["desire"]

    return evaluate


def scikit_fuzzy_functions(system: fuzzy.System) -> Call:
    import skfuzzy

    variables = {**system.inputs, **system.outputs}
    x = {name: np.linspace(*variable.range, 101) for name, variable in variables.items()}
    sets = {name: {key: term(x[name]) for key, term in variables[name].terms.items()} for name in variables}
    conclusions = [rule.text.split()[-1] for rule in system.rules]

    def evaluate(inputs: dict[str, float]) -> float:
        degrees = [
            [skfuzzy.interp_membership(x[name], samples, value) for samples in sets[name].values()]
            for name, value in inputs.items()
        ]
        levels = dict.fromkeys(sets["desire"], 0.0)
        for cell, term in zip(itertools.product(*degrees), conclusions, strict=True):
            levels[term] = max(levels[term], min(cell))
        outline = reduce(np.fmax, (np.fmin(level, sets["desire"][term]) for term, level in levels.items()))
        return skfuzzy.defuzz(x["desire"], outline, "centroid")

    return evaluate


def batch_rows(name: str, system: fuzzy.System, columns: Columns) -> Iterator[Row]:
    peer = pyfuzzylite(system)
    parts = [{key: values[:count] for key, values in columns.items()} for count in PEER_ROWS]
    require(np.allclose(peer(parts[-1]), system.evaluate(parts[-1])["desire"], rtol=0, atol=1), name)
    centroid, maxima, *peers = best_times(
        partial(system.evaluate, columns, workers=1),
        partial(system.evaluate, columns, workers=1, defuzzifier="average_of_maxima"),
        *(partial(peer, part) for part in parts),
        rounds=9,
    )
    ours, theirs = centroid / ROWS, min(time / count for time, count in zip(peers, PEER_ROWS, strict=True))
    yield Row(
        f"A row of a batch, {name}",
        duration(ours),
        f"pyfuzzylite {duration(theirs)}",
        theirs / ours,
        at_least=25,
    )
    yield Row(f"A row of a batch, {name}, average of maxima", duration(maxima / ROWS))


def call_rows(name: str, system: fuzzy.System, columns: Columns) -> Iterator[Row]:
    calls = [{key: float(values[row]) for key, values in columns.items()} for row in range(CALLS)]
    peers = {"control system": scikit_fuzzy_control(system), "functions": scikit_fuzzy_functions(system)}
    unused = iter(calls)  # the control system remembers its answers

    def ask(peer: Call) -> list[tuple[dict[str, float], float]]:
        return [(call, peer(call)) for call in itertools.islice(unused, PEER_CALLS)]

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for call, answer in itertools.chain(*map(ask, peers.values())):
            require(abs(answer - system.evaluate(call)["desire"]) < 1, name)
        ours, *others = best_times(
            lambda: [system.evaluate(call) for call in calls],
            *(partial(ask, peer) for peer in peers.values()),
        )
    for way, seconds, target in zip(peers, others, (300, None), strict=True):
        theirs = seconds / PEER_CALLS
        peer = f"scikit-fuzzy {way} {duration(theirs)}"
        yield Row(f"One call, {name}", duration(ours / CALLS), peer, theirs * CALLS / ours, at_least=target)


def run() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for name, system in systems().items():
        columns = {key: random.uniform(*variable.range, ROWS) for key, variable in system.inputs.items()}
        yield from batch_rows(name, system, columns)
        yield from call_rows(name, system, columns)
