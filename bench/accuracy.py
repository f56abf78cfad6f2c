"""The shipped model against the solver, on held-out runs of each scenario, at three resolutions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import ROOT, equal_time_relax, muslin, print_table, report_of

HELD_OUT = ROOT / "data/held-out"  # kept, as it takes ten minutes to make
SCENARIOS = ["drop", "garment", "grasp"]
SEED, RUNS = 900, 5
FINE = {10_000: 240, 40_000: 31}  # vertices, and the frames that are scored


def held_out() -> Path:
    for scenario in SCENARIOS:
        muslin("generate", scenario, "--seed", SEED, "--count", RUNS, "-o", HELD_OUT)
    return HELD_OUT


def cells(scores: Any) -> list[object]:
    keys = ("error_m", "restart_error_m", "strain", "collider_collision", "self_collision")
    return [*(f"{100 * scores[key]:.2f}" for key in keys), scores["crossings"], f"{scores['step_ms']:.1f}"]


HEADER = ["Error (cm)", "Restart (cm)", "Strain (%)", "Collider (%)", "Self (%)", "Crossings", "ms a step"]


def engine_rows(folder: Path, runs: Path) -> Iterator[list[object]]:
    def score(*flags: object) -> Any:
        return report_of(folder, "evaluate", runs, *flags)["all"]

    neural, relaxed = score(), score("--model", "none")
    yield ["neural", *cells(neural)]
    yield ["`--model none`", *cells(relaxed)]
    equal, scores = equal_time_relax(score, neural["step_ms"], relaxed["step_ms"])
    yield [f"`--model none --relax {equal}`", *cells(scores)]
    yield ["`--no-guard`", *cells(score("--no-guard"))]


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
        for vertices, frames in FINE.items():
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
