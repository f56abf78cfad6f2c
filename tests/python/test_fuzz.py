"""Runs tests/fuzz/parsers.cpp, which `make soak` builds, from a few valid files for each parser."""

import base64
import io
import json
import os
import re
import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from harness import ROOT

SECONDS = os.environ.get("FUZZ_SECONDS", "60")
POINTS, FACES = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0.5, 1]]), np.array([[0, 1, 2], [1, 3, 2]])
RUN = {
    "initial": np.hstack([POINTS, POINTS]),
    "traj": np.asfortranarray([POINTS, POINTS + 1], ">f4"),
    "traj_vel": np.zeros((2, 4, 3), np.float16),
    "triangles": FACES,
    "collision_vertices": POINTS[None],
    "collision_target": POINTS[None],
    "collision_triangles": FACES.astype(np.uint8),
    "pins": np.array([1]),
    "pin_target": POINTS[None, :1],
    "attached_pins": np.array([2]),
    "piece": np.array([0, 0, 1, 1]),
    "material_friction": np.array([0.1, 0.2]),
    "dt": np.array(0.01),
    "wind": np.ones(3),
    "authored_vertices": np.arange(4),
    "authored_triangles": FACES,
    "authored_uv": POINTS[:, :2],
    "authored_uv_triangles": FACES,
}
OBJ = (
    "v 0 0 0\nv 1 0 0\r\nv 1 0 1\nv .5 0 2e-1 # c\nv 0 0 1\nvt 0 0\nvt 1 1\nf 1/1 2/2/1 3//1 \\\n4 -1\nf 1/2 2/1 5/1\n"
)
PLY = """ply\nformat {} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\nproperty float s
element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"""


def archive(save):
    save(file := io.BytesIO(), **RUN)
    return file.getvalue()


def gltf():
    """A skinned, morphed and animated square, with a sparse accessor."""
    arrays = [POINTS, FACES.ravel(), np.zeros((4, 4)), np.ones((4, 4)), np.eye(4).reshape(1, 16), np.arange(2.0)]
    arrays += [np.ones((6, 4)), POINTS[:, :2]]
    data = [array.astype("<u4" if array.dtype == int else "<f4") for array in arrays]
    starts = np.cumsum([0] + [array.nbytes for array in data]).tolist()
    types = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (16,): "MAT4"}
    accessors = [
        {"bufferView": i, "componentType": 5125 if i == 1 else 5126, "count": len(x), "type": types[x.shape[1:]]}
        for i, x in enumerate(data)
    ]
    sparse = {"count": 2, "indices": {"bufferView": 1, "componentType": 5125}, "values": {"bufferView": 0}}
    attributes = {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3, "TEXCOORD_0": 7}
    uri = "data:application/octet-stream;base64," + base64.b64encode(b"".join(map(bytes, data))).decode()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "skin": 0, "children": [1]}, {"translation": [0, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 1, "mode": 4, "targets": [{"POSITION": 8}]}]}],
        "skins": [{"joints": [1], "inverseBindMatrices": 4}],
        "animations": [
            {
                "samplers": [{"input": 5, "output": 6, "interpolation": "CUBICSPLINE"}, {"input": 5, "output": 5}],
                "channels": [
                    {"sampler": 0, "target": {"node": 1, "path": "rotation"}},
                    {"sampler": 1, "target": {"node": 0, "path": "weights"}},
                ],
            }
        ],
        "accessors": [*accessors, {"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse}],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[i], "byteLength": x.nbytes} for i, x in enumerate(data)],
        "buffers": [{"byteLength": starts[-1], "uri": uri}],
    }
    return json.dumps(document, separators=",:")


def binary_ply():
    vertices = np.hstack([POINTS, POINTS[:, :1]]).astype(">f4").tobytes()
    return PLY.format("binary_big_endian").encode() + vertices + struct.pack(">B4iB2f", 4, 0, 1, 3, 2, 2, 0, 1)


def model():
    notes = {"muslin.network": '{"head": "correction", "width": 4, "layers": 0}'}
    return safetensors.numpy.save({"a": np.ones((2, 3), np.float32), "b": np.ones(2, np.float16)}, notes)


def state_dict():
    with zipfile.ZipFile(ROOT / "tests/data/golden/block1.pt") as file:
        return file.read(next(name for name in file.namelist() if name.endswith("data.pkl")))


SEEDS = {
    "obj": lambda: [OBJ],
    "ply": lambda: [PLY.format("ascii") + "0 0 0 0\n1 0 0 0\n1 0 1 0\n0 0 1 0\n4 0 1 2 3 2 0 1\n", binary_ply()],
    "gltf": lambda: [gltf()],
    "npy": lambda: ["{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3L), }"],
    "npz": lambda: [archive(np.savez), archive(np.savez_compressed)],
    "arrays": lambda: ["\n".join(" ".join(map(str, [name, x.ndim, *x.shape, *x.flat])) for name, x in RUN.items())],
    "safetensors": lambda: [model()],
    "pickle": lambda: [state_dict(), state_dict()[:400] + b"u."],
    "scene": lambda: re.findall(r"```toml.*?\n(.*?)```", (ROOT / "docs/scenes.md").read_text(), re.DOTALL),
    "recipe": lambda: [path.read_text() for path in ROOT.glob("configs/*.toml")],
    "list": lambda: ['\ufeff# runs\r\n"a/sim_1"\n'],
    "split": lambda: ['{"test": ["a/sim_1"], "per_category": {"a": {"test": ["a/sim_2.npz"]}}}'],
    "words": lambda: ["msilk, friction=0.2:0.8", "v10-19", "vy > -1.5", "u0.01"],
}


@pytest.mark.soak
@pytest.mark.parametrize("parser", SEEDS)
def test_a_parser_survives_fuzzing(parser):
    Path("corpus").mkdir()
    for number, seed in enumerate(SEEDS[parser]()):
        Path(f"corpus/{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    limits = [f"-max_total_time={SECONDS}", "-timeout=20", "-rss_limit_mb=6000", "-max_len=30000", "-seed=1"]
    done = subprocess.run(
        [ROOT / "build-fuzz/bin/fuzz_parsers", *limits, "corpus"],
        env=os.environ | {"MUSLIN_PARSER": parser},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stderr[-5000:]
    print(parser, done.stderr.splitlines()[-1])
