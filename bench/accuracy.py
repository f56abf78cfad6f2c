"""The shipped model against the solver, on held-out runs of each scenario, at three resolutions."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import ROOT, Array, muslin, print_table, report_of

HELD_OUT = ROOT / "data/held-out"  # kept, as it takes ten minutes to make
SCENARIOS = ["drop", "garment", "grasp"]
SEED, RUNS = 900, 5
REPEATS = 3
FINE = [(10_000, 240), (40_000, 240), (40_000, 31)]  # vertices, and the frames that are scored


def held_out() -> Path:
    for scenario in SCENARIOS:
        muslin("generate", scenario, "--seed", SEED, "--count", RUNS, "-o", HELD_OUT)
    return HELD_OUT


def cells(scores: Any) -> list[object]:
    keys = ("error_m", "restart_error_m", "strain", "collider_collision", "self_collision")
    return [*(f"{100 * scores[key]:.2f}" for key in keys), scores["crossings"], f"{scores['step_ms']:.1f}"]


HEADER = ["Error (cm)", "Restart (cm)", "Strain (%)", "Collider (%)", "Self (%)", "Crossings", "ms a step"]


def steady_ms(folder: Path, runs: Path, engines: list[list[object]]) -> list[float]:
    """Each engine's mean step. They take turns, and each step counts at its least time, as a machine's speed drifts."""

    def of_run(path: Path) -> Array:
        command = ["simulate", path, "-o", folder / "out.pc2"]
        times = [[report_of(folder, *command, *flags)["step_ms"] for flags in engines] for _ in range(REPEATS)]
        return np.asarray(np.min(times, axis=0).mean(axis=1))

    return list(np.mean([of_run(path) for path in sorted(runs.glob("*.npz"))], axis=0))


def engine_rows(folder: Path, runs: Path) -> Iterator[list[object]]:
    relaxing: list[object] = ["--model", "none"]
    usual, many = 32, 56
    neural_ms, usual_ms, many_ms = steady_ms(folder, runs, [[], relaxing, [*relaxing, "--relax", many]])
    equal = usual + math.ceil((many - usual) * (neural_ms - usual_ms) / (many_ms - usual_ms))
    equal_ms = usual_ms + (many_ms - usual_ms) * (equal - usual) / (many - usual)
    engines: list[tuple[list[object], float | None]] = [
        ([], neural_ms),
        (relaxing, usual_ms),
        ([*relaxing, "--relax", equal], equal_ms),
        (["--no-guard"], None),
    ]
    for flags, step_ms in engines:
        scores = report_of(folder, "evaluate", runs, *flags)["all"]
        name = f"`{' '.join(map(str, flags))}`" if flags else "neural"
        yield [name, *cells(scores | {"step_ms": step_ms or scores["step_ms"]})]


def scenario_folders() -> dict[str, Path]:
    return dict(zip(SCENARIOS, sorted(path for path in held_out().iterdir() if path.is_dir()), strict=True))


def run(folder: Path) -> None:
    rows = ([name, *row] for name, runs in scenario_folders().items() for row in engine_rows(folder, runs))
    print_table("Held-out runs", ["Scenario", "Engine", *HEADER], rows)


def run_floor(folder: Path) -> None:
    flags = ["--engine", "ipc", "--tolerance", 2.5e-4]
    scores = report_of(folder, "evaluate", held_out(), *flags)["scenarios"]
    print_table(
        "ipc at half its tolerance", ["Scenario", *HEADER], [[name, *cells(scores[name])] for name in SCENARIOS]
    )


def run_resolution(folder: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for vertices, frames in FINE:
            command = ["evaluate", held_out(), "--frames", frames, "--no-restarts"]
            coarse, fine = (
                report_of(folder, *command, *flags)["scenarios"] for flags in ([], ["--subdivide", vertices])
            )
            for name in SCENARIOS:
                errors = [f"{100 * scores[name]['error_m']:.2f}" for scores in (coarse, fine)]
                ratio = fine[name]["error_m"] / coarse[name]["error_m"]
                rest = [f"{100 * fine[name]['strain']:.2f}", fine[name]["crossings"], f"{fine[name]['step_ms']:.0f}"]
                yield [name, f"{vertices:,}", frames, *errors, f"{ratio:.2f}", *rest]

    header = ["Scenario", "Vertices", "Frames", "Error as recorded (cm)", "Subdivided (cm)", "Ratio"]
    print_table("Subdivided", [*header, "Strain (%)", "Crossings", "ms a step"], rows())
