import numpy as np

OUTCOMES: tuple[str, ...]
REASONS: tuple[str, ...]
STATES: tuple[str, ...]
MESSAGE_KINDS: tuple[str, ...]
CUES: tuple[str, ...]
EVENT_KINDS: tuple[str, ...]
SHAPES: tuple[str, ...]
LOGS: dict[str, np.dtype[np.void]]  # each log's row, in the order of Match.logs
LEADER_BIT: int
SOURCE_BIT: int
BLOCKER_BIT: int
TICKS_PER_SECOND: int
SCENT_STRENGTH: int
MAX_AGENTS: int
MAX_SQUADS: int
MAX_ZONES: int
MAX_TEAMS_IN_FOG: int
MAX_SECONDS: int
MAX_STATE: int
MAX_FORKS: int
MAX_LAYERS: int

_Parameters = list[tuple[str, str, float, float, float, str]]

def describe_match() -> tuple[
    _Parameters,
    list[tuple[str, bool, str]],
    list[tuple[str, bool, bool, bool, _Parameters, list[tuple[str, float]]]],
]: ...
