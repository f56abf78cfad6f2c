"""The solver's sparse factorisation beside Eigen's."""

from pathlib import Path

from harness import microbenchmarks, print_table


def run(_folder: Path) -> None:
    times = {name: result["real_time"] for name, result in microbenchmarks("cholesky_bench").items()}
    pairs = {side**2: (times[f"muslin_cholesky/{side}"], times[f"eigen_ldlt/{side}"]) for side in (32, 60, 128)}
    rows = [[f"{n:,}", f"{ours:.1f}", f"{eigen:.1f}", f"{eigen / ours:.1f}x"] for n, (ours, eigen) in pairs.items()]
    print_table("Sparse factor and solve: ms on one thread", ["Vertices", "Muslin", "Eigen", "Ratio"], rows)
