import json
import subprocess
from pathlib import Path

import hard_scenes
import numpy as np
import pytest
from harness import BIN, muslin, sheet, write_obj
from oracle import crossed_frames

SHORT_FORM = len(hard_scenes.KINDS) * len(hard_scenes.ENGINES)  # each kind in each engine
HANG_SECONDS = 900


@pytest.mark.parametrize(
    "seed",
    [pytest.param(seed, marks=[] if seed < SHORT_FORM else pytest.mark.soak) for seed in range(300)],
    ids=hard_scenes.name_of,
)
def test_a_hard_scene_ends_clean(seed):
    command = [BIN / "muslin", "simulate", *hard_scenes.write_scene(seed), "-o", "out.npz", "--report", "report.json"]
    subprocess.run(list(map(str, command)), check=True, timeout=HANG_SECONDS)
    cloth = np.load("out.npz")["traj"]
    assert len(cloth) == hard_scenes.FRAMES
    assert np.isfinite(cloth).all()
    assert crossed_frames(Path("out.npz")) == []
    assert json.loads(Path("report.json").read_text())["crossings"] == 0


@pytest.mark.parametrize("seed", [29, 44])
def test_slivers_neither_tear_nor_jitter(seed):
    muslin("simulate", hard_scenes.write_scene(seed)[0], "--frames", 60, "-o", "out.npz")
    run = np.load("out.npz")
    a, b = run["edges"].T
    lengths = np.linalg.norm(run["traj"][:, a] - run["traj"][:, b], axis=2)
    assert lengths[0].min() < 3e-4
    assert np.abs(lengths - lengths[0]).max() < 0.015
    assert np.linalg.norm(run["traj_vel"][45:], axis=2).mean() < 1e-3


@pytest.mark.parametrize("engine", ["neural", "ipc"])
def test_a_vast_floor_holds_cloth_as_a_small_one_does(engine):
    vertices, faces = sheet(12, 0.3)
    cloth = write_obj(Path("cloth.obj"), vertices + np.array([0, 0.05, 0]), faces)
    floor = write_obj(Path("floor.obj"), *sheet(2, 2e5))
    muslin("simulate", "--cloth", cloth, "--collider", floor, "--engine", engine, "--frames", 30, "-o", "out.npz")
    heights = np.load("out.npz")["traj"][-1, :, 1]
    assert 0 < heights.min() <= heights.max() < 0.003
