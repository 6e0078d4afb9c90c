"""The keys of a scenario and the values that each takes. The numeric ones are declared in the C core."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pydantic

from swarmai import _core
from swarmai._base.checks import number, show, unknown


class Parameter(NamedTuple):
    key: str
    kind: str
    default: float
    min: float
    max: float
    meaning: str


class Metric(NamedTuple):
    name: str
    whole: bool
    meaning: str


class Control(NamedTuple):
    """An sw_control: how a user's strategy is called, and which services it asks for."""

    every: int = 1
    state: int = 0
    steering: bool = True
    tactics: bool = False


class BuiltInStrategy(NamedTuple):
    """What Python needs of an sw_strategy."""

    steering: bool
    tactics: bool
    fights: bool
    parameters: dict[str, Parameter]
    defaults: dict[str, float]

    @property
    def hunts(self) -> bool:
        return self.tactics or self.fights


def _by_key(rows: list[Any]) -> dict[str, Parameter]:
    return {row[0]: Parameter(*row) for row in rows}


_parameters, _metrics, _strategies = _core.describe_match()
UNIT_PARAMETERS = _by_key(_parameters)
STRATEGIES = {
    name: BuiltInStrategy(steering, tactics, fights, _by_key(parameters), dict(defaults))
    for name, steering, tactics, fights, parameters, defaults in _strategies
}
# Any unit may state the parameters of any strategy, so that a sweep can vary the two together.
PARAMETERS = UNIT_PARAMETERS | {
    key: parameter for strategy in STRATEGIES.values() for key, parameter in strategy.parameters.items()
}
METRICS = tuple(Metric(*row) for row in _metrics)

SHAPES = _core.SHAPES
# For each decision: the choices that are built in, the default first.
DECISIONS = {"target.choice": ("nearest", "fuzzy9", "fuzzy27"), "attack.choice": ("fuzzy", "both")}


def _default(parameter: Parameter) -> float | str:
    if parameter.kind == "SHAPE":
        return SHAPES[int(parameter.default)]
    if parameter.kind == "FLAG":
        return bool(parameter.default)
    return int(parameter.default) if parameter.kind == "WHOLE" else parameter.default


UNIT_DEFAULTS: dict[str, Any] = {
    key: _default(parameter) for key, parameter in PARAMETERS.items() if key != "mass"
}
UNIT_DEFAULTS |= {key: choices[0] for key, choices in DECISIONS.items()}
SQUAD_DEFAULTS = {"unit": "swarmer", "count": 1, "strategy": "hold", "spawn": "anywhere"}
ROLE_DEFAULTS = {"goal": None, "enter": 0.0, "vital": False, "neutral": False, "respawn": 0.0}
"""The keys of a squad that are objectives."""
ZONE_DEFAULTS = {"team": None, "squad": None, "arrivals": 0, "hold": 0.0}

LAYER_DEFAULTS = {"rate": 0.0, "decay": 0.0}

PARAMS = "params."
"""What a squad's keys begin with, if they are parameters of a user's strategy."""


def with_derived(values: Mapping[str, Any]) -> dict[str, Any]:
    """A unit's values, with those that follow from others unless they are stated."""
    return {"vision": values["sight"], "mass": (values["radius"] / 0.3) ** 2, **values}


def _whole(low: float, high: float) -> Any:
    def accept_whole_float(value: object) -> object:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    bounds = pydantic.Field(ge=int(low), le=int(high))
    return Annotated[int, bounds, pydantic.BeforeValidator(accept_whole_float)]


def _real(low: float, high: float) -> Any:
    return Annotated[float, pydantic.Field(ge=low, le=high, allow_inf_nan=False)]


def _type_of(parameter: Parameter) -> Any:
    if parameter.kind == "SHAPE":
        return Literal[SHAPES]
    if parameter.kind == "FLAG":
        return bool
    return (_whole if parameter.kind == "WHOLE" else _real)(parameter.min, parameter.max)


_Name = Annotated[str, pydantic.Field(min_length=1, max_length=200)]
_Seconds = _real(0, _core.MAX_SECONDS)
_UNIT_TYPES = {key: _type_of(parameter) for key, parameter in PARAMETERS.items()}
_UNIT_TYPES |= dict.fromkeys(DECISIONS, Any) | {"vision": _UNIT_TYPES["sight"]}


