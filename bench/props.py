"""Accuracy and speed on five real props that training never saw."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import accuracy
import network
import numpy as np
from harness import SHARED, muslin, print_table, report_of, sheet, write_obj
from oracle import crossed_frames

PROPS = SHARED / "assets/props"
Z_UP = {"bowl": False, "lego": False, "mug": True, "quadrotor_base": True, "spot": False}
PROP_SIZE, SHEET_SIZE, SHEET_SIDE = 0.8, 1.5, 60


def stand_prop(name: str, folder: Path) -> Path:
    """The prop upright, at its size, and centred on the floor."""
    muslin("convert", PROPS / f"{name}.obj", folder / "prop.npz")
    mesh = np.load(folder / "prop.npz")
    x = mesh["initial"][:, :3]
    if Z_UP[name]:
        x = x[:, [0, 2, 1]] * [1, 1, -1]
    x = x * PROP_SIZE / np.ptp(x, axis=0).max()
    base = (x.min(0) + x.max(0)) / 2
    base[1] = x[:, 1].min()
    return write_obj(folder / f"{name}.obj", x - base, mesh["triangles"])


def speed_rows(folder: Path) -> Iterator[list[object]]:
    """Also writes the reference runs to folder/truth."""
    cloth = write_obj(folder / "sheet.obj", *sheet(SHEET_SIDE, SHEET_SIZE))
    times = []
    for name in Z_UP:
        scene = ["simulate", "--cloth", cloth, "--collider", stand_prop(name, folder), "--drop", "--floor", 0]
        runs = {"ipc": folder / f"truth/{name}.npz", "neural": folder / f"{name}.npz"}
        ipc, neural = (
            mean(report_of(folder, *scene, "--engine", engine, "-o", path)["step_ms"]) for engine, path in runs.items()
        )
        times.append((ipc, neural))
        crossed = " / ".join(str(len(crossed_frames(path))) for path in runs.values())
        yield [name, f"{ipc:.1f}", f"{neural:.1f}", f"{ipc / neural:.1f}x", crossed]
    ipc, neural = np.mean(times, axis=0)
    yield ["all", f"{ipc:.1f}", f"{neural:.1f}", f"{ipc / neural:.1f}x", ""]
    baseline = network.baseline_step_ms(folder, SHEET_SIDE)
    frames = 239 * max(ipc for ipc, _ in times) / baseline
    print(f"\nThe slowest ipc run costs as much as {frames:.1f} frames of baseline.py ({baseline:,.0f} ms each).")


def run(folder: Path) -> None:
    if not PROPS.exists():
        print(f"\nProps: skipped, since {PROPS} is absent.")
        return
    header = ["Prop", "ipc (ms)", "neural (ms)", "Ratio", "Crossed frames by ipctk, ipc / neural"]
    print_table("Props: time per step", header, speed_rows(folder))
    print_table("Props: against ipc", ["Engine", *accuracy.HEADER], accuracy.engine_rows(folder, folder / "truth"))
