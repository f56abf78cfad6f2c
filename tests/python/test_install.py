import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def test_an_outside_cmake_project_links_the_installed_library_and_steps():
    run("cmake", "--install", ROOT / "build", "--prefix", "prefix")
    shutil.copytree(ROOT / "tests/install/outside", "outside")
    run("cmake", "-S", "outside", "-B", "built", f"-DCMAKE_PREFIX_PATH={Path('prefix').absolute()}")
    run("cmake", "--build", "built")
    run("built/outside")
    run("prefix/bin/muslin", "simulate", "drop", "--frames", 2, "-o", "drop.npz")


@pytest.mark.soak
def test_pip_installs_the_module_and_the_command_from_git_and_from_a_wheel():
    url = f"git+{ROOT.as_uri()}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"
    run(sys.executable, "-m", "venv", "git")
    run("git/bin/pip", "install", url)
    run("git/bin/pip", "wheel", "--no-deps", url)
    run(sys.executable, "-m", "venv", "wheel")
    run("wheel/bin/pip", "install", *Path().glob("muslin-*.whl"))
    for name in ("git", "wheel"):
        run(f"{name}/bin/muslin", "simulate", "drop", "-o", f"{name}.npz", "-o", f"{name}.html")
        check = f"import muslin; print(muslin.__file__, muslin.simulate('{name}.npz', 9).report['crossings'])"
        module, crossings = run(f"{name}/bin/python", "-c", check).split()
        assert crossings == "0"
        assert str(ROOT) not in run("ldd", *Path(module).parent.glob("_core*.so"))
        assert (Path(module).parent / "py.typed").exists()
        shutil.rmtree(name)
