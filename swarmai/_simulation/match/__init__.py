"""Playing matches: one at a time, step by step, or in batches."""

from swarmai._core import OUTCOMES, REASONS

from .batch import run_batch
from .compiled import compile_strategy
from .controller import FLAGS
from .decorator import (
    MAX_TICKS,
    DecoratedStrategy,
    Rules,
    Strategy,
    is_compiled,
    rules,
    strategy,
    undecorated,
)
from .match import Match, MatchResult, controllers_of, core_match, play
from .parameters import strategy_parameters
from .strategies import RULES, check_any_is_used, check_strategies, parameter_of, title_of, with_rules
from .view import SquadView
from .world import World

__all__ = [
    "FLAGS",
    "MAX_TICKS",
    "OUTCOMES",
    "REASONS",
    "RULES",
    "DecoratedStrategy",
    "Match",
    "MatchResult",
    "Rules",
    "SquadView",
    "Strategy",
    "World",
    "check_any_is_used",
    "check_strategies",
    "compile_strategy",
    "controllers_of",
    "core_match",
    "is_compiled",
    "parameter_of",
    "play",
    "rules",
    "run_batch",
    "strategy",
    "strategy_parameters",
    "title_of",
    "undecorated",
    "with_rules",
]
