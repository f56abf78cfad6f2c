"""Short random scenes that are meant to break the engines. Each follows from its seed alone."""

from pathlib import Path

import numpy as np
import trimesh
from harness import ROOT, sheet
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

FRAMES = 20
TIME = np.linspace(0, 1, FRAMES)[:, None, None]


def joined(*meshes):
    """Vertices may be [frames, count, 3] in some and [count, 3] in others."""
    frames = max(len(x) if x.ndim == 3 else 1 for x, _ in meshes)
    firsts = np.cumsum([0] + [x.shape[-2] for x, _ in meshes])
    vertices = np.concatenate([np.broadcast_to(x, (frames, *x.shape[-2:])) for x, _ in meshes], axis=1)
    return vertices, np.vstack([faces + first for (_, faces), first in zip(meshes, firsts, strict=False)])


def moved(mesh, by):
    return mesh[0] + by, mesh[1]


def turned(mesh, rotation):
    return mesh[0] @ Rotation.from_rotvec(rotation).as_matrix().T, mesh[1]


def floor():
    return sheet(2, 6)


def ball(radius):
    mesh = trimesh.creation.icosphere(1, radius)
    return mesh.vertices, mesh.faces


def box(*sizes):
    mesh = trimesh.creation.box(sizes)
    return mesh.vertices, mesh.faces


def cloth(random, height):
    square = sheet(int(random.integers(8, 26)), random.uniform(0.4, 0.9))
    return moved(turned(square, [0, random.uniform(0, 7), 0]), [0, height, 0])


def spikes(random):
    def spike():
        width, height = 10 ** random.uniform(-5, -2), random.uniform(0.1, 0.3)
        corners = [[0, height, 0], [width, 0, 0], [-width, 0, width], [-width, 0, -width]]
        faces = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 1]])
        return moved((np.array(corners), faces), random.uniform(-0.25, 0.25, 3) * [1, 0, 1])

    bed = [spike() for _ in range(random.integers(1, 40))]
    return cloth(random, 0.31), joined(*bed, floor()), [0, -random.uniform(0, 12), 0]


def fast_collider(random):
    shape = [ball(random.uniform(0.02, 0.2)), box(0.3, 0.001, 0.3), box(1.2, 0.01, 0.01)][random.integers(3)]
    heading = random.normal(size=3) * [1, 0, 1] + [0, random.choice([-1, 1]), 0]
    speed, spin = 10 ** random.uniform(0.3, 2), random.normal(size=3) * random.choice([0, 0.2, 0.8])
    poses = [
        turned(shape, spin * frame)[0] + heading / abs(heading[1]) * (speed * frame / 60 - 0.25)
        for frame in range(FRAMES)
    ]
    return cloth(random, 0), (np.array(poses), shape[1]), [0, 0, 0]


def crumpled_layers(random):
    layer, gap = cloth(random, 0.3), 10 ** random.uniform(-4, -2)
    waves = random.normal(size=(3, 6)) * 20
    layer[0][:, 1] += 0.02 * np.sin(layer[0] @ waves).sum(1)
    stack = joined(*(moved(layer, [0, gap * i, 0]) for i in range(random.integers(2, 6))))
    velocity = random.normal(size=stack[0][0].shape) * random.uniform(0, 2) + [0, -2, 0]
    return (stack[0][0], stack[1]), joined(moved(ball(0.08), [0, 0.08, 0]), floor()), velocity


def pinch(random):
    shape = [ball(0.1), box(0.2, 0.2, 0.2)][random.integers(2)]
    depth, slide = 10 ** random.uniform(-3, -0.7), random.normal(size=3) * [0.1, 0, 0.1]
    closing = np.minimum(1, TIME * random.uniform(1, 10))
    press = moved(shape, [0, 0.12, 0] - closing * [0, 0.02 + depth, 0] + TIME * slide)
    anvil = floor() if random.random() < 0.5 else moved(shape, [0, -0.1, 0])
    return cloth(random, 0.01), joined(press, anvil), [0, 0, 0]


def slivers(random):
    x, _ = sheet(int(random.integers(6, 16)), 0.6)
    inner = x[np.abs(x).max(1) < 0.29]
    twins = inner[random.random(len(inner)) < 0.3]
    twins = twins + random.normal(size=twins.shape) * 10 ** random.uniform(-4, -2.5) * [1, 0, 1]
    x = np.vstack([x, twins])
    faces = Delaunay(x[:, [0, 2]]).simplices
    sides = np.linalg.norm(x[faces] - x[np.roll(faces, 1, 1)], axis=2)
    faces = faces[2 * trimesh.triangles.area(x[faces]) > 5e-4 * sides.max(1) ** 2]
    return moved((x, faces), [0, 0.22, 0]), joined(moved(ball(0.1), [0, 0.1, 0]), floor()), [0, -2, 0]


def write_wild_model(path, random):
    """The built-in model with a head that gives noise, or that overflows to NaN."""
    with safe_open(ROOT / "weights/compact.safetensors", "numpy") as file:
        tensors, notes = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    size = random.choice([1, 100, 3e38])
    for name, tensor in tensors.items():
        if "to_output" in name:
            tensors[name] = (size * random.uniform(-1, 1, tensor.shape)).astype(np.float32)
    save_file(tensors, path, notes)
    return path


KINDS = [spikes, fast_collider, crumpled_layers, pinch, slivers]
ENGINES = ["neural", "neural", "neural", "wild", "wild", "paper", "ipc"]


def name_of(seed):
    return f"{seed}-{KINDS[seed % len(KINDS)].__name__}-{ENGINES[seed % len(ENGINES)]}"


def write_scene(seed, folder=Path()):
    """Returns the words that follow `simulate`."""
    random = np.random.default_rng(seed)
    (x, faces), (poses, collider_faces), velocity = KINDS[seed % len(KINDS)](random)
    far = random.normal(size=3) * 10 ** random.uniform(1, 2.7) * (random.random() < 0.3)
    np.savez(
        folder / "scene.npz",
        initial=np.hstack([x + far, 0 * x]),
        traj=(x + far)[None],
        traj_vel=np.broadcast_to(velocity, (1, *x.shape)) / 60,
        triangles=faces,
        collision_vertices=poses + far,
        collision_triangles=collider_faces,
    )
    material = ["--material", random.choice(["paper", "silk", "jersey", "leather", "gipc"])]
    engine = ENGINES[seed % len(ENGINES)]
    flags = {
        "neural": lambda: material,
        "wild": lambda: [*material, "--model", write_wild_model(folder / "wild.safetensors", random)],
        # Its weights are random, so it proposes that the whole cloth go anywhere.
        "paper": lambda: ["--model", ROOT / "tests/data/golden/block1.pt"],
        "ipc": lambda: [*material, "--engine", "ipc"],
    }[engine]()
    return [folder / "scene.npz", "--frames", FRAMES, *flags]
