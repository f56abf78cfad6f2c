"""Runs the commands, scenes and programs of the docs, as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import BIN, ROOT, SHARED, mean_strain, muslin
from oracle import crossed_frames

ASSETS = SHARED / "assets"
needs_assets = pytest.mark.skipif(not ASSETS.exists(), reason="the shared assets are absent")


def follow(page, *files):
    for file in files:
        shutil.copy(file, ".")
    blocks = re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', (ROOT / "docs" / page).read_text(), re.S | re.M)
    assert blocks
    for language, title, text in blocks:
        if title:
            Path(title).write_text(text)
        else:
            program = {"sh": ["sh", "-e"], "python": [sys.executable]}[language]
            subprocess.run([*program, "-c", text], check=True, env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"})


def clean_run(path):
    assert crossed_frames(Path(path)) == []
    assert mean_strain(Path(path)) < 0.03
    return np.load(path)["traj"]


@needs_assets
def test_my_garment_on_my_character():
    follow("tutorials/garment.md", ASSETS / "garments/skirt2011.obj", ASSETS / "bodies/CesiumMan.glb")
    heights = clean_run("skirt.npz")[:, :, 1]
    assert heights.max(1).min() > 0.75
    assert heights.min(1).max() < 0.65


def test_a_gripper_from_python():
    follow("tutorials/gripper.md")
    assert Path("towel.html").stat().st_size > 1e6


def test_train_on_my_own_data():
    follow("tutorials/training.md", ROOT / "weights/compact.safetensors")
    assert "100 steps" in muslin("inspect", "my-run/model.safetensors")


@needs_assets
def test_a_sheet_rides_on_the_fox():
    follow("scenes.md", ASSETS / "bodies/Fox.glb")
    muslin("simulate", "fox.toml", "-o", "fox.npz")
    assert clean_run("fox.npz")[:60, :, 1].max(1).min() > 0.45


@needs_assets
def test_the_franka_hand_lifts_a_shirt():
    follow(
        "scenes.md",
        ASSETS / "garments/tshirt1000-tri.obj",
        *(ASSETS / "robots/franka_panda/meshes/collision").glob("*.obj"),
    )
    muslin("simulate", "franka.toml", "-o", "franka.npz")
    heights = clean_run("franka.npz")[:, :, 1]
    assert heights[0].max() < 0.2
    assert heights[-1].max() > 0.55
    assert heights[-1].min() > 0.02
