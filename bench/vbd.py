"""A recorded scene in Newton's VBD cloth solver, on the CPU, with self-contact on.

    vbd.py IN.npz OUT.npz SUBSTEPS ITERATIONS

prints the mean ms a frame.
"""

import sys
import time
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import newton
import numpy as np
import warp as wp
from harness import Array

FRAME_TIME = 1 / 60
DENSITY, FRICTION = 0.2, 0.4
RIGIDITY = 1e5 * 1e-3**3 / (12 * (1 - 0.49**2))  # N m: the paper's cloth
STIFFNESS, CONTACT_STIFFNESS = 1000, 100
FLOOR_VERTICES, FLOOR_FACES = 4, 2  # the last of a generated collider's


def build_model(run: Mapping[str, Array]) -> Any:
    rest = run["initial"][:, :3]
    edge = np.linalg.norm(np.subtract(*rest[run["edges"].T]), axis=1).mean()
    builder = newton.ModelBuilder(up_axis=newton.Axis.Y, gravity=(0, -9.8, 0))
    builder.default_shape_cfg.ke, builder.default_shape_cfg.kd, builder.default_shape_cfg.mu = (
        CONTACT_STIFFNESS,
        0,
        FRICTION,
    )
    prop = run["collision_vertices"][0, :-FLOOR_VERTICES], run["collision_triangles"][:-FLOOR_FACES].ravel()
    builder.add_shape_mesh(-1, mesh=newton.Mesh(*prop, compute_inertia=False))
    builder.add_ground_plane()
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1,
        vel=wp.vec3(),
        vertices=rest.tolist(),
        indices=run["triangles"].ravel().tolist(),
        density=DENSITY,
        tri_ke=STIFFNESS,
        tri_ka=STIFFNESS,
        tri_kd=0,
        edge_ke=RIGIDITY / (edge * np.sqrt(3) / 2),  # its hinge weighs by length, and ours by length^2 / area
        edge_kd=0,
        particle_radius=0.002,
    )
    builder.color(include_bending=True)
    model = builder.finalize("cpu")
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = CONTACT_STIFFNESS, 0, FRICTION
    return model


def simulate(run: Mapping[str, Array], substeps: int, iterations: int) -> tuple[Array, float]:
    """The cloth's frames, from the run's first, and the mean ms a frame. Compiling and setting up are not timed."""
    wp.config.log_level = wp.LOG_WARNING
    model = build_model(run)
    base = newton.solvers.SolverBase
    reach = float(np.quantile(np.linalg.norm(run["traj_vel"], axis=2), 0.99)) / substeps  # m in a substep
    pipeline = newton.CollisionPipeline(model, soft_contact_gap=0.005 + reach)
    solver = newton.solvers.SolverVBD(
        model,
        iterations=iterations,
        particle_enable_self_contact=True,
        particle_self_contact_margin=0.002,
        # It cuts a substep's move to 0.425 of its search radius, so a smaller one would slow the cloth down.
        particle_self_contact_gap=reach / 0.425,
        collision_frequency_type={base.CollisionSlot.SOFT_SELF_CONTACT: base.CollisionFrequencyType.PRE_INIT},
        collision_pipeline=pipeline,
    )
    states, control = [model.state(), model.state()], model.control()
    prop, poses = model.shape_source[0].mesh, run["collision_vertices"][:, :-FLOOR_VERTICES]

    def substep() -> None:
        states[0].clear_forces()
        solver.step(*states, control, None, FRAME_TIME / substeps)
        states.reverse()

    substep()
    states[0].particle_q.assign(run["traj"][0])
    states[0].particle_qd.assign(run["traj_vel"][0] / FRAME_TIME)
    frames = [run["traj"][0]]
    start = time.perf_counter()
    for before, after in pairwise(poses):
        prop.velocities.assign((after - before) / FRAME_TIME)
        for done in range(substeps):
            if (after != before).any():
                prop.points.assign(before + (after - before) * done / substeps)
                prop.refit()
            substep()
        frames.append(states[0].particle_q.numpy().copy())
    return np.array(frames), 1e3 * (time.perf_counter() - start) / (len(frames) - 1)


if __name__ == "__main__":
    scene = dict(np.load(sys.argv[1]))
    scene["traj"], milliseconds = simulate(scene, int(sys.argv[3]), int(sys.argv[4]))
    np.savez(sys.argv[2], **scene)
    print(milliseconds)
