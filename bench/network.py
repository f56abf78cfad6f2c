"""Time the paper's network at its published size: Muslin beside the plain PyTorch baseline, on the same inputs.

The weights are random and the collider, of 3,698 triangles, moves. The error is that of the first predicted frame,
|muslin - baseline| / |baseline| over all coordinates. Memory is each process's peak resident set.
"""

import argparse
import json
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import BIN, ROOT, Array, measured

BASELINE = ROOT / "bench/baseline/baseline.py"
SHEET_SCENE = ROOT / "bench/baseline/sheet_scene.py"
PRECISIONS = {"cpu": ["float32", "int8"], "cuda": ["float32", "float16"]}
STEPS = {"cpu": 3, "cuda": 20}
# From this side up, a baseline step on the CPU is so long that warming up is a small part of it, and one is enough.
ONE_STEP_SIDE = 100


@dataclass
class Timing:
    step_ms: float
    peak_mb: float
    first_prediction: Array


def time_baseline(weights: Path, scene: Path, steps: int, device: str) -> Timing:
    out = scene.with_name("baseline.npy")
    half = ["--half"] if device == "cuda" else []  # as the authors run it
    options = ["--frames", steps + 1, "--device", device, *half]
    output, _, peak_mb = measured(sys.executable, BASELINE, "rollout", weights, scene, out, *options)
    return Timing(float(output.splitlines()[-1].split()[0]), peak_mb, np.load(out)[1])


def write_scene(path: Path, side: int, steps: int) -> None:
    measured(sys.executable, SHEET_SCENE, path, "--side", side, "--ring", 43, "--frames", steps + 1, "--moving")


def baseline_step_ms(folder: Path, side: int) -> float:
    weights, scene = folder / "weights.pt", folder / "scene.npz"
    measured(sys.executable, BASELINE, "weights", weights)
    write_scene(scene, side, STEPS["cpu"])
    return time_baseline(weights, scene, STEPS["cpu"], "cpu").step_ms


def time_muslin(weights: Path, scene: Path, device: str, precision: str) -> Timing:
    out, report = scene.with_name("muslin.npz"), scene.with_name("report.json")
    options = ["--no-guard", "--device", device, "--precision", precision, "--frames", STEPS[device] + 1]
    _, _, peak_mb = measured(
        BIN / "muslin", "simulate", scene, "--model", weights, *options, "--report", report, "-o", out
    )
    warm_steps = json.loads(report.read_text())["step_ms"][1:]  # the baseline leaves its first out too
    return Timing(statistics.median(warm_steps), peak_mb, np.load(out)["traj"][1])


def print_row(vertices: int, name: str, timing: Timing, baseline: Timing) -> None:
    expected = baseline.first_prediction
    error = np.linalg.norm(timing.first_prediction - expected) / np.linalg.norm(expected)
    comparison = "|" if timing is baseline else f"{baseline.step_ms / timing.step_ms:.1f}x | {error:.1e}"
    print(f"| {vertices:,} | {name} | {timing.step_ms:,.1f} | {timing.peak_mb / 1e3:.2f} | {comparison} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sides", type=int, nargs="+", default=[60, 71, 100, 141, 200], help="vertices along a sheet")
    parser.add_argument("--device", choices=PRECISIONS, default="cpu")
    args = parser.parse_args()

    print("| Vertices | Code | ms a frame | Peak GB | Speed-up | Error |\n|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        weights, scene = Path(folder, "weights.pt"), Path(folder, "scene.npz")
        measured(sys.executable, BASELINE, "weights", weights)
        for side in args.sides:
            steps = STEPS[args.device]
            write_scene(scene, side, steps)
            is_slow = args.device == "cpu" and side >= ONE_STEP_SIDE
            baseline = time_baseline(weights, scene, 1 if is_slow else steps, args.device)
            print_row(side**2, "baseline", baseline, baseline)
            for precision in PRECISIONS[args.device]:
                print_row(side**2, precision, time_muslin(weights, scene, args.device, precision), baseline)


if __name__ == "__main__":
    main()