class Section:
    """One kind of table in a scenario, with dotted keys. Every key is optional."""

    def __init__(self, types: dict[str, Any]) -> None:
        self.keys = tuple(types)
        fields: dict[str, Any] = {key: (annotation, None) for key, annotation in types.items()}
        config = pydantic.ConfigDict(extra="forbid", strict=True, defer_build=True)
        self._model = pydantic.create_model("Section", __config__=config, **fields)

    def check(self, prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values as plain data, or a ValueError that names `prefix` and the first bad key."""
        try:
            model = self._model.model_validate({key: plain(value) for key, value in values.items()})
        except pydantic.ValidationError as error:
            raise ValueError(self._complaint(prefix, error.errors()[0])) from None
        return {key: getattr(model, key) for key in values}

    def _complaint(self, prefix: str, problem: Mapping[str, Any]) -> str:
        key = str(problem["loc"][0]) if problem["loc"] else ""
        if key not in self.keys:
            if key in TOP.keys and key not in (*SECTIONS, "rules"):
                return (
                    f"unknown key {show(prefix + key)}; {key} belongs to the whole scenario, so in a file it "
                    "goes above the first [table]"
                )
            if self is UNIT and (key in SQUAD.keys or key.startswith(PARAMS)):
                return f"unknown key {show(prefix + key)}; {key} belongs to a squad, and not to a unit"
            is_a_slip = difflib.get_close_matches(key, self.keys, cutoff=0.7)
            hint = params_hint(prefix, key) if self is SQUAD and not is_a_slip else ""
            return unknown("key", prefix + key, (prefix + known for known in self.keys)) + hint
        if key == "strategy" and callable(problem["input"]):
            return f'{prefix}strategy must be a name, such as "mine", with strategies={{"mine": function}}'
        bounds = problem.get("ctx", {})
        if "ge" in bounds or "le" in bounds:
            rule = (
                f"be at least {bounds['ge']:,.10g}" if "ge" in bounds else f"be at most {bounds['le']:,.10g}"
            )
        elif problem["type"] == "int_type":
            rule = "be a whole number"
        elif problem["type"] == "bool_type":
            rule = "be true or false"
        else:
            rule = problem["msg"].partition("should ")[2].replace("valid ", "")
        meaning = f". It is: {PARAMETERS[key].meaning}" if key in PARAMETERS else ""
        return f"{prefix}{key} must {rule}, not {show(problem['input'])}{meaning}"


TOP = Section(
    {
        "map": Any,
        "time_limit": _Seconds,
        "timeout_winner": _Name,
        "fog": bool,
        "salt": _whole(0, 2**32 - 1),
        "zones": Any,
        "squads": Any,
        "units": Any,
        "layers": Any,
        "rules": Any,
    }
)
UNIT = Section({"base": _Name} | _UNIT_TYPES)
SQUAD = Section(
    {"unit": _Name, "count": _whole(0, _core.MAX_AGENTS), "strategy": _Name, "team": _Name, "spawn": Any}
    | {"goal": _Name, "enter": _Seconds, "vital": bool, "neutral": bool, "respawn": _Seconds}
    | _UNIT_TYPES
)
ZONE = Section(
    {"area": Any, "team": _Name, "squad": _Name, "arrivals": _whole(0, _core.MAX_AGENTS), "hold": _Seconds}
)
LAYER = Section({"rate": _real(0, 0.25), "decay": _real(0, 1)})
SECTIONS = {"units": UNIT, "squads": SQUAD, "zones": ZONE, "layers": LAYER}
"""For each group of named tables, what its tables hold."""


def params_hint(squad_prefix: str, key: str) -> str:
    """For a message about a key that may be meant for a user's strategy."""
    whole = show(squad_prefix + PARAMS + key)
    return f" (A parameter of your own strategy is {whole}.)" if key.isidentifier() else ""


def check_param(key: str, value: Any) -> Any:
    """The value as plain data. Only the function can tell whether it has such a parameter."""
    if not key.partition(f".{PARAMS}" if f".{PARAMS}" in key else ".")[2].isidentifier():
        raise ValueError(f"{show(key)} ends in no name for an argument of a function")
    value = plain(value)
    if not isinstance(value, bool):
        number(key, value)
    return value


def plain(value: Any) -> Any:
    """NumPy's scalars and arrays as Python's own, and tuples as lists."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value


def flatten(name: str, table: object, prefix: str = "") -> dict[str, Any]:
    """A table with its inner tables, such as `diffusion`, turned into dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in entries(name, table).items():
        path = prefix + key
        nested = isinstance(value, Mapping) and path not in (*DECISIONS, "spawn", "area") and "." not in path
        for inner, item in (flatten(f"{name}.{key}", value, f"{path}.") if nested else {path: value}).items():
            if inner in flat:
                raise ValueError(f"{name}.{inner} is given twice")
            flat[inner] = item
    return flat


def entries(name: str, table: object) -> dict[str, Any]:
    """A copy of a table, whose keys must be strings."""
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a table of keys and values, not {show(table)}")
    for key in table:
        if not isinstance(key, str):
            raise TypeError(f"the keys of {name} must be strings, not {show(key)}")
    return dict(table)


def check_name(kind: str, name: str) -> None:
    """Names become parts of keys and of column names."""
    if not 0 < len(name) <= 200 or "." in name or not name.isprintable():
        raise ValueError(
            f"a {kind}'s name must be 1 to 200 printable characters with no dot, not {show(name)}"
        )
    if kind == "squad" and name in ("squads", "units"):
        raise ValueError(f"a squad cannot be called {show(name)}, which is the name of a table in a scenario")
