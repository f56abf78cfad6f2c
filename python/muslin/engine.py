"""Which engine runs, and how."""

import os
import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from muslin import _core


@dataclass(frozen=True)
class Engine:
    """The command's engine flags. Simulators that are given the same Engine share one loaded model."""

    kind: Literal["neural", "ipc"] = "neural"
    model: str | os.PathLike[str] = ""  # a file, hf:OWNER/REPO/FILE or "none"; by default, the built-in one
    relax: int | None = None
    guard: bool = True
    tolerance: float | None = None  # m, where ipc's Newton stops
    device: Literal["cpu", "cuda"] = "cpu"

    def __post_init__(self) -> None:
        if self.kind not in ("neural", "ipc") or self.device not in ("cpu", "cuda"):
            raise _core.Error('kind is "neural" or "ipc", and device is "cpu" or "cuda"')
        if self.kind == "ipc" and (self.model or self.relax is not None or not self.guard or self.device != "cpu"):
            raise _core.Error("model, relax, guard and device belong to the neural engine, not to ipc")
        if self.tolerance is not None and not (self.kind == "ipc" and self.tolerance > 0):
            raise _core.Error("tolerance belongs to the ipc engine, and is positive")

    @cached_property
    def _options(self) -> _core.Options:
        os.environ.setdefault("MUSLIN_PYTHON", sys.executable)
        ipc, cuda = self.kind == "ipc", self.device == "cuda"
        return _core.Options(ipc, os.fspath(self.model), self.relax, self.guard, self.tolerance, cuda)


def set_threads(count: int) -> None:
    """How many threads the calling thread's work is shared among. The results do not depend on it."""
    if not 1 <= count <= 1024:
        raise _core.Error("the thread count must be from 1 to 1024")
    _core.set_threads(count)
