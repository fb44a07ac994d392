"""asctune's stand-in for torch_npu: the device `npu` is the virtual NPU."""

import sys
from typing import Any

try:
    import torch
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError(
        f"asctune's torch_npu needs PyTorch, whose build for the CPU is enough: {sys.executable} -m pip install torch",
        name="torch",
    ) from None

from . import _acl, _build

# Builds look for `include` and `lib` beside this file.
__file__ = str(_build.built_package() / "__init__.py")
if __spec__ is not None:
    __spec__.origin = __file__
__version__ = torch.__version__.split("+")[0]

torch.utils.rename_privateuse1_backend("npu")
torch.ops.load_library(__file__.replace("__init__.py", "lib/libtorch_npu.so"))

from . import npu, profiler, utils  # noqa: E402, F401
from ._formats import Format, get_npu_format, npu_format_cast, npu_format_cast_  # noqa: E402, F401
from ._references import FUNCTIONS  # noqa: E402

torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
torch.Tensor.record_stream = npu.streams.record_stream
globals().update(FUNCTIONS)


def __getattr__(name: str) -> Any:
    raise _acl.unsupported(__name__, name)
