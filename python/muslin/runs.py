"""Whole runs, as arrays in the dataset's schema."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muslin import _core
from muslin.engine import Engine

Path = str | os.PathLike[str]
_NO_COLLIDER = {"collision_vertices": np.zeros((1, 0, 3)), "collision_triangles": np.zeros((0, 3))}


class Run(dict[str, NDArray[Any]]):
    """A run's arrays by name, such as `traj` [frames, vertices, 3] and `triangles`."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], report: str = "{}") -> None:
        super().__init__(arrays)
        self.report: dict[str, Any] = json.loads(report)  # how it went, if it has just been made


def _completed(run: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
    """Without a rest shape, the cloth's first frame is that; without a collider, there is none."""
    arrays = {name: np.asarray(run[name]) for name in run if name != "collision"}
    if "initial" not in arrays and "traj" in arrays and arrays["traj"].ndim == 3 and len(arrays["traj"]) > 0:
        arrays["initial"] = np.hstack([arrays["traj"][0], np.zeros_like(arrays["traj"][0])])
    return arrays if _NO_COLLIDER.keys() & arrays.keys() else arrays | _NO_COLLIDER


def read(
    path: Path,
    *,
    unit: str | float | None = None,
    up: Literal["x", "y", "z"] | None = None,
    clip: str | int = "",
    fps: float | None = None,
) -> Run:
    """A dataset file, a scene file's scene, or any mesh or animation, whose frames are then in `traj`."""
    if up not in (None, "x", "y", "z") or not (fps is None or fps > 0):
        raise _core.Error('up is "x", "y" or "z", and fps is positive')
    return Run(_core.read(path, None if unit is None else str(unit), up, str(clip), fps))


def write(path: Path, run: Mapping[str, ArrayLike], *, truth: Mapping[str, ArrayLike] | None = None) -> None:
    """Writes the format that the extension names. A page or a folder also shows `truth`."""
    _core.write(path, _completed(run), None if truth is None else _completed(truth))


def simulate(scene: Path | Mapping[str, ArrayLike], frames: int | None = None, engine: Engine | None = None) -> Run:
    """Runs a scene file, a dataset file or a run's arrays from the first frame, which counts among the `frames`."""
    if frames is not None and not 1 <= frames <= _core.MOST_FRAMES:
        raise _core.Error(f"frames must be from 1 to {_core.MOST_FRAMES}")
    options = (engine or Engine())._options
    if isinstance(scene, Mapping):
        return Run(*_core.simulate(_completed(scene), frames, options))
    return Run(*_core.simulate_file(scene, frames, options))


def guard(run: Mapping[str, ArrayLike]) -> Run:
    """Follows any simulator's run as nearly as it can without a crossing."""
    return Run(*_core.guard(_completed(run)))
