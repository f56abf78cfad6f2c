"""Run clang-tidy on every C++ file that has not already passed as it now stands.

A file takes many seconds, because of Eigen's and LibTorch's headers. So a pass is remembered, outside the checkout,
under a hash of the file, the project headers that it reaches, its compile command, the checks and the tools' versions.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = [ROOT / "src", ROOT / "tests", ROOT / "bench"]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "muslin" / "clang-tidy"
SETTINGS = [ROOT / ".clang-tidy", ROOT / "requirements.txt", Path(__file__)]
CLANG_TIDY = "clang-tidy-22"
PROJECT_INCLUDE = re.compile(r'^\s*#\s*include "(.+?)"', re.MULTILINE)


def reached_from(source: Path) -> list[Path]:
    """The file itself, then every project header that it includes, directly or not."""
    reached = [source]
    for file in reached:
        for name in PROJECT_INCLUDE.findall(file.read_text()):
            candidates = (folder / name for folder in [file.parent, *SOURCE_FOLDERS])
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header not in reached:
                reached.append(header)
    return reached


def pass_marker(source: Path, command: str, version: bytes) -> Path:
    digest = hashlib.sha256(version + command.replace(str(ROOT), "").encode())
    for file in SETTINGS + reached_from(source):
        digest.update(file.read_text().replace(str(ROOT), "").encode())
    return PASSES / digest.hexdigest()


def tidy(source: Path, marker: Path, build: Path) -> bool:
    result = subprocess.run([CLANG_TIDY, "--quiet", "-p", build, source], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{source.relative_to(ROOT)} failed:\n{result.stdout}{result.stderr}", flush=True)
        return False
    print(source.relative_to(ROOT), flush=True)
    marker.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=SOURCE_FOLDERS, help="files or folders; all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured CMake build folder")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    version = subprocess.check_output([CLANG_TIDY, "--version"]).splitlines()[0]
    markers = {}
    for entry in json.loads((args.build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        # Files that compile together are checked together, through the file that CMake writes to include them.
        compiled = [file for file in reached_from(source) if file.suffix == ".cpp"]
        if any(file.is_relative_to(path.resolve()) for file in compiled for path in args.paths):
            markers[source] = pass_marker(source, entry["command"], version)
    if not markers:
        parser.error("the build compiles no file under these paths")
    pending = [source for source, marker in markers.items() if not marker.exists()]
    print(f"clang-tidy: {len(pending)} of {len(markers)} files to check", flush=True)

    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda source: tidy(source, markers[source], args.build), pending))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
