import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import muslin, sheet, write_obj
from PIL import Image
from playwright.sync_api import sync_playwright
from pxr import Usd, UsdGeom
from scipy.spatial import KDTree

from muslin import read

FRAMES = 13


@pytest.fixture
def run():
    """A sheet with a UV seam through its vertices, on a plate that moves."""
    x, faces = sheet(8, 0.5)
    text = [f"v {a} {b + 0.02} {c}" for a, b, c in x] + [f"vt {a + shift} {c}" for shift in (0, 2) for a, _, c in x]
    uv_faces = faces + 64 * (np.arange(len(faces)) % 2)[:, None]
    text += [
        "f " + " ".join(f"{v}/{t}" for v, t in zip(*face, strict=True))
        for face in zip(faces + 1, uv_faces + 1, strict=True)
    ]
    Path("cloth.obj").write_text("\n".join(text))
    write_obj(Path("plate.obj"), *sheet(2, 0.3))
    Path("scene.toml").write_text(
        f'frames = {FRAMES}\ncloth.file = "cloth.obj"\n[[collider]]\nfile = "plate.obj"\n'
        "keyframes = {time = 1, translate = [0, 0.5, 0]}"
    )
    muslin("simulate", "scene.toml", "-o", "run.npz")
    uv = np.vstack([x[:, [0, 2]], x[:, [0, 2]] + [2, 0]])
    return dict(np.load("run.npz")) | {"corner_uv": uv[uv_faces]}


