"""Recorded matches: their data, their file, and the ways to watch them."""

from .data.drawings import with_drawings
from .data.recording import ZONE_CELL, Recording, ScentInfo, SquadInfo, ZoneInfo, agent_table
from .display.captions import score_text
from .display.zones import zone_overlays
from .replay import Replay, picture_of, recording_of, replay_from_recording, viewer_frame

__all__ = [
    "ZONE_CELL",
    "Recording",
    "Replay",
    "ScentInfo",
    "SquadInfo",
    "ZoneInfo",
    "agent_table",
    "picture_of",
    "recording_of",
    "replay_from_recording",
    "score_text",
    "viewer_frame",
    "with_drawings",
    "zone_overlays",
]
