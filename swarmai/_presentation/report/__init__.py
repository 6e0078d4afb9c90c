"""Reports: HTML files that hold all their figures and need no network."""

from .league import LeagueFacts, write_league_report
from .sweep import write_report

__all__ = ["LeagueFacts", "write_league_report", "write_report"]
