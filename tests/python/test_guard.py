from pathlib import Path

import ipctk
import numpy as np
import pytest
from harness import ROOT, muslin, report_of
from oracle import crossed_frames, oracle_mesh
from scipy.spatial import KDTree

CASES = sorted((ROOT / "tests/data/guard-cases").glob("*.npz"))


def is_clear(path):
    mesh, positions = oracle_mesh(path)
    # By default, losing nine tenths of a gap already counts as a collision.
    ccd = ipctk.AdditiveCCD(conservative_rescaling=0.9999)
    return ipctk.is_step_collision_free(mesh, *positions, narrow_phase_ccd=ccd)


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_a_case_comes_out_clean(case):
    assert not is_clear(case)
    report = report_of(Path(), "guard", case, "-o", "out.npz")
    assert (report["crossings"], report["collider_yield_m"]) == (0, 0)
    assert crossed_frames(Path("out.npz")) == []
    assert is_clear(Path("out.npz"))
    np.testing.assert_array_equal(np.load("out.npz")["collision_vertices"], np.load(case)["collision_vertices"])


@pytest.mark.parametrize("case", [case for case in CASES if "sphere" in case.stem], ids=lambda path: path.stem)
def test_cloth_far_from_the_contact_keeps_its_motion(case):
    muslin("guard", case, "-o", "out.npz")
    given = np.load(case)
    proposal = given["traj"][1]
    # Every move is along one axis, so distance across it decides what can be touched.
    moves = np.abs(np.diff(given["traj"], axis=0)).max((0, 1)) + np.ptp(given["collision_vertices"], axis=0).max(0)
    across = np.arange(3) != moves.argmax()
    far = KDTree(given["collision_vertices"][1][:, across]).query(proposal[:, across])[0] > 0.15
    assert far.sum() > 50
    np.testing.assert_array_equal(np.load("out.npz")["traj"][1][far], proposal[far])


def test_inspect_counts_what_ipctk_sees():
    case = ROOT / "tests/data/guard-cases/sphere_3cm.npz"
    assert crossed_frames(case) == [1]
    assert "first in frame 1" in muslin("inspect", case)
