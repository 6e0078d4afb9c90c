"""Playing matches: one at a time, step by step, or in batches."""

from swarmai._core import OUTCOMES, REASONS

from .batch import run_batch
from .compiled import compile_strategy
from .decorator import MAX_TICKS, DecoratedStrategy, Strategy, is_compiled, strategy
from .match import Match, MatchResult, play
from .parameters import strategy_parameters
from .strategies import check_any_is_used, check_strategies
from .view import SquadView

__all__ = [
    "MAX_TICKS",
    "OUTCOMES",
    "REASONS",
    "DecoratedStrategy",
    "Match",
    "MatchResult",
    "SquadView",
    "Strategy",
    "check_any_is_used",
    "check_strategies",
    "compile_strategy",
    "is_compiled",
    "play",
    "run_batch",
    "strategy",
    "strategy_parameters",
]