def test_usd_reads_our_usda(run):
    muslin("convert", "run.npz", "run.usda")
    stage = Usd.Stage.Open("run.usda")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Y", 1)
    assert (stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (FRAMES - 1, 60)
    for name, points, faces in (
        ("cloth", "traj", "triangles"),
        ("collider", "collision_vertices", "collision_triangles"),
    ):
        mesh = UsdGeom.Mesh.Get(stage, f"/muslin/{name}")
        np.testing.assert_array_equal([mesh.GetPointsAttr().Get(frame) for frame in range(FRAMES)], run[points])
        np.testing.assert_array_equal(mesh.GetFaceVertexIndicesAttr().Get(), run[faces].ravel())
    uv = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/muslin/cloth")).GetPrimvar("st").ComputeFlattened()
    np.testing.assert_allclose(uv, run["corner_uv"].reshape(-1, 2), atol=1e-6)


def test_our_glb_and_pc2_hold_the_run(run):
    for name in ("run.glb", "run.pc2"):
        muslin("convert", "run.npz", name)
    back = read("run.glb")
    np.testing.assert_allclose(back["traj"][:, :64], run["traj"], atol=1e-6)
    np.testing.assert_allclose(back["traj"][:, -4:], run["collision_vertices"], atol=1e-6)
    np.testing.assert_allclose(back["initial"][back["triangles"][:-2], 3:5], run["corner_uv"], atol=1e-6)
    assert np.fromfile("run.pc2", "<i4", 8)[[3, 4, 7]].tolist() == [1, 64, FRAMES]
    np.testing.assert_array_equal(np.fromfile("run.pc2", "<f4", offset=32), run["traj"].ravel())


IN_BLENDER = """
import bpy, numpy
numpy.bool = bool  # Debian's Blender is older than its NumPy
scene = bpy.context.scene
scene.render.fps = 60

def frames(body, to_world):
    for frame in range(13):
        scene.frame_set(frame)
        shown = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
        yield [tuple(shown.matrix_world @ v.co if to_world else v.co) for v in shown.data.vertices]

bpy.ops.import_scene.gltf(filepath="run.glb")
numpy.save("glb.npy", list(frames(bpy.data.objects["cloth"], True)))
bpy.ops.wm.obj_import(filepath="cloth.obj")
cloth = bpy.context.selected_objects[0]
cache = cloth.modifiers.new("cache", "MESH_CACHE")
cache.cache_format, cache.filepath = "PC2", "run.pc2"
numpy.save("pc2.npy", list(frames(cloth, True)))
"""


needs_blender = pytest.mark.skipif(not shutil.which("blender"), reason="Blender is not installed")


def in_blender(program):
    command = [shutil.which("blender"), "--background", "--python-exit-code", "1", "--python-expr", program]
    subprocess.run(command, check=True, env={"PATH": "/usr/bin", "HOME": Path.cwd(), "PWD": Path.cwd()})


@needs_blender
def test_blender_plays_our_glb_and_pc2(run):
    for name in ("run.glb", "run.pc2"):
        muslin("convert", "run.npz", name)
    in_blender(IN_BLENDER)
    z_up = run["traj"][..., [0, 2, 1]] * [1, -1, 1]
    np.testing.assert_allclose(np.load("glb.npy")[:, :64], z_up, atol=1e-5)
    np.testing.assert_allclose(np.load("pc2.npy"), z_up, atol=1e-5)


def test_a_gif_plays_the_run_in_real_time(run):
    muslin("convert", "run.npz", "run.gif")
    gif = Image.open("run.gif")
    assert (gif.n_frames, gif.info["duration"], gif.info["loop"]) == (5, 50, 0)
    first = np.array(gif.convert("RGB"), int)
    gif.seek(4)
    last = np.array(gif.convert("RGB"), int)
    assert (last[..., 0] > last[..., 2] + 60).mean() > 0.05
    assert (first != last).any(2).mean() > 0.05


def test_the_viewer_works_offline_and_a_name_stays_text(run):
    name = "<img src=x onerror=alert(1)><!--<script>&amp;\"'"
    muslin("simulate", "run.npz", "--model", "none", "--relax", 1, "-o", f"{name}.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_context(offline=True, viewport={"width": 900, "height": 500}).new_page()
        events = []
        for event in ("request", "pageerror", "dialog"):
            page.on(event, lambda happening: events.append(happening))
        page.goto(Path(f"{name}.html").absolute().as_uri())
        assert page.title() == page.inner_text("h1") == name

        def picture():
            return np.array(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"), int)

        page.wait_for_function("() => document.querySelector('#scrub').value > 0")
        page.fill("#scrub", "0")
        assert page.inner_text("#play") == "Play"
        pictures = [picture()]
        for half in np.hsplit(pictures[0], 2):
            assert (half[..., 0] > half[..., 2] + 60).mean() > 0.03
        for change in (
            lambda: page.fill("#scrub", "12"),
            lambda: page.select_option("#colour", "strain"),
            lambda: page.select_option("#colour", "error"),
            lambda: page.check("#wireframe"),
            lambda: page.drag_and_drop("canvas", "canvas", target_position={"x": 300, "y": 250}),
        ):
            change()
            pictures.append(picture())
            assert (pictures[-1] != pictures[-2]).any(2).mean() > 0.003, len(pictures)
        assert page.inner_text("#frame") == "12 / 12"
        assert len(events) == 1


FROM_BLENDER = """
import bpy, numpy
numpy.bool = bool
numpy.float = float
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps, scene.frame_start, scene.frame_end = 60, 0, 12
bpy.ops.object.armature_add(location=(0, 1, 0))
armature = bpy.context.object
bpy.ops.mesh.primitive_cube_add(size=0.5, location=(1, 0, 2), rotation=(0.3, 0, 0))
body = bpy.context.object
body.parent = armature
body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
body.modifiers.new("skin", "ARMATURE").object = armature
keys = [body.shape_key_add(name=name) for name in ("Basis", "first", "second")]
keys[1].data[0].co.x -= 0.5
keys[2].data[7].co.z += 0.5
bone = armature.pose.bones[0]
for frame in range(13):
    keys[1].value, keys[2].value, bone.location.x = frame / 12, 1 - frame / 12, frame / 10
    for key in keys[1:]:
        key.keyframe_insert("value", frame=frame)
    bone.keyframe_insert("location", frame=frame)
poses = []
for frame in range(13):
    scene.frame_set(frame)
    shown = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    poses.append([tuple(shown.matrix_world @ v.co) for v in shown.data.vertices])
numpy.save("poses.npy", poses)
bpy.ops.export_scene.fbx(filepath="body.fbx", bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False)
bpy.ops.export_scene.gltf(filepath="body.glb", export_nla_strips=False)
"""


@needs_blender
def test_we_play_blenders_skinned_and_morphed_fbx_and_glb():
    in_blender(FROM_BLENDER)
    y_up = np.load("poses.npy")[..., [0, 2, 1]] * [1, 1, -1]
    for name in ("body.fbx", "body.glb"):
        for expected, pose in zip(y_up, read(name)["traj"], strict=True):
            assert KDTree(expected).query(pose)[0].max() < 1e-4, name
