#!/bin/bash
# Installs those of Muslin's Debian packages that are missing.
set -euo pipefail

packages=(
  ca-certificates ccache ninja-build pkgconf python3-dev python3-venv
  clang-22 clang-format-22 clang-tidy-22 libclang-rt-22-dev libomp-22-dev
  libassimp-dev libcli11-dev libeigen3-dev libfmt-dev libgif-dev libhwy-dev libjs-three libstb-dev libtinygltf-dev
  libtinyobjloader-dev libtomlplusplus-dev libzip-dev nlohmann-json3-dev
  chromium libbenchmark-dev libgmock-dev libgtest-dev time
)

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update
"${as_root[@]}" apt-get install --yes --no-install-recommends "${missing[@]}"
