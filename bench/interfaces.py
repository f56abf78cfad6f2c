"""One scene through the command and through Python."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import print_table, report_of, sheet

import muslin

FRAMES, REPEATS = 120, 7


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def step_row(folder: Path, side: int) -> list[object]:
    cloth, faces = sheet(side, 1.5)
    cloth += [0, 0.3, 0]
    table, table_faces = sheet(20, 0.7)
    table[:, 1] = 0.2 - (table**2).sum(1)
    scene = {"traj": cloth[None].astype(np.float32), "triangles": faces, "initial": np.hstack([cloth, 0 * cloth])}
    muslin.write(folder / "scene.npz", scene | {"collision_vertices": table[None], "collision_triangles": table_faces})

    def from_python() -> list[float]:
        simulator = muslin.Simulator(cloth, faces, [(table, table_faces)])
        return [1e3 * seconds(lambda: simulator.step(table)) for _ in range(FRAMES - 1)]

    command = ["simulate", folder / "scene.npz", "--frames", FRAMES, "-o", folder / "run.npz"]
    times = np.array([[report_of(folder, *command)["step_ms"], from_python()] for _ in range(REPEATS)])
    # Both take the very same steps, so each step's least time is the one that noise has spared.
    cpp, python = times.min(0).mean(1)
    return [f"{side**2:,}", f"{cpp:.2f}", f"{python:.2f}", f"{python / cpp:.3f}"]


def run(folder: Path) -> None:
    print_table(
        "A step (ms)", ["Vertices", "C++", "Python", "Ratio"], (step_row(folder, side) for side in (32, 60, 100))
    )
