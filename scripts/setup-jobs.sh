#!/bin/bash
# Prints how many compilers to run at once: one a core, while each has the 2 GiB that a LibTorch file takes.
set -euo pipefail

bytes=$(($(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo) * 1024))
# In a container, /proc/meminfo describes the host.
limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || echo max)
if [[ $limit != max ]] && ((limit < bytes)); then bytes=$limit; fi

jobs=$((bytes >> 31))
cores=$(nproc)
echo $((jobs < 1 ? 1 : jobs < cores ? jobs : cores))
