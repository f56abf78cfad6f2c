from pathlib import Path

from harness import crossed_frames, muslin

DROPS = ["generate", "drop", "--seed", 5, "--count", 3, "--vertices", 200, "--frames", 40]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.npz")}


def test_shards_and_threads_give_the_same_clean_runs():
    muslin(*DROPS, "-o", "whole", "--threads", 1)
    muslin(*DROPS, "-o", "shards", "--shard", "1/2")
    assert list(contents("shards")) == ["sims_collision_all_static_1k/sim_00001.npz"]
    muslin(*DROPS, "-o", "shards", "--shard", "0/2", "--threads", 3)
    assert contents("shards") == contents("whole")
    assert [crossed_frames(path) for path in Path("whole").rglob("*.npz")] == [[]] * 3


def test_a_folder_of_other_runs_is_refused(refusal):
    muslin("generate", "drop", "--frames", 1, "-o", "data")
    before = contents("data")
    assert "other settings" in refusal(*DROPS, "-o", "data")
    assert contents("data") == before
