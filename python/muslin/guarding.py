"""The guard, a step at a time, for other simulators."""

import numpy as np
from numpy.typing import ArrayLike

from muslin import _core
from muslin._arrays import Points, as_faces, as_points


class Guard:
    """Turns proposed positions into clean ones nearby, reached along a path on which nothing crosses."""

    def __init__(
        self, vertices: ArrayLike, faces: ArrayLike, collider_vertices: ArrayLike = (), collider_faces: ArrayLike = ()
    ) -> None:
        cloth, collider = as_points("vertices", vertices), as_points("collider_vertices", collider_vertices)
        self._cloth_count, self._collider = len(cloth), collider
        self._contacts = _core.Contacts(
            cloth,
            as_faces("faces", faces, len(cloth)),
            collider,
            as_faces("collider_faces", collider_faces, len(collider)),
        )

    def _joined(self, cloth: ArrayLike, collider: ArrayLike | None) -> Points:
        points = as_points("the cloth", cloth)
        if len(points) != self._cloth_count:
            raise _core.Error(f"the cloth has {self._cloth_count} vertices, not {len(points)}")
        return np.vstack([points, self._collider if collider is None else as_points("the collider", collider)])

    def __call__(
        self,
        start: ArrayLike,
        proposal: ArrayLike,
        collider_start: ArrayLike | None = None,
        collider_end: ArrayLike | None = None,
    ) -> tuple[Points, Points]:
        """From a clean start, the cloth and the collider, which falls short of its pose only where it pinches."""
        end = collider_start if collider_end is None else collider_end
        clean = self._contacts.guard(self._joined(start, collider_start), self._joined(proposal, end))
        return clean[: self._cloth_count], clean[self._cloth_count :]

    def crossings(self, cloth: ArrayLike, collider: ArrayLike | None = None) -> int:
        """How many edges pass through faces or touch them."""
        return self._contacts.crossings(self._joined(cloth, collider))
