"""Runs one of several training processes. `muslin train` hands itself over to this under torchrun or srun."""

import os
import signal
import subprocess
import sys

import torch
import torch.distributed as dist

from muslin import _core


def translate_slurm() -> None:
    """States Slurm's view of the job in the variables that PyTorch reads."""
    env = os.environ
    env.update(RANK=env["SLURM_PROCID"], WORLD_SIZE=env["SLURM_STEP_NUM_TASKS"], LOCAL_RANK=env["SLURM_LOCALID"])
    if "MASTER_ADDR" not in env:
        hosts = subprocess.check_output(["scontrol", "show", "hostnames", env["SLURM_STEP_NODELIST"]], text=True)
        env["MASTER_ADDR"] = hosts.split()[0]
    env.setdefault("MASTER_PORT", str(20000 + int(env["SLURM_JOB_ID"]) % 10000))


def main(backend: str, arguments: list[str]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if "WORLD_SIZE" not in os.environ:
        translate_slurm()
    if backend == "nccl":
        if not torch.cuda.is_available():
            sys.exit("muslin: the cuda device needs an NVIDIA GPU and its driver, and none was found")
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    dist.init_process_group(backend)
    assert dist.group.WORLD is not None
    os.environ["MUSLIN_PROCESS_GROUP"] = dist.group.WORLD.group_name
    status = _core.run_command(arguments)
    if status == 0:
        dist.destroy_process_group()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
