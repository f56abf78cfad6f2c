import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import BIN, muslin, sheet, write_obj
from oracle import crossed_frames

DROPS = ["generate", "drop", "--seed", 5, "--count", 3, "--vertices", 200, "--frames", 40]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def only_run(folder):
    (path,) = Path(folder).rglob("*.npz")
    assert crossed_frames(path) == []
    return np.load(path)


def test_shards_and_threads_give_the_same_clean_runs():
    muslin(*DROPS, "-o", "whole", "--threads", 1)
    muslin(*DROPS, "-o", "shards", "--shard", "1/2")
    assert [path.name for path in Path("shards/sims_collision_all_static_1k").glob("*.npz")] == ["sim_00001.npz"]
    muslin(*DROPS, "-o", "shards", "--shard", "0/2", "--threads", 3)
    assert contents("shards") == contents("whole")
    assert [crossed_frames(path) for path in Path("whole").rglob("*.npz")] == [[]] * 3


@pytest.mark.parametrize(
    ("scenario", "folder"), [("garment", "sims_garment_anim_all"), ("grasp", "sims_grasp_all_case1")]
)
def test_a_moving_scenario_is_clean_and_the_same_on_any_thread_count(scenario, folder):
    for threads in (1, 2):
        muslin("generate", scenario, "--vertices", 700, "--frames", 100, "-o", threads, "--threads", threads)
    assert contents("1") == contents("2")
    run = only_run(f"1/{folder}")
    heights = run["traj"][[0, -1], :, 1].max(1)
    assert heights[1] > 0.4
    assert (heights[0] < 0.25) == (scenario == "grasp")


def test_a_killed_job_resumes_to_the_same_bytes():
    job = [*DROPS[:4], "--count", 8, *DROPS[6:]]
    with subprocess.Popen([BIN / "muslin", *map(str, job), "-o", "killed", "--threads", "1"]) as process:
        while not list(Path("killed").rglob("sim_*.npz")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert all(np.load(path)["traj"].shape[0] == 40 for path in Path("killed").rglob("sim_*.npz"))
    muslin(*job, "-o", "killed")
    muslin(*job, "-o", "whole")
    assert contents("killed") == contents("whole")


def test_the_split_covers_every_scenario_and_materials_stay_in_their_ranges():
    ranges = "gipc,friction=0.2:0.8,density=0.1"
    muslin("generate", "drop", "--count", 20, "--frames", 1, "--vertices", 50, "--material", ranges, "-o", "data")
    muslin("generate", "garment", "--frames", 1, "-o", "data")
    split = json.loads(Path("data/split.json").read_text())
    assert [len(split[part]) for part in ("train", "val", "test")] == [17, 2, 2]
    assert split["per_category"]["sims_garment_anim_all"]["train"] == ["sims_garment_anim_all/sim_00000"]
    runs = [np.load(path) for path in Path("data/sims_collision_all_static_1k").glob("*.npz")]
    frictions = {float(run["material_friction"]) for run in runs}
    assert (len(frictions), min(frictions) >= 0.2, max(frictions) <= 0.8) == (20, True, True)
    assert {(float(run["material_density"]), float(run["material_bending_modulus"])) for run in runs} == {(0.1, 2e3)}
    muslin("simulate", "data", "--split", "data/split.json", "--frames", 2, "-o", "out.npz")
    assert len(list(Path("out").rglob("*.npz"))) == 2


def test_own_meshes_take_the_place_of_procedural_ones():
    for kind in ("props", "garments"):
        Path("mine", kind).mkdir(parents=True)
    tent, faces = sheet(3, 50)
    tent[4, 1] = 30
    write_obj(Path("mine/props/tent.obj"), tent, faces)
    muslin("generate", "garment", "--frames", 1, "--vertices", 600, "-o", "made")
    made = only_run("made")
    write_obj(Path("mine/garments/mine.obj"), 100 * made["traj"][0], made["triangles"])

    muslin("generate", "drop", "--meshes", "mine", "--vertices", 200, "--frames", 30, "-o", "drop")
    assert len(only_run("drop")["collision_triangles"]) == len(faces) + 2
    for scenario in ("garment", "grasp"):
        muslin("generate", scenario, "--meshes", "mine", "--frames", 20, "-o", scenario)
        np.testing.assert_array_equal(only_run(scenario)["triangles"], made["triangles"])


def test_rejected_scenes_are_counted_and_explained(refusal):
    x, faces = sheet(4, 1)
    Path("mine").mkdir()
    write_obj(Path("mine/unwelded.obj"), np.vstack([x, x + np.array([1, 0, 0])]), np.vstack([faces, faces + 16]))
    assert "0 runs were made, and 6 scenes rejected" in refusal("generate", "grasp", "--meshes", "mine", "-o", "data")
    reasons = Path("data/sims_grasp_all_case1/rejected/sim_00000.txt").read_text().splitlines()
    assert [("unwelded.obj" in reason, "weld its seams" in reason) for reason in reasons] == [(True, True)] * 6
    assert list(Path("data").rglob("*.npz")) == []


def test_the_work_of_others_is_never_overwritten(refusal):
    muslin("generate", "drop", "--frames", 1, "-o", "data")
    Path("data/split.json").write_text('{"train": []}')
    before = contents("data")
    assert "other settings" in refusal(*DROPS, "-o", "data")
    assert "would be lost" in refusal("generate", "drop", "--frames", 1, "--count", 2, "-o", "data")
    assert contents("data") == before
