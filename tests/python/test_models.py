import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from harness import ROOT, muslin
from oracle import crossed_frames

GOLDEN = ROOT / "tests/data/golden"
SCENE = GOLDEN / "sim_00000.npz"


@pytest.mark.parametrize("block", [1, 2])
def test_the_command_gives_the_authors_rollout(block):
    expected = np.load(GOLDEN / "expected.npz")[f"rollout_block{block}"]
    model = GOLDEN / f"block{block}.pt"
    muslin("simulate", SCENE, "--model", model, "--no-guard", "--frames", len(expected), "-o", "out.npz")
    ours = np.load("out.npz")["traj"]
    np.testing.assert_allclose(ours[: block + 1], expected[: block + 1], atol=1e-4)
    np.testing.assert_allclose(ours, expected, atol=1e-2)


def test_the_guard_cleans_what_random_weights_predict():
    muslin("simulate", SCENE, "--model", GOLDEN / "block1.pt", "--no-guard", "-o", "raw.npz")
    muslin("simulate", SCENE, "--model", GOLDEN / "block1.pt", "-o", "guarded.npz")
    assert crossed_frames(Path("raw.npz")) != []
    assert crossed_frames(Path("guarded.npz")) == []


def test_a_checkpoint_converts_both_ways_for_pytorch():
    muslin("convert", GOLDEN / "block2.pt", "ours.safetensors")
    muslin("convert", "ours.safetensors", "theirs.pt")
    original = dict(torch.load(GOLDEN / "block2.pt", map_location="cpu", weights_only=True))
    torch.testing.assert_close(dict(torch.load("theirs.pt", weights_only=True)), original, rtol=0, atol=0)
    torch.testing.assert_close(safetensors.torch.load_file("ours.safetensors"), original, rtol=0, atol=0)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_without_a_gpu_is_a_clear_error(refusal):
    assert "NVIDIA GPU" in refusal("simulate", "drop", "--device", "cuda", "-o", "out.npz")
    Path("train.toml").write_text(f'data = "{SCENE}"\nout = "out"\n')
    assert "NVIDIA GPU" in refusal("train", "train.toml", "--device", "cuda")


class Hub(BaseHTTPRequestHandler):
    """Serves one checkpoint as the hub would."""

    checkpoint = (GOLDEN / "block1.pt").read_bytes()

    def do_HEAD(self):
        found = self.path == "/someone/cloth/resolve/main/small/block1.pt"
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", hashlib.sha256(self.checkpoint).hexdigest())
        self.send_header("Content-Length", str(len(self.checkpoint) if found else 0))
        if not found:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return found

    def do_GET(self):
        if self.do_HEAD():
            self.wfile.write(self.checkpoint)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(name)  # the user's cache, token and timeouts
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield
        server.shutdown()


@pytest.mark.usefixtures("hub")
def test_a_model_comes_from_the_hub_into_its_cache(refusal):
    Path("huggingface_hub.py").write_text("raise SystemExit('the working folder was imported')")
    muslin("simulate", SCENE, "--model", "hf:someone/cloth/small/block1.pt", "--no-guard", "-o", "fetched.npz")
    muslin("simulate", SCENE, "--model", GOLDEN / "block1.pt", "--no-guard", "-o", "local.npz")
    assert Path("fetched.npz").read_bytes() == Path("local.npz").read_bytes()
    assert Path("cache/hub/models--someone--cloth/snapshots", "1" * 40, "small/block1.pt").exists()

    assert "hf:someone/cloth/$(touch x).pt: cannot fetch" in refusal("inspect", "hf:someone/cloth/$(touch x).pt")
    assert not Path("x").exists()
    assert "hf:OWNER/REPO/FILE" in refusal("inspect", "hf:someone/cloth.pt")
