"""Checks arguments, and gives them the types that the core takes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muslin._core import Error

Points = NDArray[np.float64]


def _rows_of_three(name: str, values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.size == 0:
        return np.zeros((0, 3), np.int32)
    if array.ndim != 2 or array.shape[1] != 3:
        raise Error(f"{name} has shape {array.shape}, not (n, 3)")
    return array


def as_points(name: str, values: ArrayLike) -> Points:
    """A copy, so that the caller may go on to change theirs."""
    return np.array(_rows_of_three(name, values), np.float64, order="C")


def as_faces(name: str, values: ArrayLike, vertex_count: int) -> NDArray[np.int32]:
    faces = _rows_of_three(name, values)
    if not ((faces >= 0) & (faces < vertex_count) & (faces % 1 == 0)).all():
        raise Error(f"{name} must be whole numbers from 0 to {vertex_count - 1}")
    return np.ascontiguousarray(faces, np.int32)
