"""`run` starts these tests. A finding that a test expects is taken, so that it does not fail the test."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
import torch

HERE = Path(__file__).parent


def findings() -> str:
    runtime = ctypes.CDLL("libascendcl.so")
    runtime.asctune_test_findings.restype = ctypes.c_char_p
    return str(runtime.asctune_test_findings().decode())


def start_afresh() -> None:
    """As between two tests: a fault that has been reported is reported again."""
    ctypes.CDLL("libascendcl.so").asctune_begin_test()


def run(*words: object, folder: Path, status: int = 0) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(list(map(str, words)), cwd=folder, env=environment, text=True, capture_output=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def build_kernels(folder: Path) -> Path:
    run("bisheng", HERE / "kernels/kernels.asc", "--npu-arch=dav-3510", "-shared", "-o", "kernels.so", folder=folder)
    return folder / "kernels.so"


def make_twice(folder: Path) -> Callable[..., torch.Tensor]:
    launch = ctypes.CDLL(str(build_kernels(folder))).launch_twice

    def twice(x: torch.Tensor, y: torch.Tensor | None = None, stored: int = 0) -> torch.Tensor:
        y = torch.empty(x.shape, device="npu") if y is None else y
        addresses = (torch.npu.current_stream().npu_stream, x.data_ptr(), y.data_ptr())
        launch(*map(ctypes.c_void_p, addresses), x.numel(), stored or x.numel())
        return y

    return twice


def twice_for_session(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., torch.Tensor]:
    return make_twice(tmp_path_factory.mktemp("kernels"))


twice = pytest.fixture(twice_for_session, scope="session", name="twice")
