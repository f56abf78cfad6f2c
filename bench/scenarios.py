"""Generates each scenario, and has ipctk check every frame."""

from collections.abc import Iterator
from pathlib import Path

from harness import mean_strain, muslin, print_table
from oracle import crossed_frames

SEED = 2027
SIZES: dict[str, list[object]] = {"1,000": ["--vertices", 1000, "--count", 20], "default": ["--count", 3]}


def rows(folder: Path) -> Iterator[list[object]]:
    for size, flags in SIZES.items():
        for scenario in ("drop", "garment", "grasp"):
            out = folder / size / scenario
            muslin("generate", scenario, "--seed", SEED, *flags, "-o", out)
            runs = sorted(out.rglob("*.npz"))
            rejected = sum(len(path.read_text().splitlines()) for path in out.rglob("rejected/*.txt"))
            crossed = sum(len(crossed_frames(path)) for path in runs)
            yield [scenario, size, len(runs), rejected, crossed, f"{100 * max(map(mean_strain, runs)):.2f}"]


def run(folder: Path) -> None:
    header = ["Scenario", "Vertices", "Runs", "Rejected scenes", "Crossed frames by ipctk", "Worst run's strain (%)"]
    print_table("Generated runs", header, rows(folder))
