"""What the benchmarks and the command's tests share: running Muslin, and writing meshes and tables."""

import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("MUSLIN_BUILD", ROOT / "build")) / "bin"
SHARED = ROOT.parent / "shared"

Array = NDArray[Any]


def muslin(*arguments: object) -> str:
    """Runs the command and returns its standard output."""
    done = subprocess.run([BIN / "muslin", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def measured(*command: object) -> tuple[str, float, float]:
    """Runs any program, and returns its standard output, its seconds and its peak memory in MB."""
    # A child of this large process would count its parent's memory as its own.
    done = subprocess.run(["time", "--format", "%e %M", *map(str, command)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    seconds, kibibytes = done.stderr.splitlines()[-1].split()
    return done.stdout, float(seconds), int(kibibytes) * 1024 / 1e6


def report_of(folder: Path, *arguments: object) -> Any:
    muslin(*arguments, "--report", folder / "report.json")
    return json.loads((folder / "report.json").read_text())


def microbenchmarks(program: str, *arguments: object) -> dict[str, Any]:
    """The results of a Google Benchmark program, by name."""
    output = subprocess.check_output([BIN / program, "--benchmark_format=json", *map(str, arguments)])
    return {result["name"]: result for result in json.loads(output)["benchmarks"]}


def write_obj(path: Path, vertices: Array, triangles: Array) -> Path:
    lines = [f"v {x} {y} {z}\n" for x, y, z in vertices.tolist()]
    path.write_text("".join(lines + [f"f {a} {b} {c}\n" for a, b, c in (triangles + 1).tolist()]))
    return path


def sheet(side: int, width: float) -> tuple[Array, Array]:
    """A level square of side x side vertices, centred on the origin."""
    x, z = np.meshgrid(*[np.linspace(-width / 2, width / 2, side)] * 2)
    index = np.arange(side * side).reshape(side, side)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([x, 0 * x, z], -1).reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def mean_strain(path: Path) -> float:
    run = np.load(path)
    a, b = run["edges"].T
    rest = np.linalg.norm(run["initial"][a, :3] - run["initial"][b, :3], axis=1)
    return float(np.mean([np.abs(np.linalg.norm(x[a] - x[b], axis=1) / rest - 1).mean() for x in run["traj"]]))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
