"""The paper's collision losses, as differentiable functions of torch tensors [vertices, 3] on any device.

Finding the contacts runs on the CPU and has no gradient.
"""

import torch
from numpy.typing import ArrayLike
from torch import Tensor

from muslin import _core
from muslin._arrays import Points, as_faces, as_points
from muslin.guarding import Guard


def _values(values: Tensor | ArrayLike) -> ArrayLike:
    return values.detach().cpu().double().numpy() if isinstance(values, Tensor) else values


def _like(x: Tensor, values: Tensor | Points) -> Tensor:
    return torch.as_tensor(values).to(x)


def contact_loss(
    x: Tensor,
    collider_vertices: Tensor | ArrayLike,
    collider_faces: Tensor | ArrayLike,
    margin: float = 1e-3,
    deepest: float = 0.01,
) -> Tensor:
    """The mean of depth^3: how far a vertex is short of `margin` outside the nearest face, at most `deepest`."""
    collider = as_points("collider_vertices", _values(collider_vertices))
    faces = as_faces("collider_faces", _values(collider_faces), len(collider))
    planes = _like(x, _core.contact_planes(as_points("x", _values(x)), collider, faces))
    distance = (x * planes[:, :3]).sum(1) - planes[:, 3]
    return (margin - distance).clamp(0, deepest).pow(3).mean()


def ccd_loss(
    start: Tensor,
    end: Tensor,
    faces: Tensor | ArrayLike,
    collider_start: Tensor | ArrayLike = (),
    collider_faces: Tensor | ArrayLike = (),
    collider_end: Tensor | ArrayLike | None = None,
    *,
    epsilon: float = 0.01,
    self_contact: bool = True,
    collider_contact: bool = True,
) -> Tensor:
    """The mean, over pairs that collide between `start` and `end` and over their four vertices, of |end - safe|^2.

    A vertex is safe `epsilon` of the step before its pair's impact.
    """
    guard = Guard(_values(start), _values(faces), _values(collider_start), _values(collider_faces))
    before = guard._joined(_values(start), None)
    after = guard._joined(_values(end), None if collider_end is None else _values(collider_end))
    weights = guard._contacts.ccd_weights(before, after, epsilon, self_contact, collider_contact)
    moves = torch.cat([end - start, _like(end, (after - before)[len(end) :])])
    return (_like(end, weights) * moves.square()).sum()
