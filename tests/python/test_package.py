import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import harness
import numpy as np
import pytest
import torch
from harness import sheet, write_obj
from muslin.losses import ccd_loss, contact_loss

import muslin

X, FACES = sheet(14, 0.5)
PLATE, PLATE_FACES = sheet(2, 0.3)
ENGINES = [muslin.Engine(), muslin.Engine("ipc")]


def raised(points, height, across=0):
    return points + np.array([across, height, 0])


def on_plate(**settings):
    return muslin.Simulator(raised(X, 0.01), FACES, [(PLATE, PLATE_FACES)], **settings)


def test_stepping_gives_what_the_command_does():
    poses = np.array([raised(PLATE, 0.004 * frame) for frame in range(20)])
    np.savez("plate.npz", vertices=poses, faces=PLATE_FACES)
    cloth = write_obj(Path("cloth.obj"), raised(X, 0.01).astype(np.float32), FACES)
    harness.muslin("simulate", "--cloth", cloth, "--collider", "plate.npz", "--material", "silk", "-o", "out.npz")
    simulator = muslin.Simulator(
        raised(X, 0.01).astype(np.float32), FACES.tolist(), [(PLATE, PLATE_FACES)], material="silk"
    )
    frames = [simulator.vertices] + [simulator.step(pose) for pose in poses[1:]]
    np.testing.assert_array_equal(np.float32(frames), np.load("out.npz")["traj"])
    np.testing.assert_allclose(simulator.velocities, 60 * (frames[-1] - frames[-2]))
    np.testing.assert_array_equal(muslin.simulate("out.npz")["traj"], np.load("out.npz")["traj"])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_collider_bears_the_weight_that_lies_on_it(engine):
    small, large = raised(0.4 * X, 0.002, -0.5), raised(0.5 * X, 0.002, 0.5)
    plates = [(raised(PLATE, 0, across), PLATE_FACES) for across in (-0.5, 0.5, 2)]
    simulator = muslin.Simulator(
        np.vstack([small, large]), np.vstack([FACES, FACES + len(X)]), plates, floor=-1, engine=engine
    )
    assert (simulator.contact_forces == 0).all()
    for _ in range(30):
        simulator.step()
    weights = 0.2 * 9.8 * np.array([0.2, 0.25, 0]) ** 2
    np.testing.assert_allclose(simulator.contact_forces, np.outer(weights, [0, -1, 0]), atol=0.1 * weights[0])


def test_pins_go_where_they_are_told_on_a_cloth_with_split_faces():
    soup = X[FACES].reshape(-1, 3)
    pins = np.flatnonzero((soup == X[0]).all(1))
    simulator = muslin.Simulator(soup, np.arange(len(soup)).reshape(-1, 3), pins=pins)
    for step in range(40):
        x = simulator.step(pin_positions=raised(soup[pins], 0.005 * step))
    np.testing.assert_allclose(simulator.step()[pins], raised(soup[pins], 0.195), atol=1e-12)
    assert x.shape == soup.shape
    assert np.linalg.norm(x - x[pins[0]], axis=1).max() < 0.75


@pytest.mark.parametrize("engine", ENGINES)
def test_a_restored_state_repeats_its_steps_exactly(engine):
    def steps(simulator):
        return [simulator.step(raised(PLATE, 0.002 * step)) for step in range(8)]

    first = on_plate(floor=-0.05, engine=engine, settle=0.2)
    first.step()
    saved = pickle.dumps(first.save_state())
    other = on_plate(floor=-0.05, engine=engine)
    other.restore_state(pickle.loads(saved))
    np.testing.assert_array_equal(steps(other), steps(first))
    with pytest.raises(muslin.Error, match="another scene"):
        on_plate().restore_state(first.save_state())


