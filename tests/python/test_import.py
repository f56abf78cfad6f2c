import base64
import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from harness import SHARED, muslin, sheet, write_obj
from oracle import crossed_frames
from scipy.spatial import KDTree

from muslin import Error, read

ASSETS = SHARED / "assets"
needs_assets = pytest.mark.skipif(not ASSETS.exists(), reason="the shared assets are absent")


def area(vertices, faces):
    a, b, c = vertices[faces].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def manifest():
    rows = csv.DictReader((ASSETS / "MANIFEST.tsv").open(), delimiter="\t") if ASSETS.exists() else []
    return [pytest.param(row, id=row["path"]) for row in rows if row["faces"] != "-"]


@pytest.mark.parametrize("row", manifest())
def test_every_shared_mesh_loads_whole(row):
    path = ASSETS / row["path"]
    run = read(path, clip="none") if path.suffix != ".npz" else read(path)
    polygons = re.findall(r"(\d+) (\d+)-gons", row["faces"])
    stated = re.search(r"(\d+) triangles", row["faces"]) or re.match(r"(\d+)", row["faces"])
    assert len(run["triangles"]) == (sum(int(n) * (int(sides) - 2) for n, sides in polygons) or int(stated[1]))
    assert run["traj"].shape[1] == int(row["vertices"].split()[0])
    if row["bbox_size"] != "-":
        np.testing.assert_allclose(
            np.ptp(run["traj"][0], axis=0), [float(n) for n in row["bbox_size"].split("x")], 2e-3
        )
    # trimesh fans concave polygons, needs a PLY's vertices first, and misreads negative indices among objects.
    if path.suffix != ".npz" and not re.search("concave|shelf|cornell", path.name):
        assert area(run["traj"][0], run["triangles"]) == pytest.approx(
            trimesh.load_scene(path).to_mesh().area, rel=0.02
        )


@needs_assets
def test_the_fbx_character_matches_its_reference_poses():
    frames = read(ASSETS / "bodies/maya_kenney_character_7700_binary.fbx", fps=24)["traj"]
    for frame in (4, 9):
        expected = read(ASSETS / f"bodies/maya_kenney_character_{frame}.obj", unit="cm")["traj"][0]
        assert KDTree(expected).query(frames[frame])[0].max() < 1e-4
        assert KDTree(frames[frame]).query(expected)[0].max() < 1e-4


def write_gltf(name, arrays, **parts):
    """Accessor i holds arrays[i], as floats."""
    data = [np.asarray(array, np.float32) for array in arrays]
    kinds = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
    uri = "data:application/octet-stream;base64,"
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": a.nbytes, "uri": uri + base64.b64encode(a.tobytes()).decode()} for a in data],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(data)],
        "accessors": [
            {"bufferView": i, "componentType": 5126, "count": len(a), "type": kinds[a[0].size]}
            for i, a in enumerate(data)
        ],
    }
    Path(name).write_text(json.dumps(document | parts))
    return name


CORNERS = np.eye(3)
CORNER_LIST = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
MANY_MATRICES = CORNER_LIST | {"count": 20_000_000, "type": "MAT4"}  # 1.3 GB as floats, and twice that once read
SKIN = {"joints": [0], "inverseBindMatrices": 1}


