"""The study: does a swarm hunt better with A* or with collaborative diffusion?"""

from ._run import run_study

__all__ = ["run_study"]
