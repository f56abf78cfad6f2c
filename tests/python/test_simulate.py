import json
import os
from pathlib import Path

import numpy as np
import props
import pytest
from harness import SHARED, muslin, report_of, sheet, write_obj
from oracle import crossed_frames


@pytest.mark.parametrize("engine", ["neural", "ipc"])
def test_a_run_has_the_datasets_schema_and_no_crossing(meshes, engine):
    report = report_of(Path(), "simulate", *meshes, "--engine", engine, "--frames", 50, "-o", "out.npz")
    assert (len(report["step_ms"]), report["crossings"], report["collider_yield_m"]) == (49, 0, 0)
    assert crossed_frames(Path("out.npz")) == []
    run = np.load("out.npz")
    assert (run["traj"].shape, run["traj"].dtype, run["initial"].dtype) == ((50, 256, 3), np.float32, np.float64)
    np.testing.assert_array_equal(run["initial"][:, :3], run["traj"][0])
    np.testing.assert_allclose(run["traj_vel"][1:], np.diff(run["traj"], axis=0), atol=1e-7)
    corners = run["collision_vertices"][:, run["collision_triangles"]]
    np.testing.assert_array_equal(run["collision"], corners.reshape(50, -1, 9))
    assert run["traj"][-1, :, 1].min() < 0 < 0.25 < run["traj"][-1, :, 1].max()


def test_every_kind_of_output_holds_the_same_run(meshes):
    muslin("simulate", *meshes, "--frames", 3, "-o", "out.npz", "-o", "out.png", "-o", "frames.obj", "-o", "rollout")
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(os.listdir("rollout")) == ["collision", "pred"]
    for folder in ("frames", "rollout/pred"):
        lines = Path(folder, "frame_0002.obj").read_text().splitlines()
        vertices = np.array([line.split()[1:] for line in lines if line.startswith("v ")], np.float32)
        np.testing.assert_array_equal(vertices, np.load("out.npz")["traj"][2])


def test_recorded_frames_are_subdivided_only_to_be_shown(meshes, monkeypatch):
    muslin("simulate", *meshes, "--frames", 1000, "-o", "run.npz")
    monkeypatch.setenv("TMPDIR", "absent")  # all of them would be 120 MB, which is not held in memory
    muslin("simulate", "run.npz", "--subdivide", 10_000, "--frames", 2, "-o", "fine")
    assert sorted(os.listdir("fine/gt")) == ["frame_0000.obj", "frame_0001.obj"]
    assert Path("fine/gt/frame_0001.obj").read_text().count("\nv ") == 10_000


def test_the_built_in_drop_is_clean():
    muslin("simulate", "drop", "--frames", 60, "-o", "drop.npz")
    assert crossed_frames(Path("drop.npz")) == []
    assert "crossings: 0" in muslin("inspect", "drop.npz")


@pytest.mark.soak
def test_a_fine_drape_neither_crawls_nor_shivers():
    muslin("generate", "drop", "--seed", 2027, "--frames", 121, "-o", "truth")
    truth = next(Path("truth").rglob("*.npz"))
    muslin("simulate", truth, "--subdivide", 40_000, "-o", "fine.npz")
    solved, fine = np.load(truth)["traj"], np.load("fine.npz")["traj"]
    assert np.linalg.norm(fine[-1, : solved.shape[1]] - solved[-1], axis=1).mean() < 0.045
    assert 60 * np.linalg.norm(fine[-1] - fine[-2], axis=1).mean() < 0.025  # m/s


@pytest.mark.skipif(not props.PROPS.exists(), reason="the shared assets are absent")
def test_the_shipped_model_beats_relaxing_on_a_prop_that_it_never_saw():
    cloth = write_obj(Path("sheet.obj"), *sheet(props.SHEET_SIDE, props.SHEET_SIZE))
    scene = ["--cloth", cloth, "--collider", props.stand_prop("mug", Path()), "--drop", "--floor", 0]
    muslin("simulate", *scene, "--engine", "ipc", "-o", "truth.npz")
    neural, relaxed = (report_of(Path(), "evaluate", "truth.npz", *flags)["all"] for flags in ([], ["--model", "none"]))
    assert (neural["crossings"], relaxed["crossings"]) == (0, 0)
    assert neural["error_m"] < 0.089
    assert neural["strain"] < 0.02
    # About 1.5, give or take what rounding does to one chaotic drape.
    assert 1.25 * neural["restart_error_m"] < relaxed["restart_error_m"]


@pytest.mark.skipif(not SHARED.exists(), reason="the shared assets are absent")
def test_other_peoples_meshes_drape():
    cloth, collider = SHARED / "assets/garments/square2K.obj", SHARED / "assets/props/spot.obj"
    muslin("simulate", "--cloth", cloth, "--collider", collider, "--drop", "--frames", 60, "-o", "out.npz")
    assert crossed_frames(Path("out.npz")) == []


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        ("", "empty"),
        ("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 9\n", "9"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("v 0 0 0\nv 1 0 0\nv 1 0 0.00001\nf 1 2 3\n", "next to none"),
    ],
)
def test_a_bad_cloth_is_named_and_leaves_no_output(refusal, contents, cause):
    if contents is not None:
        Path("bad.obj").write_text(contents)
    Path("earlier.npz").write_text("kept")
    message = refusal("simulate", "--cloth", "bad.obj", "-o", "earlier.npz", "-o", "new/out.png", "--report", "r.json")
    assert "bad.obj" in message
    assert cause in message
    assert set(os.listdir()) <= {"bad.obj", "earlier.npz"}
    assert Path("earlier.npz").read_text() == "kept"


def test_an_input_is_never_overwritten(meshes, refusal):
    muslin("simulate", *meshes, "--frames", 2, "-o", "data/run.npz")
    assert "would be lost" in refusal("simulate", "data/run.npz", "-o", "data/../data/run.npz")
    assert "would be lost" in refusal("simulate", "data", "-o", "data.npz")


def test_a_folder_a_list_and_a_split_roll_out(meshes, refusal):
    for name in ("a/sim_1", "a/sim_2", "b/sim_1.5"):
        muslin("simulate", *meshes, "--frames", 3, "-o", f"data/{name}.npz")

    def written(folder, pattern):
        return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob(pattern))

    report = report_of(Path(), "simulate", "data", "-o", "all.npz", "-o", "layout")
    assert written("all", "*.npz") == ["a/sim_1.npz", "a/sim_2.npz", "b/sim_1.5.npz"]
    assert sorted(os.listdir("layout/b/sim_1.5")) == ["collision", "gt", "pred"]
    assert (len(report["step_ms"]), len(report["runs"]["a/sim_2"]["step_ms"])) == (6, 2)

    Path("list.txt").write_text("data/a/sim_2.npz\ndata/b/sim_1.5\n")
    muslin("simulate", "list.txt", "-o", "listed.png")
    assert written("listed", "*.png") == ["a/sim_2.png", "b/sim_1.5.png"]

    Path("split.json").write_text(json.dumps({"per_category": {"a": {"test": ["a/sim_2"], "val": ["a/sim_1"]}}}))
    muslin("simulate", "data", "--split", "split.json", "-o", "tested.npz")
    assert written("tested", "*.npz") == ["sim_2.npz"]
    assert list(report_of(Path(), "evaluate", "data", "--split", "split.json", "--part", "val")["runs"]) == ["sim_1"]

    Path("data/a/sim_1.npz").write_bytes(b"PK")
    assert "1 of the 3 runs failed" in refusal("simulate", "data", "-o", "rest.npz")
    assert written("rest", "*.npz") == ["a/sim_2.npz", "b/sim_1.5.npz"]
