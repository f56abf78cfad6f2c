"""Nothing is lost, and no failure passes for success."""

import io
import os
import resource
import signal
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh
from harness import BIN, ROOT, measured, muslin, sheet, write_obj
from oracle import crossed_frames

FORMATS = ["npz", "usda", "glb", "pc2", "html", "gif", "png"]


def signalled(signals, *arguments):
    """The exit status of an endless run that gets these once it has told of its progress."""
    command = [BIN / "muslin", "simulate", *map(str, arguments), "--frames", "1000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "frame" in process.stderr.readline()
        for number in signals:
            process.send_signal(number)
        process.communicate()
    return process.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_frames_so_far_and_the_earlier_output(meshes, number):
    Path("old.npz").write_text("kept")
    # Twice, as `timeout` sends it.
    assert signalled([number, number], *meshes, "-o", "new.npz", "-o", "old.npz") == -number
    assert Path("old.npz").read_text() == "kept"
    assert Path("old-partial1.npz").read_bytes() == Path("new.npz").read_bytes()
    muslin("simulate", *meshes, "--frames", 20, "-o", "short.npz")
    np.testing.assert_array_equal(np.load("new.npz")["traj"][:20], np.load("short.npz")["traj"])


def test_a_kill_leaves_the_earlier_output(meshes):
    Path("old.npz").write_text("kept")
    assert signalled([signal.SIGKILL], *meshes, "-o", "old.npz") == -signal.SIGKILL
    assert Path("old.npz").read_text() == "kept"


def test_a_full_disk_fails_damages_nothing_and_costs_no_other_output(meshes, refusal):
    outputs = [Path(f"old.{suffix}") for suffix in FORMATS]
    for path in outputs:
        path.write_text("kept")
    before = set(os.listdir())
    flags = [word for path in [*outputs, "frames.obj"] for word in ("-o", path)]
    message = refusal(
        *["simulate", *meshes, "--frames", 5, *flags, "--report", "report.json"],
        statuses=[1],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert all(f"{path}: cannot write" in message and path.read_text() == "kept" for path in outputs)
    assert set(os.listdir()) - before == {"report.json", "frames"}
    assert os.listdir("frames") == []


def test_output_that_cannot_be_printed_is_a_failure(refusal):
    with open("/dev/full", "w") as full:
        assert refusal("inspect", ROOT / "tests/data/guard-cases/fold.npz", statuses=[1], stdout=full)


def test_the_same_input_gives_the_same_bytes(meshes):
    for folder, threads in (("a", 1), ("b", 2), ("c", 2)):
        flags = [word for suffix in FORMATS for word in ("-o", f"{folder}/run.{suffix}")]
        muslin("simulate", *meshes, "--subdivide", 1000, "--frames", 30, "--threads", threads, *flags)
    for suffix in FORMATS:
        assert len({Path(folder, f"run.{suffix}").read_bytes() for folder in "abc"}) == 1, suffix


def test_an_archive_saved_any_way_runs_as_a_clean_one(meshes):
    muslin("simulate", *meshes, "--frames", 10, "-o", "clean.npz")
    wider = {"f": ">f8", "i": "<i8"}
    odd = {name: x.astype(wider[x.dtype.kind], order="F") for name, x in np.load("clean.npz").items()}
    np.savez_compressed("odd.npz", **odd)
    for name in ("clean", "odd"):
        muslin("simulate", f"{name}.npz", "-o", f"{name}-again.npz")
    assert Path("odd-again.npz").read_bytes() == Path("clean-again.npz").read_bytes()


@pytest.mark.parametrize(
    ("shape", "cause"), [((1_000_001, 1, 3), "1000001 frames"), ((1, 10_000_001, 3), "10000001 vertices")]
)
def test_an_array_past_a_limit_is_refused_by_its_header(refusal, shape, cause):
    np.save(array := io.BytesIO(), np.zeros(shape, np.uint8))
    with zipfile.ZipFile("big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("traj.npy", array.getvalue())
    assert f"big.npz: array 'traj': has {cause}, over the limit" in refusal("simulate", "big.npz", "-o", "out.npz")


@pytest.mark.parametrize(
    ("output", "vertices", "cause"),
    [("out.glb", 300, "at most 10000 frames"), ("out.html", 300, "at most 350 MB"), ("out.pc2", 6000, "64 GiB")],
)
def test_a_run_that_could_not_be_kept_is_refused_before_it_starts(meshes, refusal, output, vertices, cause):
    assert cause in refusal("simulate", *meshes, "--subdivide", vertices, "--frames", 1_000_000, "-o", output)


@pytest.mark.parametrize(
    ("start", "motion"), [(0.02, "keyframes = {time = 0.1, translate = [0, -0.03, 0]}"), (-0.002, "")]
)
def test_room_is_left_for_a_collider_that_may_yield_to_the_end(refusal, start, motion):
    """A jaw that closes on the cloth and stops, or that starts shut, beside a large floor."""
    write_obj(Path("cloth.obj"), *sheet(8, 0.3))
    write_obj(Path("floor.obj"), *sheet(100, 3))
    trimesh.creation.box([0.1, 0.1, 0.1]).export("jaw.obj")
    Path("scene.toml").write_text(
        'frames = 4000\ncloth.file = "cloth.obj"\n[[collider]]\nfile = "floor.obj"\ntranslate = [0, -1, 0]\n'
        '[[collider]]\nfile = "jaw.obj"\ntranslate = [0, -0.051, 0]\n'
        f'[[collider]]\nfile = "jaw.obj"\ntranslate = [0, {start + 0.05}, 0]\n{motion}'
    )
    message = refusal("simulate", "scene.toml", "-o", "out.html", "--report", "report.json")
    assert "at most 350 MB" in message
    assert not Path("report.json").exists()


def test_a_bound_past_float32_is_named(meshes, refusal):
    assert "holds no vertex" in refusal("simulate", *meshes, "--pin", "y>" + 39 * "9", "-o", "out.npz")


def test_cloth_too_far_out_for_float32_is_refused(refusal):
    vertices, faces = sheet(12, 0.3)
    cloth = write_obj(Path("far.obj"), vertices + np.array([3e4, 0, 0]), faces)
    assert "nearer to the origin" in refusal("simulate", "--cloth", cloth, "-o", "out.npz")


def test_a_huge_still_collider_is_written_once():
    vertices, faces = sheet(8, 0.3)
    cloth = write_obj(Path("cloth.obj"), vertices + np.array([0, 0.01, 0]), faces)
    floor = write_obj(Path("floor.obj"), *sheet(150, 3))
    muslin("simulate", "--cloth", cloth, "--collider", floor, "--frames", 520, "-o", "out.npz")
    assert (len(np.load("out.npz")["traj"]), len(np.load("out.npz")["collision"])) == (520, 1)
    assert "frames: 520" in muslin("inspect", "out.npz")


@pytest.mark.soak
def test_a_long_run_is_written_and_read_in_bounded_memory():
    def peak_mb(*arguments):
        return measured(BIN / "muslin", *arguments)[2]

    short = peak_mb("simulate", "drop", "-o", "short.npz")  # the long run's frames are 430 MB
    assert peak_mb("simulate", "drop", "--frames", 10_000, "-o", "long.npz") < short + 200
    assert peak_mb("convert", "long.npz", "long.pc2") < short + 200
    cloth = np.load("long.npz")["traj"]
    np.testing.assert_array_equal(cloth[:240], np.load("short.npz")["traj"])
    np.testing.assert_array_equal(np.fromfile("long.pc2", "<f4", offset=32).reshape(cloth.shape), cloth)
    np.savez("end.npz", **dict(np.load("long.npz")) | {"traj": cloth[-3:]})
    assert crossed_frames(Path("end.npz")) == []
