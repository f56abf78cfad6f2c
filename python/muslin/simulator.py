"""Cloth that is stepped one pose at a time."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from muslin import _core
from muslin._arrays import Points, as_faces, as_points
from muslin.engine import Engine

# All the colliders' vertices as one array, or an array for each.
Pose = ArrayLike | Sequence[ArrayLike] | None
FLOOR_WIDTH = 100  # m


class State(NamedTuple):
    """All that changes in a simulator. It can be pickled, and restored to any simulator of the same scene."""

    positions: Points
    velocities: Points
    memory: Points
    yielded: list[int]
    yield_offsets: Points
    collider_targets: Points
    pin_targets: Points


class Simulator:
    """Steps a cloth against colliders at 60 steps a second.

    Args:
        vertices, faces: the cloth as it starts. Seams are welded, and a slight tangle is freed.
        colliders: (vertices, faces) of each, as any triangle soup.
        floor: the height of a floor, which is none of the colliders.
        material: a preset, with any changes, such as "cotton, friction=0.8"; or the fields by name.
        pins: vertices that go where they are told.
        rest: the rest shape, if the cloth does not start in it.
        wind: the air's velocity; with none, there is no air.
        settle: seconds to simulate first, with the colliders and pins held.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        colliders: Sequence[tuple[ArrayLike, ArrayLike]] = (),
        *,
        floor: float | None = None,
        material: str | Mapping[str, float] = "paper",
        pins: ArrayLike = (),
        rest: ArrayLike | None = None,
        gravity: ArrayLike = (0, -9.8, 0),
        wind: ArrayLike | None = None,
        settle: float = 0,
        engine: Engine | None = None,
    ) -> None:
        cloth = as_points("vertices", vertices)
        meshes = [(as_points("a collider's vertices", x), triangles) for x, triangles in colliders]
        self._ends = np.cumsum([0] + [len(x) for x, _ in meshes])
        if floor is not None:
            corners = FLOOR_WIDTH / 2 * np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]])
            meshes.append((corners + cloth.mean(0) * [1, 0, 1] + [0, floor, 0], [[0, 1, 2], [0, 2, 3]]))
        self._targets = np.vstack([np.zeros((0, 3)), *(x for x, _ in meshes)])
        offset_faces = [
            as_faces("a collider's faces", triangles, len(x)) + first
            for (x, triangles), first in zip(meshes, self._ends, strict=False)
        ]
        self.collider_faces = np.vstack([np.zeros((0, 3), np.int32), *offset_faces])  # the floor's come last

        shape = cloth if rest is None else as_points("rest", rest)
        if not isinstance(material, str):
            material = ",".join(f"{name}={value}" for name, value in material.items())
        scene: dict[str, NDArray[Any]] = {
            "initial": np.hstack([shape, np.zeros_like(shape)]),
            "traj": cloth[None],
            "triangles": as_faces("faces", faces, len(cloth)),
            "collision_vertices": self._targets[None],
            "collision_triangles": self.collider_faces,
            "pins": np.asarray(pins),
            "gravity": np.asarray(gravity),
            "settle": np.asarray(settle),
            **({} if wind is None else {"wind": np.asarray(wind)}),
            **{f"material_{name}": np.asarray(value) for name, value in _core.material_fields(material)},
        }
        self._session = _core.Session(scene, (engine or Engine())._options)
        # As the scene was rounded, so that what is never moved stands quite still.
        self._targets = self._targets.astype(np.float32).astype(np.float64)
        self._pin_targets = self.vertices[np.asarray(pins, np.intp)]

    def _aim(self, colliders: Pose, pins: ArrayLike | None) -> tuple[Points, Points]:
        targets = self._targets
        if colliders is not None:
            if isinstance(colliders, list | tuple) and len(colliders) > 0 and np.ndim(colliders[0]) == 2:
                colliders = np.vstack(colliders)
            pose = as_points("collider_vertices", np.asarray(colliders))
            if len(pose) != self._ends[-1]:
                raise _core.Error(f"the colliders have {self._ends[-1]} vertices, not {len(pose)}")
            targets = np.vstack([pose.astype(np.float32), targets[len(pose) :]])
        pin_targets = self._pin_targets if pins is None else as_points("pin_positions", pins)
        if len(pin_targets) != len(self._pin_targets):
            raise _core.Error(f"there are {len(self._pin_targets)} pins, not {len(pin_targets)}")
        if not (np.isfinite(targets).all() and np.isfinite(pin_targets).all()):
            raise _core.Error("a position is NaN or infinite")
        return targets, pin_targets

    def step(self, collider_vertices: Pose = None, pin_positions: ArrayLike | None = None) -> Points:
        """Moves the colliders and the pins to these places, or leaves them, and returns the cloth's vertices."""
        return step_batch([self], [collider_vertices], [pin_positions])[0]

    @property
    def vertices(self) -> Points:
        return self._session.vertices()

    @property
    def velocities(self) -> Points:
        return self._session.velocities()

    @property
    def collider_vertices(self) -> Points:
        """Where they are, with the floor's last: short of where they were told to be, if they pinch the cloth."""
        positions = self._session.state()[0]
        return positions[len(positions) - len(self._targets) :]

    @property
    def contact_forces(self) -> Points:
        """The force of the cloth on each collider in the last step, in newtons: [colliders, 3]."""
        by_collider = np.split(self._session.collider_forces(), self._ends[1:])[:-1]
        return np.array([forces.sum(0) for forces in by_collider]).reshape(-1, 3)

    def save_state(self) -> State:
        return State(*self._session.state(), self._targets.copy(), self._pin_targets.copy())

    def restore_state(self, state: State) -> None:
        """The same poses then give the same steps again, to the bit."""
        if state.collider_targets.shape != self._targets.shape or state.pin_targets.shape != self._pin_targets.shape:
            raise _core.Error("the state is of another scene")
        self._session.restore(*state[:5])
        self._targets, self._pin_targets = state.collider_targets.copy(), state.pin_targets.copy()


def step_batch(
    simulators: Sequence[Simulator],
    collider_vertices: Sequence[Pose] | None = None,
    pin_positions: Sequence[ArrayLike | None] | None = None,
) -> list[Points]:
    """Steps each simulator once, in parallel, and returns each cloth's vertices. A bad argument steps none."""
    unchanged = [None] * len(simulators)
    poses = unchanged if collider_vertices is None else collider_vertices
    pins = unchanged if pin_positions is None else pin_positions
    if not len(poses) == len(pins) == len({id(simulator) for simulator in simulators}) == len(simulators):
        raise _core.Error("give each simulator once, and one pose for each")
    aims = [simulator._aim(pose, places) for simulator, pose, places in zip(simulators, poses, pins, strict=True)]
    _core.step([simulator._session for simulator in simulators], [aim[0] for aim in aims], [aim[1] for aim in aims])
    for simulator, aim in zip(simulators, aims, strict=True):
        simulator._targets, simulator._pin_targets = aim
    return [simulator.vertices for simulator in simulators]
