"""A real dress, which starts tangled, on a dancing body that crosses itself."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from harness import SHARED, mean_strain, print_table, report_of
from oracle import crossed_frames

DRESS = SHARED / "assets/garments/dress_welded.obj"
SCENE: list[object] = ["--cloth", DRESS, "--collider", SHARED / "assets/bodies/rumba.npz"]


def slip(path: Path) -> float:
    """How much farther below the crown the dress's top ends than it starts."""
    run = np.load(path)
    below = run["collision_vertices"][[0, -1], :, 1].max(1) - run["traj"][[0, -1], :, 1].max(1)
    return float(below[1] - below[0])


def rows(folder: Path) -> Iterator[list[object]]:
    for engine, frames in (("neural", []), ("ipc", ["--frames", "121"])):
        path = folder / f"{engine}.npz"
        report = report_of(folder, "simulate", *SCENE, "--engine", engine, *frames, "-o", path)
        yield [
            engine,
            len(report["step_ms"]) + 1,
            f"{mean(report['step_ms']):,.0f}",
            len(crossed_frames(path)),
            f"{1e3 * report['collider_yield_m']:.1f}",
            f"{100 * mean_strain(path):.2f}",
            f"{100 * slip(path):.1f}",
        ]


def run(folder: Path) -> None:
    if not DRESS.exists():
        print(f"\nDress: skipped, since {DRESS} is absent.")
        return
    header = ["Engine", "Frames", "ms a step", "Crossed frames by ipctk", "Yield (mm)", "Strain (%)", "Slip (cm)"]
    print_table("Dress", header, rows(folder))
