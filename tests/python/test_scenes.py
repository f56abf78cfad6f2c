import os
from pathlib import Path

import cantilever
import dress
import materials
import numpy as np
import pytest
from harness import mean_strain, muslin, report_of, sheet, write_obj
from oracle import crossed_frames


def test_pieces_pins_and_an_animated_collider_survive_a_replay():
    x, faces = sheet(8, 0.4)
    for name, height in (("lower", 0.05), ("upper", 0.1)):
        write_obj(Path(f"{name}.obj"), x + np.array([0, height, 0]), faces)
    write_obj(Path("small.obj"), 0.98 * x, faces)
    plate, plate_faces = sheet(2, 2)
    poses = [plate + np.array([0.01 * frame, 0, 0]) for frame in range(11)]
    np.savez("plate.npz", collision_vertices=poses, collision_triangles=plate_faces, dt=1 / 30)
    pieces = ["--cloth", "lower.obj", "--rest", "small.obj", "--cloth", "upper.obj", "--rest", "upper.obj"]
    materials = ["--material", "gipc", "--material", "friction=0.7, density=0.1"]
    pins = ["--pin", "64-65,127", "--attach", "0"]
    muslin("simulate", *pieces, *materials, *pins, "--collider", "plate.npz", "--floor", -1, "-o", "out.npz")

    run = np.load("out.npz")
    assert (len(run["traj"]), run["dt"]) == (21, 1 / 60)
    assert (run["material_friction"].tolist(), run["piece"].sum()) == ([0.4, 0.7], 64)
    np.testing.assert_allclose(run["initial"][:64, :3], 0.98 * x)
    moved = run["traj"][-1] - run["traj"][0]
    np.testing.assert_allclose(moved[run["pins"]], [[0, 0, 0]] * 3 + [[0.1, 0, 0]], atol=1e-6)
    muslin("simulate", "out.npz", "-o", "again.npz")
    assert Path("again.npz").read_bytes() == Path("out.npz").read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--pin", "999"], "256 vertices"),
        (["--pin", "y>50"], "holds no vertex"),
        (["--pin", "top"], "write an index"),
        (["--pin", "3", "--attach", "3"], "pinned twice"),
        (["--material", "fricton=1"], "friction"),
        (["--material", "friction=0,5"], "'5' is not"),
        (["--material", "friction=0.1:0.5"], "only generate"),
        (["--material", "gipc", "--material", "paper"], "1 pieces"),
        (["--rest", "tent.obj"], "same order"),
    ],
)
def test_a_mistaken_flag_is_explained(meshes, refusal, flags, cause):
    assert cause in refusal("simulate", *meshes, *flags, "-o", "out.npz")


def test_a_start_that_cannot_be_freed_is_shown(meshes, refusal):
    message = refusal("simulate", *meshes[:4], "--floor", -1, "-o", "out/run.npz")
    assert "cloth.obj: the cloth starts through the collider" in message
    assert os.listdir("out") == ["run.tangle.obj"]
    assert "triangles" in muslin("inspect", "out/run.tangle.obj")


def test_a_cantilever_bends_as_beam_theory_says_at_two_resolutions():
    for side in (12, 24):
        assert cantilever.tip_drop(Path(), side, "herringbone") == pytest.approx(cantilever.CLOSED_FORM, rel=0.03)


@pytest.mark.parametrize("scenario", ["garment", "grasp"])
def test_the_neural_engine_follows_ipc_on_a_moving_collider(scenario):
    muslin("generate", scenario, "--seed", 9, "--vertices", 1000, "--frames", 120, "-o", "data")
    (truth,) = Path("data").rglob("*.npz")
    muslin("simulate", truth, "-o", "out.npz")
    assert crossed_frames(Path("out.npz")) == []
    assert mean_strain(Path("out.npz")) < 0.02
    ours, theirs = np.load("out.npz")["traj"], np.load(truth)["traj"]
    # How a lifted shirt turns about the gripper is chaotic; how high it is carried is not.
    until = 75 if scenario == "grasp" else -1
    assert np.linalg.norm(ours[until] - theirs[until], axis=1).mean() < 0.15
    assert abs(ours[-1, :, 1].mean() - theirs[-1, :, 1].mean()) < 0.25  # a dropped one lies 0.5 m lower


@pytest.mark.skipif(not dress.DRESS.exists(), reason="the shared assets are absent")
def test_a_real_dress_is_freed_and_worn():
    report = report_of(Path(), "simulate", *dress.SCENE, "--frames", 20, "-o", "out.npz")
    assert (report["untangled"]["self_crossings"], report["untangled"]["collider_crossings"]) == (46, 31)
    assert report["untangled"]["farthest_move_m"] < 0.005
    assert crossed_frames(Path("out.npz")) == []
    assert abs(dress.slip(Path("out.npz"))) < 0.01


@pytest.mark.parametrize(
    ("measure", "limp", "firm"),
    [
        (materials.overhang_drop, "bending_modulus=5e3", "bending_modulus=2e6"),
        (materials.slide, "friction=0.2", "friction=0.55"),
    ],
)
def test_a_change_of_material_does_what_it_does_in_ipc(measure, limp, firm):
    ipc, neural = (measure(Path(), engine, limp) - measure(Path(), engine, firm) for engine in materials.ENGINES)
    assert ipc > 0.003
    assert neural == pytest.approx(ipc, rel=0.3)
