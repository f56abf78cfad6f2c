"""Whether one material bends alike at every resolution: a clamped square's tip beside beam theory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import muslin, print_table, sheet, write_obj
from scipy.spatial import Delaunay

LENGTH = 0.5  # m
WEIGHT = 0.2 * 9.8  # N/m^2
RIGIDITY = 2 * WEIGHT * LENGTH**3  # N m; the tip drops a sixteenth of the length, where the linear theory is 0.3% off
CLOSED_FORM = WEIGHT * LENGTH**4 / (8 * RIGIDITY)
MODULUS = RIGIDITY * 12 * (1 - 0.49**2) / 1e-3**3
FRAMES = 90
PATTERNS = ["herringbone", "irregular", "parallel diagonals"]


def tip_drop(folder: Path, side: int, pattern: str) -> float:
    """Two columns are pinned, so the clamp is half way between them."""
    cell = LENGTH / (side - 1.5)
    x, faces = sheet(side, cell * (side - 1))
    x[:, 0] += LENGTH - x[:, 0].max()
    if pattern == "irregular":
        inner = (x[:, 0] > cell) & (x[:, 0] < LENGTH - cell / 2) & (np.abs(x[:, 2]) < x[:, 2].max() - cell / 2)
        x[inner] += np.random.default_rng(side).uniform(-0.25, 0.25, (inner.sum(), 3)) * [cell, 0, cell]
        faces = Delaunay(x[:, [0, 2]]).simplices
    if pattern == "herringbone":
        quads = faces.reshape(side - 1, side - 1, 6)
        quads[::2] = quads[::2][..., [0, 1, 5, 1, 2, 5]]
    scene = ["--cloth", write_obj(folder / "beam.obj", x, faces), "--pin", f"x<{cell:.6f}"]
    flags = ["--material", f"bending_modulus={MODULUS}", "--engine", "ipc", "--frames", FRAMES]
    muslin("simulate", *scene, *flags, "-o", folder / "beam.npz")
    return float(-np.load(folder / "beam.npz")["traj"][-1, side - 1 :: side, 1].mean())


def rows(folder: Path) -> Iterator[list[object]]:
    for side in (32, 63, 126):
        yield [f"{side**2:,}", *(f"{tip_drop(folder, side, pattern) / CLOSED_FORM:.3f}" for pattern in PATTERNS)]


def run(folder: Path) -> None:
    print_table("Cantilever: tip drop over the closed form's", ["Vertices", *PATTERNS], rows(folder))