@pytest.mark.parametrize(
    ("curve", "values", "share"),
    [("LINEAR", [0, 1], 0.25), ("STEP", [0, 1], 0), ("CUBICSPLINE", [0, 0, 2, 0, 1, 0], 0.4375)],
)
def test_a_gltf_clip_moves_morphs_joints_and_their_parents(curve, values, share):
    quarter_turn = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]
    arrays = [CORNERS, 2 * CORNERS, np.zeros((3, 4)), [[1, 0, 0, 0]] * 3, [0, 1], values, [[0, 0, 0, 1], quarter_turn]]
    primitive = {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "targets": [{"POSITION": 1}]}
    clip = {
        "samplers": [{"input": 4, "output": 5, "interpolation": curve}, {"input": 4, "output": 6}],
        "channels": [
            {"sampler": 0, "target": {"node": 0, "path": "weights"}},
            {"sampler": 1, "target": {"node": 1, "path": "rotation"}},
        ],
    }
    nodes = [{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {}, {"children": [1], "translation": [0, 5, 0]}]
    parts = {"meshes": [{"primitives": [primitive]}], "skins": [{"joints": [1]}], "nodes": nodes}
    path = write_gltf(
        "rig.gltf",
        arrays,
        animations=[{"name": "rest", "samplers": [], "channels": []}, clip | {"name": "go"}],
        **parts,
    )
    c, s = np.cos(np.pi / 8), np.sin(np.pi / 8)
    expected = (1 + 2 * share) * np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]]) + [0, 5, 0]
    np.testing.assert_allclose(read(path, clip="go")["traj"][15], expected, atol=1e-6)
    with pytest.raises(Error, match="no clip 'og'; it has 'rest', 'go'"):
        read(path, clip="og")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"nodes": [{"mesh": 3}]}, "mesh 3"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "own ancestor"),
        ({"accessors": [CORNER_LIST | {"count": 99}]}, "past the end"),
        ({"accessors": [CORNER_LIST, MANY_MATRICES], "skins": [SKIN], "nodes": [{"mesh": 0, "skin": 0}]}, "2 GiB"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "without compression"),
    ],
)
def test_a_bad_gltf_is_explained(change, cause):
    parts = {"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}]} | change
    with pytest.raises(Error, match=f"bad.gltf.*{cause}"):
        read(write_gltf("bad.gltf", [CORNERS], **parts))


@pytest.mark.parametrize("suffix", ["ply", "stl", "glb"])
def test_a_truncated_file_is_named(suffix):
    whole = trimesh.creation.icosphere(2).export(file_type=suffix)
    Path(f"cut.{suffix}").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(Error, match=f"cut.{suffix}"):
        read(f"cut.{suffix}")


def test_a_sequence_is_in_natural_order_and_a_cache_reads_like_it():
    x, faces = sheet(2, 100)
    poses = np.array([x + np.array([0, 0, frame]) for frame in range(12)])
    Path("frames").mkdir()
    for frame, pose in enumerate(poses):
        write_obj(Path(f"frames/take2_{frame}.obj"), pose, faces)
    np.savez("cache.npz", vertices=poses, faces=faces)
    for path in ("frames", "cache.npz"):
        run = read(path, unit="cm", up="z", fps=24)
        np.testing.assert_allclose(run["traj"], poses[..., [0, 2, 1]] * [0.01, 0.01, -0.01], atol=1e-6)
        assert run["dt"] == pytest.approx(1 / 24)


def test_a_garment_in_centimetres_is_stopped_with_its_likely_unit(meshes, refusal):
    write_obj(Path("big.obj"), *sheet(8, 150))
    assert re.search(
        "big.obj.*150.*centimetres.*--cloth-unit cm", refusal("simulate", "--cloth", "big.obj", "-o", "out.npz")
    )
    muslin("simulate", "--cloth", "big.obj", "--unit", "cm", "--frames", 2, "-o", "out.npz")
    assert np.ptp(np.load("out.npz")["traj"][0, :, 0]) == 1.5


def lines_of(path, keyword):
    return [line.split()[1:] for line in Path(path).read_text().splitlines() if line.startswith(keyword + " ")]


def test_an_untidy_export_drapes_as_the_clean_mesh_and_comes_back_as_it_was(meshes):
    x, faces = sheet(16, 0.9)
    # Split down the middle, with a loose vertex, and with faces that are flipped, repeated and collapsed.
    seam = np.flatnonzero(x[:, 0] == x[8, 0])
    twin = np.arange(len(x))
    twin[seam] = len(x) + np.arange(len(seam))
    sources = np.concatenate([np.arange(len(x)), seam])
    untidy = np.where((x[faces, 0].mean(1) > x[8, 0])[:, None], twin[faces], faces)
    untidy[5::7] = untidy[5::7][:, [0, 2, 1]]
    untidy = np.vstack([untidy, untidy[:3], [[0, 1, 1]]])
    points = np.vstack([x[sources], [[0.1, 0, 0.1]]])
    uv = np.round(np.column_stack([points[:, 0] + 5 * (np.arange(len(points)) >= len(x)), points[:, 2]]), 4)
    text = [f"v {a} {b} {c}" for a, b, c in points] + [f"vt {u} {v}" for u, v in uv]
    Path("untidy.obj").write_text("\r\n".join(text + [f"f {a}/{a} {b}/{b} {c}/{c}" for a, b, c in untidy + 1]))

    common = [*meshes[2:], "--engine", "ipc", "--frames", 40]
    muslin("simulate", "--cloth", "untidy.obj", *common, "--pin", len(x), "-o", "out.npz")
    muslin("simulate", *meshes[:2], *common, "--pin", seam[0], "-o", "clean.npz")
    muslin("convert", "out.npz", "frames.obj")
    assert crossed_frames(Path("out.npz")) == []
    last = np.array(lines_of("frames/frame_0039.obj", "v"), float)
    np.testing.assert_array_equal(last[len(x) : -1], last[seam])
    # Soon after landing, the symmetric sheet buckles whichever way rounding tips it.
    landed = np.array(lines_of("frames/frame_0008.obj", "v"), float)
    assert np.linalg.norm(landed[:-1] - np.load("clean.npz")["traj"][8][sources], axis=1).mean() < 1e-4
    np.testing.assert_allclose(np.array(lines_of("frames/frame_0039.obj", "vt"), float)[:-1], uv[:-1])
    assert lines_of("frames/frame_0039.obj", "f") == lines_of("untidy.obj", "f")


def test_faces_with_no_area_are_mended_without_opening_the_cloth():
    # Vertex 4 lies on the diagonal, whose far side knows nothing of it, and vertex 5 all but lies on vertex 1.
    x = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [0.5, 0, 0.5], [1, 0, 2e-5]])
    write_obj(Path("cloth.obj"), x, np.array([[0, 4, 1], [4, 5, 1], [4, 2, 5], [0, 2, 4], [0, 3, 2]]))
    muslin("simulate", "--cloth", "cloth.obj", "--pin", "3", "--frames", 30, "-o", "out.npz")
    run = np.load("out.npz")
    assert (len(run["initial"]), len(run["triangles"]), len(run["edges"])) == (5, 4, 8)
    assert area(run["traj"][-1], run["triangles"]) == pytest.approx(1, rel=0.02)
