"""ipctk as the judge of crossings."""

from pathlib import Path
from typing import Any

import ipctk
import numpy as np
from harness import Array


def oracle_mesh(path: Path) -> tuple[Any, Array]:
    """A run as ipctk's mesh, in which the collider never meets itself, and its [frames, vertices, 3] positions."""
    run = np.load(path)
    cloth = run["traj"]
    poses = np.broadcast_to(run["collision_vertices"], (len(cloth), *run["collision_vertices"].shape[1:]))
    positions = np.concatenate([cloth, poses], axis=1).astype(np.float64)
    faces = np.concatenate([run["triangles"], run["collision_triangles"] + cloth.shape[1]])
    # ipctk takes a face with no area at all to cross whatever is near, so only its edges are given.
    a, b, c = positions[0, faces.T]
    mesh = ipctk.CollisionMesh(positions[0], ipctk.edges(faces), faces[np.cross(b - a, c - a).any(1)])
    mesh.can_collide = ipctk.make_static_obstacle_filter(cloth.shape[1])
    return mesh, positions


def crossed_frames(path: Path) -> list[int]:
    """The frames of a run in which ipctk finds an intersection."""
    mesh, positions = oracle_mesh(path)
    return [frame for frame, x in enumerate(positions) if ipctk.has_intersections(mesh, x)]
