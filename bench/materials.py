"""Whether a change of bending or friction does in the neural engine what it does in ipc."""

from pathlib import Path

import numpy as np
from harness import Array, muslin, print_table, sheet, write_obj

ENGINES = ["ipc", "neural"]
BENDING = ["bending_modulus=5e3", "bending_modulus=1e5", "bending_modulus=2e6", "silk", "cotton", "denim"]
FRICTION = ["friction=0.2", "friction=0.4", "friction=0.55", "friction=0.8"]
SLOPE = np.radians(32)  # holds cloth whose friction is above 0.62


def last_frame(folder: Path, cloth: tuple[Array, Array], collider: tuple[Array, Array], *flags: object) -> Array:
    meshes = [
        "--cloth",
        write_obj(folder / "cloth.obj", *cloth),
        "--collider",
        write_obj(folder / "prop.obj", *collider),
    ]
    muslin("simulate", *meshes, *flags, "-o", folder / "run.npz")
    return np.asarray(np.load(folder / "run.npz")["traj"][-1])


def overhang_drop(folder: Path, engine: str, material: str) -> float:
    """How far, on average, a 36 cm square hangs below the 22 cm table that it lies on."""
    vertices, faces = sheet(36, 0.36)
    flags = ["--engine", engine, "--material", material, "--frames", 90]
    return float(-last_frame(folder, (vertices + np.array([0, 0.003, 0]), faces), sheet(2, 0.22), *flags)[:, 1].mean())


def slide(folder: Path, engine: str, material: str) -> float:
    """How far a sheet slides down a slope in one second."""
    tilt = np.array([[np.cos(SLOPE), -np.sin(SLOPE), 0], [np.sin(SLOPE), np.cos(SLOPE), 0], [0, 0, 1]])
    (cloth, faces), (slope, slope_faces) = sheet(24, 0.6), sheet(2, 8)
    start = (cloth + np.array([0, 0.002, 0])) @ tilt
    flags = ["--engine", engine, "--material", material, "--frames", 61]
    return float(
        np.linalg.norm((last_frame(folder, (start, faces), (slope @ tilt, slope_faces), *flags) - start).mean(0))
    )


def run(folder: Path) -> None:
    for title, measure, materials in (("Overhang's drop", overhang_drop, BENDING), ("Slide", slide, FRICTION)):
        rows = ([f"`{m}`", *(f"{100 * measure(folder, engine, m):.2f}" for engine in ENGINES)] for m in materials)
        print_table(f"{title} (cm)", ["Material", *ENGINES], rows)
