"""Whole commands: what surrounds the steps, a huge collider, a long run, and a machine that is busy."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import speed
import trimesh
from harness import BIN, measured, print_table, sheet, write_obj

HEADER = ["Command", "Seconds", "In steps", "ms a step", "Peak MB", "Written MB", "Crossings"]


def row(folder: Path, name: str, suffix: str, *arguments: object) -> list[object]:
    out, report_path = folder / f"out.{suffix}", folder / "report.json"
    _, seconds, peak_mb = measured(BIN / "muslin", "simulate", *arguments, "-o", out, "--report", report_path)
    report, written = json.loads(report_path.read_text()), out.stat().st_size / 1e6
    out.unlink()
    stepping = sum(report["step_ms"])
    times = [f"{seconds:.2f}", f"{stepping / 1e3 / seconds:.0%}", f"{stepping / max(1, len(report['step_ms'])):.1f}"]
    return [name, *times, f"{peak_mb:,.0f}", f"{written:,.0f}", report["crossings"]]


def rows(folder: Path) -> Iterator[list[object]]:
    garment = speed.recorded("garment", speed.USUAL)
    yield row(folder, "Starting, and loading a run", "pc2", garment, "--frames", 1)
    for suffix in ("npz", "usda", "glb", "html", "gif"):
        yield row(folder, f"240 frames to .{suffix}", suffix, garment)
    yield row(folder, "10,000 frames to .npz", "npz", "drop", "--frames", 10_000)

    ring = trimesh.creation.torus(0.25, 0.12, 720, 360)
    prop = write_obj(folder / "ring.obj", ring.vertices[:, [1, 2, 0]] + [0, 0.12, 0], ring.faces)
    scene = ["--cloth", write_obj(folder / "sheet.obj", *sheet(60, 1.5)), "--collider", prop, "--drop", "--floor", 0]
    yield row(folder, f"A collider of {len(ring.faces):,} triangles", "npz", *scene)

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as rival:
        try:
            for engine, frames in (("neural", 240), ("ipc", 30)):
                for threads in (1, speed.THREADS):
                    flags = ["--engine", engine, "--frames", frames, "--threads", threads]
                    yield row(folder, f"Beside a busy program: {engine}, `--threads {threads}`", "pc2", garment, *flags)
        finally:
            rival.kill()


def run(folder: Path) -> None:
    print_table("Whole commands", HEADER, rows(folder))
