"""Where a step's time goes in each engine, on one generated drop at three resolutions."""

from pathlib import Path

from harness import microbenchmarks, muslin, print_table, report_of

VERTICES = [1000, 3600, 16000]
FRAMES = 120
SEED = 2027


def run(folder: Path) -> None:
    for count in VERTICES:
        muslin("generate", "drop", "--seed", SEED, "--vertices", count, "--frames", 1, "-o", folder / str(count))
    scenes = [next((folder / str(count)).rglob("*.npz")) for count in VERTICES]
    for engine in ("neural", "ipc"):
        flags = ["--engine", engine, "--frames", FRAMES, "-o", folder / "run.npz"]
        reports = [report_of(folder, "simulate", scene, *flags) for scene in scenes]
        totals = [report["stage_ms"] | {"whole step": sum(report["step_ms"])} for report in reports]
        rows = [[stage, *(f"{total[stage] / (FRAMES - 1):.2f}" for total in totals)] for stage in totals[0]]
        print_table(f"{engine}: ms a step", ["Stage", *(f"{count:,} vertices" for count in VERTICES)], rows)

    times = {name: result["real_time"] for name, result in microbenchmarks("cholesky_bench").items()}
    pairs = {side**2: (times[f"muslin_cholesky/{side}"], times[f"eigen_ldlt/{side}"]) for side in (32, 60, 128)}
    rows = [[f"{n:,}", f"{ours:.1f}", f"{eigen:.1f}", f"{eigen / ours:.1f}x"] for n, (ours, eigen) in pairs.items()]
    print_table("Sparse factor and solve: ms on one thread", ["Vertices", "Muslin", "Eigen", "Ratio"], rows)
