"""The paper's training at a small size: the ablations, and what the CCD loss does."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import muslin, print_table, report_of, sheet, write_obj
from training_step import PAPER, seconds_learning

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