def test_a_batch_equals_its_simulators_one_by_one():
    batch, alone = ([on_plate(material=name) for name in ("silk", "denim", "jersey")] for _ in range(2))
    for step in range(10):
        poses = [raised(PLATE, 0.001 * step * n) for n in range(3)]
        expected = [simulator.step([pose]) for simulator, pose in zip(alone, poses, strict=True)]
        np.testing.assert_array_equal(muslin.step_batch(batch, poses), expected)
    with pytest.raises(muslin.Error, match="NaN"):
        muslin.step_batch(batch, [PLATE, PLATE, PLATE * np.nan])
    np.testing.assert_array_equal(batch[0].vertices, expected[0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: muslin.Simulator(X.T, FACES), r"vertices has shape \(3, 196\)"),
        (lambda: muslin.Simulator(X, FACES + 1), "from 0 to 195"),
        (lambda: muslin.Simulator(X * np.nan, FACES), "NaN"),
        (lambda: muslin.Simulator(X, FACES, pins=[0.5]), "not an index"),
        (lambda: muslin.Simulator(X, FACES, material={"frction": 1}), "friction"),
        (lambda: on_plate().step(X), "4 vertices, not 196"),
        (lambda: muslin.write("out.npz", {"traj": [X]}), "'triangles' is missing"),
    ],
)
def test_a_bad_argument_is_named(call, cause):
    with pytest.raises(muslin.Error, match=cause):
        call()


def test_a_dataset_file_is_read_and_written_back_unchanged(meshes):
    harness.muslin("simulate", *meshes, "--frames", 5, "--pin", 3, "-o", "run.npz")
    muslin.write("copy.npz", muslin.read("run.npz"))
    assert Path("copy.npz").read_bytes() == Path("run.npz").read_bytes()


def test_the_guard_stops_what_would_pass_through():
    guard = muslin.Guard(X, FACES, 4 * PLATE, PLATE_FACES)
    clean, _ = guard(raised(X, 0.1), raised(X, -0.1))
    assert 0 < clean[:, 1].min() < clean[:, 1].max() < 0.01
    assert guard.crossings(clean) == 0 < guard.crossings(X @ np.array([[1, 0.1, 0], [0, 1, 0], [0, 0, 1]]))
    whole = {"traj": [raised(X, 0.1), raised(X, -0.1)], "triangles": FACES}
    run = muslin.guard(whole | {"collision_vertices": [4 * PLATE], "collision_triangles": PLATE_FACES})
    np.testing.assert_allclose(run["traj"][1], clean, atol=1e-6)
    assert run.report["crossings"] == 0


def test_the_losses_have_their_closed_forms_and_gradients():
    start = torch.tensor([[0.1, 0.1, 0], [0.2, 1, 0], [0.1, 1, 0.1]], dtype=torch.float64)
    end = (start - torch.tensor([[0, 0.104, 0], [0, 0, 0], [0, 0, 0]])).requires_grad_()
    ground = 8 * PLATE + [0.3, 0, -0.3]
    assert contact_loss(end, ground, PLATE_FACES).item() == pytest.approx(0.005**3 / 3, rel=1e-4)
    assert torch.autograd.gradcheck(lambda x: 1e6 * contact_loss(x, ground, PLATE_FACES), end)
    loss = ccd_loss(start, end, [[0, 1, 2]], ground, PLATE_FACES)
    overshoot = 1 - 0.1 / 0.104 + 0.01
    assert loss.item() == pytest.approx((overshoot * 0.104) ** 2 / 4, rel=1e-3)
    assert torch.autograd.grad(loss, end)[0][0, 1].item() == pytest.approx(-(overshoot**2) * 0.104 / 2, rel=1e-3)


def test_other_threads_run_during_a_simulation():
    x, faces = sheet(40, 1)
    scene = {"traj": [x], "triangles": faces, "pins": [0]}
    interval = sys.getswitchinterval()
    # So that this thread runs only when the worker lets go by itself.
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=muslin.simulate, args=(scene, 100))
        worker.start()
        turns = 0
        while worker.is_alive():
            worker.join(1e-4)
            turns += 1
    finally:
        sys.setswitchinterval(interval)
    assert turns > 20


def test_ctrl_c_stops_a_long_run():
    Path("long.toml").write_text("frames = 1000000\ncloth = {sheet.vertices = 400, pin = 0}")
    program = "import muslin, os, signal, threading\n"
    program += "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job inherits SIG_IGN
    program += "threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()\nmuslin.simulate('long.toml')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")
