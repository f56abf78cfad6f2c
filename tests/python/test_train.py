import io
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import BIN, ROOT, muslin, report_of
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

SMALL = [
    "data=data",
    "steps=6",
    "round_steps=3",
    "validation_frames=6",
    "network={width=24, heads=2, latents=8, layers=1}",
]
RECIPES = {
    "paper": [ROOT / "configs/paper.toml", *SMALL, "network.latent_hidden=32", "loss.ccd_from=3", "windows.noise=1e-3"],
    "compact": [ROOT / "configs/compact.toml", *SMALL, "labels={rollouts=3, rollout_frames=6, recorded=2, solved=2}"],
}


@pytest.fixture(autouse=True)
def data(in_scratch_folder):
    muslin("generate", "drop", "--count", 10, "--vertices", 100, "--frames", 16, "-o", "data")


def weights(out):
    return Path(out, "model.safetensors").read_bytes()


@pytest.mark.parametrize("recipe", RECIPES)
def test_two_processes_under_torchrun_equal_one_with_twice_the_batch(recipe):
    muslin("train", *RECIPES[recipe], "batch=4", "out=one")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    where = ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    command = [*launcher, *where, BIN / "muslin", "train", *RECIPES[recipe], "batch=2", "out=two"]
    subprocess.run(command, check=True, timeout=200, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    assert weights("two") == weights("one")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_two_tasks_of_a_slurm_step_do_too():
    muslin("train", *RECIPES["paper"], "batch=2", "out=one")
    Path("scontrol").write_text("#!/bin/sh\necho 127.0.0.1\n")
    Path("scontrol").chmod(0o755)
    job = {
        "SLURM_STEP_NUM_TASKS": "2",
        "SLURM_STEP_NODELIST": "node[1]",
        "SLURM_JOB_ID": "1",
        "GLOO_SOCKET_IFNAME": "lo",
    }
    job |= {"MASTER_PORT": str(free_port()), "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    command = [BIN / "muslin", "train", *RECIPES["paper"], "out=two"]
    tasks = [subprocess.Popen(command, env=os.environ | job | {"SLURM_PROCID": n, "SLURM_LOCALID": n}) for n in "01"]
    assert [task.wait(200) for task in tasks] == [0, 0]
    assert weights("two") == weights("one")


def test_a_run_that_is_killed_at_any_moment_resumes_to_the_same_weights():
    recipe = [*RECIPES["paper"], "steps=120", "round_steps=20"]
    muslin("train", *recipe, "out=unbroken")
    with subprocess.Popen([BIN / "muslin", "train", *recipe, "out=broken"], stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr.readline().startswith("step 20 ")
        run.kill()
    assert weights("broken") != weights("unbroken")
    muslin("train", *recipe, "out=broken")
    assert weights("broken") == weights("unbroken")

    log = EventAccumulator("broken/tensorboard").Reload()
    assert [event.step for event in log.Scalars("validation/error_cm")] == [20, 40, 60, 80, 100, 120]
    assert log.Scalars("step/learning_rate")[2].value == pytest.approx(5e-5, rel=0.05)
    assert Image.open(io.BytesIO(log.Images("validation/0")[-1].encoded_image_string)).width > 400


def test_deflated_and_fortran_files_train_like_stored_ones():
    muslin("train", *RECIPES["paper"], "out=stored")
    for index, path in enumerate(sorted(Path("data").rglob("*.npz"))):
        arrays = {name: np.asfortranarray(array) if index % 2 else array for name, array in np.load(path).items()}
        np.savez_compressed(path, **arrays)
    muslin("train", *RECIPES["paper"], "out=deflated")
    assert weights("deflated") == weights("stored")


def test_evaluate_scores_by_scenario_and_takes_other_tools_rollouts(refusal):
    split = ["--split", "data/split.json"]
    ours = report_of(Path(), "evaluate", "data", *split, "--plot", "plot.png")
    assert list(ours["scenarios"]) == ["drop"]
    assert len(ours["all"]["error_by_frame_m"]) == 16
    assert len(Image.open("plot.png").getcolors()) > 3

    muslin("simulate", "data", *split, "-o", "layout", "-o", "arrays.npz")
    for rollouts in ("layout", "arrays", "layout/sim_00009/pred"):
        theirs = report_of(Path(), "evaluate", "data", *split, "--rollouts", rollouts)["all"]
        assert theirs == {key: ours["all"][key] for key in theirs}

    truth = np.load("data/sims_collision_all_static_1k/sim_00009.npz")["traj"]
    np.savez("shifted.npz", traj=truth + np.array([0.03, 0.04, 0]))
    assert report_of(Path(), "evaluate", "data", *split, "--rollouts", "shifted.npz")["all"][
        "error_m"
    ] == pytest.approx(0.05, rel=1e-4)
    np.savez("other.npz", traj=truth[:, 1:])
    assert "vertices" in refusal("evaluate", "data", *split, "--rollouts", "other.npz")
    assert "sim_00000" in refusal("evaluate", "data", "--rollouts", "layout")
