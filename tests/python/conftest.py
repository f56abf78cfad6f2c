import subprocess

import pytest
from harness import BIN, sheet, write_obj


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refusal():
    """Runs a command that must fail cleanly, and returns its message."""

    def run(*arguments, statuses=range(1, 128), **options):
        done = subprocess.run([BIN / "muslin", *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options)
        assert done.returncode in statuses, done.stderr
        return done.stderr

    return run


@pytest.fixture
def meshes(tmp_path):
    """Flags for a small sheet above a tent."""
    tent, faces = sheet(3, 0.5)
    tent[4, 1] = 0.3
    cloth = write_obj(tmp_path / "cloth.obj", *sheet(16, 0.9))
    return ["--cloth", cloth, "--collider", write_obj(tmp_path / "tent.obj", tent, faces), "--drop", "--floor", -0.01]
