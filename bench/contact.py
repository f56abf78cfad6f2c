"""The solver's contact work beside ipctk's, on the same threads and on saved frames that are rich in contact."""

import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import dress
import ipctk
import numpy as np
from harness import microbenchmarks, muslin, print_table
from oracle import oracle_mesh

REACH = 2e-3
SCENES: dict[str, list[object]] = {
    "drop": ["drop", "--engine", "ipc", "--frames", 50],
    "garment": ["garment", "--engine", "ipc", "--frames", 60],
    "grasp": ["grasp", "--engine", "ipc", "--frames", 64],
    "dress": [*dress.SCENE, "--frames", 40],
}


def milliseconds(work: Callable[[], object]) -> float:
    return 1e3 * min(timeit.repeat(work, number=1, repeat=5))


def ipctk_times(path: Path) -> dict[str, float]:
    """Each by its fastest method, in its best of five."""
    mesh, positions = oracle_mesh(path)
    start, end = map(np.asfortranarray, positions[-2:])
    candidates, collisions = ipctk.Candidates(), ipctk.NormalCollisions()
    barrier = ipctk.BarrierPotential(REACH, 1.0)

    def derivatives() -> None:
        collisions.build(candidates, mesh, start, REACH)
        barrier.gradient(collisions, mesh, start)
        barrier.hessian(collisions, mesh, start)

    search = partial(candidates.build, mesh, start, end, REACH / 2)
    step_size = partial(candidates.compute_collision_free_stepsize, mesh, start, end, 0.0, ipctk.AdditiveCCD())
    return {
        "candidates": min(milliseconds(partial(search, method())) for method in (ipctk.HashGrid, ipctk.LBVH)),
        "step size": milliseconds(step_size),
        "barrier derivatives": milliseconds(derivatives),
    }


def rows(folder: Path) -> Iterator[list[object]]:
    for name, scene in SCENES.items():
        if name == "dress" and not dress.DRESS.exists():
            continue
        muslin("simulate", *scene, "-o", folder / "run.npz")
        ours = microbenchmarks("contact_bench", folder / "run.npz")
        row: list[object] = [name, f"{ours['barrier derivatives/real_time']['result']:,.0f}"]
        for stage, theirs in ipctk_times(folder / "run.npz").items():
            own = ours[f"{stage}/real_time"]["real_time"] / 1e6
            row.append(f"{own:.2f} / {theirs:.2f} ({theirs / own:.1f}x)")
        yield row


def run(folder: Path) -> None:
    header = ["Scene", "Contacts", "Candidates", "Step-size CCD", "Barrier derivatives"]
    print_table("Contact: ms, Muslin / ipctk", header, rows(folder))
