"""Continuous collision detection on queries with exact answers, beside ipctk's two methods."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import ipctk
import numpy as np
from harness import SHARED, Array, microbenchmarks, print_table

QUERIES = SHARED / "assets/ccd"
METHODS = {"vertex_face": "point_triangle_ccd", "edge_edge": "edge_edge_ccd"}


def answers_and_time(detect: Callable[..., tuple[bool, float]], points: Array) -> tuple[Array, float]:
    queries = [list(query) for query in points]
    start = time.perf_counter()
    found = [detect(*query)[0] for query in queries]
    return np.array(found), 1e6 * (time.perf_counter() - start) / len(queries)


def rows() -> Iterator[list[object]]:
    ours = microbenchmarks("ccd_bench", QUERIES)
    for kind, method in METHODS.items():
        file = np.load(QUERIES / f"{kind}.npz")
        points, collides = file["points"], file["collides"]
        name = f"{kind.replace('_', '-')}: {collides.sum()} of {len(collides):,} collide"
        row = ours[kind]
        yield [name, "Muslin", int(row["misses"]), int(row["false_alarms"]), f"{row['real_time'] / 1e3:.2f}"]
        # A pair that stands still is answered at once, so its time is Python's, and is taken off.
        still = np.tile(np.vstack([np.zeros(3), np.eye(3)]), (len(points), 2, 1))
        for peer in (ipctk.AdditiveCCD(), ipctk.TightInclusionCCD()):
            found, microseconds = answers_and_time(getattr(peer, method), points)
            microseconds -= answers_and_time(getattr(peer, method), still)[1]
            wrong = [np.sum(collides & ~found), np.sum(found & ~collides)]
            yield ["", f"ipctk `{type(peer).__name__}`", *wrong, f"{microseconds:,.2f}"]


def run(_folder: Path) -> None:
    if not QUERIES.exists():
        print(f"\nCCD: skipped, since {QUERIES} is absent.")
        return
    ipctk.set_logger_level(ipctk.LoggerLevel.off)
    print_table("CCD", ["Queries", "Code", "Misses", "False alarms", "µs a query"], rows())
