from pathlib import Path

import numpy as np
import pytest
from harness import muslin, sheet, write_obj

SHEET = "[[cloth]]\nsheet = {size = 0.5, vertices = 100}\n"


def run_of(text, *flags):
    Path("scene").mkdir(exist_ok=True)
    Path("scene/scene.toml").write_text(text)
    muslin("simulate", "scene/scene.toml", *flags, "-o", "out.npz")
    return np.load("out.npz")


@pytest.mark.parametrize("engine", ["neural", "ipc"])
def test_gravity_wind_and_damping_give_their_terminal_speeds(engine):
    def speed(text):
        return 60 * run_of(f"frames = 120\n{text}", "--engine", engine)["traj_vel"][-1].mean(0)

    np.testing.assert_allclose(
        speed(f"gravity = [2, 0, 0]\n{SHEET}material.damping = 10"), [0.2 + 2 / 60, 0, 0], atol=1e-3
    )
    # Drag of 0.72 v^2 on each square metre carries its 0.2 kg.
    np.testing.assert_allclose(speed(f"wind = [0, 1, 0]\n{SHEET}"), [0, 1 - np.sqrt(0.2 * 9.8 / 0.72), 0], atol=0.1)


def test_placing_keyframes_and_pins_go_as_typed_and_survive_a_replay():
    Path("scene/meshes").mkdir(parents=True)
    write_obj(Path("scene/meshes/plate.obj"), *sheet(2, 20))
    run = run_of(f"""\ufeffwind = [1, 0, 0]\r
        {SHEET}translate = [0, 1, 0]
        pin = [0, "x>0.24"]
        keyframes = [{{time = 0.5, translate = [0, 0.2, 0]}}]
        [[collider]]
        file = 'meshes\\plate.obj'
        unit = "cm"
        scale = [2, 1, 1]
        translate = [3, 0, 0]
        keyframes = [{{time = 0.5, rotate = [0, 360, 0]}}, {{time = 1, translate = [0, 1, 0]}}]""")
    corner = run["collision_vertices"][:, 0]
    np.testing.assert_allclose(corner[[0, 15, 45]], [[2.8, 0, -0.1], [3.2, 0, 0.1], [2.8, 0.5, -0.1]], atol=1e-6)
    assert (len(run["traj"]), len(run["pins"])) == (61, 11)
    np.testing.assert_allclose(run["traj"][[15, 60]][:, run["pins"], 1], [[1.1] * 11, [1.2] * 11], atol=1e-6)
    muslin("simulate", "out.npz", "-o", "again.npz")
    assert Path("again.npz").read_bytes() == Path("out.npz").read_bytes()


def test_the_output_starts_where_settling_ends_and_thick_cloth_lies_higher():
    run = run_of(f"frames = 2\nsettle = 1\nfloor = -0.1\n{SHEET}material.thickness = 0.01")
    np.testing.assert_allclose(run["traj"][..., 1], -0.09, atol=1e-3)
    assert (run["initial"][:, 1] == 0).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"flor = 0\n{SHEET}", "line 1: there is no setting 'flor'; the nearest is 'floor'"),
        (
            f"{SHEET}material = {{frction = 1}}",
            "line 3: there is no setting 'cloth.material.frction'; the nearest is 'cloth.material.friction'",
        ),
        (f'{SHEET}material = "slik"', "line 3: 'slik' is not cotton, denim"),
        (f"{SHEET}translate = [0,5, 1, 0]", "line 3: 'cloth.translate' must be three numbers"),
        (f"{SHEET}pin = 0\nkeyframes = [{{time = 2}},\n{{time = 1}}]", "line 5: 'cloth.keyframes.time' must"),
        (f"{SHEET}pin = 100", "line 1: pin: 100: the cloth has 100 vertices"),
        (f'{SHEET}[[collider]]\nfile = "absent.glb"', "line 3: absent.glb: cannot read"),
        (f"{SHEET}scale = ", "line 3"),
    ],
)
def test_a_mistake_is_reported_with_its_line(refusal, text, message):
    Path("bad.toml").write_text(text)
    assert f"bad.toml {message}" in refusal("simulate", "bad.toml", "-o", "out.npz")


def test_a_scenes_own_files_are_never_overwritten(refusal):
    run_of(f"frames = 2\n{SHEET}", "-o", "scene/body.glb")
    Path("scene/scene.toml").write_text(f'{SHEET}[[collider]]\nfile = "body.glb"')
    assert "would be lost" in refusal("simulate", "scene/scene.toml", "-o", "scene/body.glb")
