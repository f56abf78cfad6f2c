"""Each scenario at three sizes, in both engines, beside baseline.py and Newton's VBD."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import network
import numpy as np
from harness import BIN, ROOT, mean_strain, measured, muslin, print_table
from oracle import crossed_frames

SCENES = ROOT / "data/bench"  # kept, as they take minutes to make
SEED = 2027
SMALL, USUAL, LARGE = 1000, 3600, 40_000
BUSY_FROM = {"drop": 20, "garment": 60, "grasp": 60}  # the frame at which slow rivals start
VBD_STEPS, LARGE_IPC_STEPS = 30, 3
VBD_EFFORTS = [(5, 2), (10, 2), (10, 5), (20, 5)]  # substeps and iterations
THREADS = len(os.sched_getaffinity(0))
HEADER = ["Scenario", "Vertices", "Engine", "Threads", "Steps", "ms a step", "Over neural", "Stages (ms)", "Peak MB"]
HEADER += ["Error (cm)", "Strain (%)", "Crossed frames"]


@dataclass
class Result:
    engine: str
    threads: int
    step_ms: float
    peak_mb: float
    vertices: int
    steps: int
    stages: str = ""
    error_m: float | None = None
    strain: float | None = None
    crossed: int | None = None

    def cells(self, neural: "Result") -> list[object]:
        scores = ["" if x is None else f"{100 * x:.2f}" for x in (self.error_m, self.strain)]
        speed = [f"{self.step_ms:,.1f}", "" if self is neural else f"{self.step_ms / neural.step_ms:,.1f}x"]
        cost = [self.threads, self.steps, *speed, self.stages, f"{self.peak_mb:,.0f}"]
        return [f"{self.vertices:,}", self.engine, *cost, *scores, "" if self.crossed is None else self.crossed]


def recorded(scenario: str, vertices: int) -> Path:
    folder = SCENES / f"{scenario}-{vertices}"
    muslin("generate", scenario, "--seed", SEED, "--vertices", vertices, "-o", folder)
    return next(folder.rglob("*.npz"))


def excerpt(path: Path, first: int, steps: int, out: Path) -> Path:
    run = dict(np.load(path))
    frames = len(run["traj"])
    np.savez(
        out,
        **{
            name: x[first : first + steps + 1] if x.shape[:1] == (frames,) and x.ndim == 3 else x
            for name, x in run.items()
        },
    )
    return out


def scored(engine: str, threads: int, step_ms: float, peak_mb: float, rollout: Path, truth: Path) -> Result:
    ours, theirs = np.load(rollout)["traj"], np.load(truth)["traj"]
    error = float(np.linalg.norm(ours[1:, : theirs.shape[1]] - theirs[1:], axis=2).mean())
    sizes = ours.shape[1], len(ours) - 1
    return Result(
        engine, threads, step_ms, peak_mb, *sizes, "", error, mean_strain(rollout), len(crossed_frames(rollout))
    )


def ours(folder: Path, truth: Path, engine: str, *flags: object, threads: int = THREADS) -> Result:
    out, report_path = folder / "run.npz", folder / "report.json"
    options = ["--engine", engine, "--threads", threads, *flags, "--report", report_path, "-o", out]
    _, _, peak_mb = measured(BIN / "muslin", "simulate", truth, *options)
    report = json.loads(report_path.read_text())
    result = scored(engine, threads, mean(report["step_ms"]), peak_mb, out, truth)
    result.stages = ", ".join(f"{stage} {spent / result.steps:,.1f}" for stage, spent in report["stage_ms"].items())
    return result


def vbd(folder: Path, truth: Path, most_strain: float) -> Result:
    """At the least effort that strains no more than this, or else at the greatest. Warp has one thread on the CPU."""
    for effort in VBD_EFFORTS:
        output, _, peak_mb = measured(sys.executable, ROOT / "bench/vbd.py", truth, folder / "vbd.npz", *effort)
        if mean_strain(folder / "vbd.npz") <= most_strain:
            break
    return scored("VBD, {} x {}".format(*effort), 1, float(output.split()[-1]), peak_mb, folder / "vbd.npz", truth)


def baseline(weights: Path, truth: Path) -> Result:
    steps = network.STEPS["cpu"]
    timing = network.time_baseline(weights, truth, steps, "cpu")
    return Result("`baseline.py`", THREADS, timing.step_ms, timing.peak_mb, len(timing.first_prediction), steps)


def groups(folder: Path, scenario: str) -> Iterator[list[Result]]:
    """Results that are of the same steps, or are to be compared, with the neural engine's first."""
    small, usual = recorded(scenario, SMALL), recorded(scenario, USUAL)
    yield [ours(folder, small, engine) for engine in ("neural", "ipc")]
    busy = excerpt(usual, BUSY_FROM[scenario], VBD_STEPS, folder / "busy.npz")
    yield [*(ours(folder, usual, engine) for engine in ("neural", "ipc")), baseline(folder / "weights.pt", busy)]
    yield [ours(folder, usual, "neural", "--subdivide", LARGE)]
    brief = excerpt(usual, BUSY_FROM[scenario], LARGE_IPC_STEPS, folder / "brief.npz")
    yield [ours(folder, brief, engine, "--subdivide", LARGE) for engine in ("neural", "ipc")]
    on_one_thread = ours(folder, busy, "neural", threads=1)
    yield [on_one_thread, vbd(folder, busy, on_one_thread.strain or 0)]


def run(folder: Path) -> None:
    measured(sys.executable, network.BASELINE, "weights", folder / "weights.pt")
    rows = (
        [scenario, *result.cells(group[0])]
        for scenario in BUSY_FROM
        for group in groups(folder, scenario)
        for result in group
    )
    print_table("Speed", HEADER, rows)
