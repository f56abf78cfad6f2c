"""The paper's training: the speed of a step, the ablations, and what the CCD loss does."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import network
import numpy as np
import torch
from baseline import baseline
from harness import BIN, ROOT, muslin, print_table, report_of, sheet, write_obj

PAPER = ROOT / "configs/paper.toml"
TIMED_STEPS = 2

# The paper's recipe, shrunk: the network, the schedule and the data.
STEPS = 3000
SMALL = [
    "network={width=48, heads=4, latents=32, layers=2, latent_hidden=96, encoder_ff_multiple=2, decoder_ff_multiple=1}",
    f"steps={STEPS}",
    f"round_steps={STEPS}",
    "optimiser=muon",
    "learning_rate=4e-3",
    "validation_runs=0",
    f"loss={{contact_ramp_from={0.15 * STEPS}, contact_ramp_to={0.75 * STEPS}, ccd_from={0.8 * STEPS}}}",
    f"windows={{longest_rollout=2, rollout_ramp={0.9 * STEPS}, noise=0.002}}",
]
ABLATIONS = {
    "32 latents": [],
    "8 latents": ["network.latents=8"],
    "128 latents": ["network.latents=128"],
    "no compression": ["network.latents=0"],
    "no graph layers in the decoder": ["network.decoder_graph_layers=0"],
    "no CCD loss": ["loss.ccd_weight=0"],
    "one frame of history": ["network.history=1"],
    "blocks of two frames": ["network.block=2"],
    "graph only": ["network={latents=0, layers=0, encoder_graph_layers=4}"],
}


def seconds_learning(*arguments: object) -> float:
    """Trains, and returns what the last round's steps took."""
    log = subprocess.run([BIN / "muslin", "train", *map(str, arguments)], capture_output=True, text=True, check=True)
    return float(re.findall(r"seconds/learning ([\d.e+]+)", log.stderr)[-1])


def baseline_step_seconds(scene: Path) -> float:
    weights = baseline.random_weights(baseline.tensor_shapes(768, 12, 3072, 1024), 0)
    trained = [tensor.requires_grad_() for name, tensor in weights.items() if not name.endswith(".basis")]
    model, optimiser = baseline.Network(weights, 12), torch.optim.AdamW(trained, 1e-4, fused=True)
    run = {name: torch.as_tensor(array) for name, array in np.load(scene).items()}
    faces, (a, b) = run["collision_triangles"].long(), run["edges"].long().T
    neighbours = torch.zeros(2 * [len(run["initial"])])
    neighbours[a, b] = neighbours[b, a] = 1
    scale = baseline.VELOCITY_SCALE
    cloth = run["traj"][0], run["traj_vel"][0] * scale
    collider = run["collision_vertices"][1][faces], run["collision_vel"][1][faces] * scale
    fixed = run["initial"][:, :3].float(), neighbours / neighbours.sum(1, keepdim=True)
    seconds = []
    for _ in range(1 + TIMED_STEPS):
        start = time.perf_counter()
        optimiser.zero_grad()
        torch.autograd.backward((model.step(*cloth, *collider, *fixed) - run["traj"][1]).square().sum(1).mean())
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        seconds.append(time.perf_counter() - start)
    return statistics.mean(seconds[1:])


def run_step(folder: Path) -> None:
    scene = folder / "scene.npz"
    network.write_scene(scene, 60, 3)
    rounds = [f"steps={2 * TIMED_STEPS}", f"round_steps={TIMED_STEPS}"]
    ours = seconds_learning(PAPER, f"data={scene}", f"out={folder / 'run'}", *rounds) / TIMED_STEPS
    theirs = baseline_step_seconds(scene)
    row = [f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.2f}x"]
    print_table("A training step at the published size (s)", ["PyTorch", "Muslin", "Ratio"], [row])


def generate_small(folder: Path) -> None:
    for name, seed, count in (("train", 41, 18), ("test", 42, 6)):
        muslin(
            "generate", "drop", "--seed", seed, "--count", count, "--vertices", 400, "--frames", 60, "-o", folder / name
        )


def train_small(folder: Path, name: str, *settings: object) -> float:
    return seconds_learning(PAPER, f"data={folder / 'train'}", f"out={folder / name}", *SMALL, *settings)


def small_scores(folder: Path, name: str, runs: str = "test") -> Any:
    flags = ["--model", folder / name / "model.safetensors", "--no-guard", "--no-restarts"]
    return report_of(folder, "evaluate", folder / runs, *flags)["all"]


def ablation_rows(folder: Path) -> Iterator[list[object]]:
    generate_small(folder)
    for name, settings in ABLATIONS.items():
        seconds, scores = train_small(folder, name, *settings), small_scores(folder, name)
        percents = [f"{100 * scores[key]:.1f}" for key in ("error_m", "collider_collision", "self_collision", "strain")]
        yield [name, *percents, f"{scores['step_ms']:.1f}", f"{seconds:.0f}"]


def run_ablations(folder: Path) -> None:
    header = ["Network", "Error (cm)", "Collider (%)", "Self (%)", "Strain (%)", "ms a step", "Training (s)"]
    print_table("Ablations", header, ablation_rows(folder))


def generate_piles(folder: Path) -> None:
    """Limp sheets that fall on their edge and pile up, so that there is self-contact to learn."""
    vertices, faces = sheet(12, 0.6)
    for name, tilts in (("train", np.linspace(1.3, 1.5, 9)), ("test", np.linspace(1.3125, 1.4875, 8))):
        for tilt in tilts:
            turned = vertices @ np.array([[np.cos(tilt), -np.sin(tilt), 0], [np.sin(tilt), np.cos(tilt), 0], [0, 0, 1]])
            cloth = write_obj(folder / "cloth.obj", turned + np.array([0, 0.32, 0]), faces)
            flags = ["--floor", 0, "--engine", "ipc", "--material", "gipc", "--frames", 50]
            muslin("simulate", "--cloth", cloth, *flags, "-o", folder / f"{name}/{tilt:.4f}.npz")


def run_ccd(folder: Path) -> None:
    """Fine-tunes one model with and without the loss, on the same draws."""
    generate_piles(folder)
    train_small(folder, "base", "loss.ccd_weight=0", "steps=5000")

    def cells(seed: int, weight: int) -> list[str]:
        start = [f"start_from={folder / 'base/model.safetensors'}", f"seed={seed}", "steps=400"]
        stage = ["learning_rate=3e-4", "windows.rollout_ramp=0", f"loss={{ccd_from=0, ccd_weight={weight}}}"]
        train_small(folder, f"{seed}-{weight}", *start, *stage)
        scores = [small_scores(folder, f"{seed}-{weight}", runs) for runs in ("train", "test")]
        return [f"{100 * each['self_collision']:.1f} ({100 * each['error_m']:.1f} cm)" for each in scores]

    rows = ([seed, *cells(seed, 0), *cells(seed, 100)] for seed in range(3))
    header = ["Seed", "Without CCD: trained runs", "held out", "With: trained runs", "held out"]
    print_table("Self-collisions before the guard (%), and error", header, rows)
