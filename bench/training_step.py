"""Time a training step of the paper's network at its published size, beside autograd and AdamW on baseline.py."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import network
import numpy as np
import torch
from baseline import baseline
from harness import BIN, ROOT, print_table

PAPER = ROOT / "configs/paper.toml"
TIMED_STEPS = {"cpu": 6, "cuda": 40}  # after as many to warm up


def seconds_learning(*arguments: object) -> float:
    """Trains, and returns what the last round's steps took."""
    log = subprocess.run([BIN / "muslin", "train", *map(str, arguments)], capture_output=True, text=True, check=True)
    return float(re.findall(r"seconds/learning ([\d.e+]+)", log.stderr)[-1])


def baseline_step_seconds(scene: Path, device: str) -> float:
    weights = baseline.random_weights(baseline.tensor_shapes(768, 12, 3072, 1024), 0)
    weights = {name: tensor.to(device) for name, tensor in weights.items()}
    trained = [tensor.requires_grad_() for name, tensor in weights.items() if not name.endswith(".basis")]
    model, optimiser = baseline.Network(weights, 12), torch.optim.AdamW(trained, 1e-4, fused=True)
    run = {name: torch.as_tensor(array, device=device) for name, array in np.load(scene).items()}
    faces, (a, b) = run["collision_triangles"].long(), run["edges"].long().T
    neighbours = torch.zeros(2 * [len(run["initial"])], device=device)
    neighbours[a, b] = neighbours[b, a] = 1
    scale = baseline.VELOCITY_SCALE
    cloth = run["traj"][0], run["traj_vel"][0] * scale
    collider = run["collision_vertices"][1][faces], run["collision_vel"][1][faces] * scale
    fixed = run["initial"][:, :3].float(), neighbours / neighbours.sum(1, keepdim=True)
    ends = []
    for _ in range(2 * TIMED_STEPS[device]):
        optimiser.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=device == "cuda"):
            loss = (model.step(*cloth, *collider, *fixed) - run["traj"][1]).square().sum(1).mean()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(trained, 1).item()  # waits for a GPU
        optimiser.step()
        ends.append(time.perf_counter())
    return float(statistics.mean(np.diff(ends)[-TIMED_STEPS[device] :]))


def run(folder: Path, device: str = "cpu") -> None:
    scene, steps = folder / "scene.npz", TIMED_STEPS[device]
    network.write_scene(scene, 60, 3)
    settings = [f"data={scene}", f"out={folder / 'run'}", f"steps={2 * steps}", f"round_steps={steps}"]
    ours = seconds_learning(PAPER, *settings, "--device", device) / steps
    theirs = baseline_step_seconds(scene, device)
    row = [f"{1e3 * theirs:,.1f}", f"{1e3 * ours:,.1f}", f"{theirs / ours:.2f}x"]
    print_table("A training step at the published size (ms)", ["PyTorch", "Muslin", "Ratio"], [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=TIMED_STEPS, default="cpu")
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), parser.parse_args().device)
