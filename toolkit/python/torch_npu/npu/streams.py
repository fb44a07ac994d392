"""Streams and events. An event's time is the predicted time of the kernels before it."""

import contextlib
import ctypes
from collections.abc import Iterator

import torch

from .._acl import backend, call, runtime
from .devices import DeviceLike, index_of, on_device

__all__ = ["Event", "Stream", "current_stream", "default_stream", "set_stream", "stream"]


class Event:
    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        self.enable_timing = enable_timing
        self._as_parameter_ = ctypes.c_void_p()
        call("aclrtCreateEvent", ctypes.byref(self._as_parameter_))
        self._destroy = runtime.aclrtDestroyEvent

    def __del__(self) -> None:
        self._destroy(self)

    def record(self, stream: "Stream | None" = None) -> None:
        call("aclrtRecordEvent", self, stream or current_stream())

    def wait(self, stream: "Stream | None" = None) -> None:
        call("aclrtStreamWaitEvent", stream or current_stream(), self)

    def synchronize(self) -> None:
        call("aclrtSynchronizeEvent", self)

    def query(self) -> bool:
        self.synchronize()
        return True

    def elapsed_time(self, end_event: "Event") -> float:
        if not (self.enable_timing and end_event.enable_timing):
            raise RuntimeError("both events must be created with enable_timing=True")
        milliseconds = ctypes.c_float()
        call("aclrtEventElapsedTime", ctypes.byref(milliseconds), self, end_event)
        return milliseconds.value


class Stream:
    def __init__(self, device: DeviceLike = None, priority: int = 0, stream_id: int | None = None) -> None:
        self.device_index = index_of(device)
        self.device = torch.device("npu", self.device_index)
        self.stream_id = backend.new_stream(self.device_index) if stream_id is None else stream_id
        self.npu_stream: int = backend.stream_handle(self.device_index, self.stream_id)
        self._as_parameter_ = ctypes.c_void_p(self.npu_stream)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and other.npu_stream == self.npu_stream

    def __hash__(self) -> int:
        return self.npu_stream

    def synchronize(self) -> None:
        call("aclrtSynchronizeStream", self)

    def query(self) -> bool:
        self.synchronize()
        return True

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())


def current_stream(device: DeviceLike = None) -> Stream:
    return Stream(device, stream_id=backend.current_stream(index_of(device)))


def default_stream(device: DeviceLike = None) -> Stream:
    return Stream(device, stream_id=0)


def set_stream(stream: Stream) -> None:
    backend.set_stream(stream.device_index, stream.stream_id)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    chosen = stream or current_stream()
    previous = current_stream(chosen.device)
    with on_device(chosen.device):
        set_stream(chosen)
        try:
            yield
        finally:
            set_stream(previous)


def record_stream(tensor: torch.Tensor, stream: Stream | torch.Stream) -> None:
    """PyTorch's own method takes only its own kind of stream."""
    if isinstance(stream, Stream):
        device_type = int(torch._C._autograd.DeviceType.PrivateUse1)
        stream = torch.Stream(stream_id=stream.stream_id, device_index=stream.device_index, device_type=device_type)
    torch._C.TensorBase.record_stream(tensor, stream)
