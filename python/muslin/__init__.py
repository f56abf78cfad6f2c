"""Cloth simulation in which nothing passes through anything. Units are metres, kilograms and seconds, with Y up."""

from muslin import _core
from muslin._core import Error
from muslin.engine import Engine, set_threads
from muslin.guarding import Guard
from muslin.runs import Run, guard, read, simulate, write
from muslin.simulator import Simulator, State, step_batch

__version__ = _core.VERSION
__all__ = [
    "Engine",
    "Error",
    "Guard",
    "Run",
    "Simulator",
    "State",
    "guard",
    "read",
    "set_threads",
    "simulate",
    "step_batch",
    "write",
]
