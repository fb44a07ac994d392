"""What is a finding when kernels work on tensors, and what is not."""

from collections.abc import Callable

import pytest
import torch
import torch_npu
from conftest import HERE, findings, start_afresh

Twice = Callable[..., torch.Tensor]
STORE_LINE = (HERE / "kernels/kernels.asc").read_text().split("// The store.")[0].count("\n") + 1


def ones(count: int) -> torch.Tensor:
    return torch.ones(count, device="npu")


def test_bounds_are_those_of_the_storage(twice: Twice) -> None:
    assert twice(ones(16), ones(24)[8:]).tolist() == [2] * 16
    twice(ones(16), ones(8))
    assert f"kernels.asc:{STORE_LINE}: out-of-bounds" in findings()
    with pytest.raises(RuntimeError, match="507035"):
        torch.npu.synchronize()


def test_the_next_test_starts_afresh_and_finds_the_same_fault(twice: Twice) -> None:
    test_bounds_are_those_of_the_storage(twice)


def test_empty_is_undefined(twice: Twice) -> None:
    assert torch.empty(2, dtype=torch.uint8, device="npu").tolist() == [0x7A] * 2
    x = torch.empty(16, device="npu")
    x[::2] = 1
    y = twice(x.clone())
    assert y[::2].tolist() == [2] * 8 and y[torch.tensor([0, 2])].tolist() == [2, 2]
    assert findings() == ""
    y[1::2].sum()
    assert f"kernels.asc:{STORE_LINE}: uninitialized" in findings()


def test_an_output_that_nobody_reads_is_a_workspace(twice: Twice) -> None:
    twice(ones(8), ones(16), stored=16)
    torch.npu.empty_cache()
    assert findings() == ""


def test_freed_memory_lasts_until_the_next_allocation(twice: Twice) -> None:
    class Freed:
        address = 0

        def data_ptr(self) -> int:
            return self.address

        def numel(self) -> int:
            return 8

    y, freed = ones(8), Freed()
    freed.address = ones(8).data_ptr()
    assert twice(freed, y).tolist() == [2] * 8
    torch.npu.empty_cache()
    twice(freed, y)
    assert "out-of-bounds" in findings()


def test_streams_need_an_order(twice: Twice) -> None:
    side = torch.npu.Stream()
    x = ones(8)
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = twice(x)
    assert findings() == ""
    y + 1
    assert "race: aten::add reads bytes that the kernel twice" in findings()


def test_events_give_the_predicted_time_of_kernels(twice: Twice) -> None:
    events = [torch.npu.Event(enable_timing=True) for _ in range(3)]
    for launches, event in enumerate(events):
        for _ in range(launches):
            twice(ones(1024))
        event.record()
    once = events[0].elapsed_time(events[1])
    assert 0.001 < once < 0.01 and events[1].elapsed_time(events[2]) == pytest.approx(2 * once)


def half_defined(twice: Twice) -> torch.Tensor:
    """A kernel's output of 16 elements, whose last 8 are uninitialised."""
    return twice(ones(8), ones(16), stored=16)


def on_device(*values: int) -> torch.Tensor:
    return torch.tensor(values, device="npu")


def below(count: int) -> torch.Tensor:
    return torch.arange(16, device="npu") < count


# Each uses element `last` of its input, and none behind it.
PICKS: dict[str, Callable[[torch.Tensor, int], torch.Tensor]] = {
    "index": lambda y, last: y[on_device(last, 0)],
    "mask": lambda y, last: y[below(last + 1)],
    "where": lambda y, last: torch.where(below(last + 1), y, 0),
    "where_promotes": lambda y, last: torch.where(below(last + 1), y, ones(16).double()),
    "masked_fill": lambda y, last: y.masked_fill(~below(last + 1), float("nan")),
    "masked_fill_": lambda y, last: y.masked_fill_(~below(last + 1), 0),
    "gather": lambda y, last: y.view(2, 8).t().gather(1, on_device(last // 8).view(1, 1)),
    "index_select_out": lambda y, last: torch.index_select(y, 0, on_device(last), out=ones(4)[::4]),
    "index_put_": lambda y, last: y.index_put_((torch.arange(last + 1, 16, device="npu"),), ones(1)),
    "scatter": lambda y, last: ones(16).scatter(0, torch.arange(last + 1, device="npu"), y),
    "index_add": lambda y, last: ones(16).index_add(0, torch.arange(16, device="npu"), y)[: last + 1],
    "scatter_amax": lambda y, last: ones(2).scatter_reduce(0, (~below(last + 1)).long(), y, "amax")[0],
    "embedding": lambda y, last: torch.nn.functional.embedding(on_device(last // 4), y.view(4, 4)),
    "tril": lambda y, last: y.view(1, 16).tril(last),
    "nan_to_num": lambda y, last: y.nan_to_num()[: last + 1],
    "strided_copy": lambda y, last: y.view(2, 8).t().contiguous()[0, last // 8],
}


def test_an_uninitialised_element_stays_so_when_it_is_picked(twice: Twice) -> None:
    for name, pick in PICKS.items():
        start_afresh()
        pick(half_defined(twice), 7).sum()
        picked = pick(half_defined(twice), 8)
        assert findings() == "", name
        picked.sum()
        assert f"kernels.asc:{STORE_LINE}: uninitialized" in findings(), name


def test_what_an_index_leaves_out_of_an_empty_tensor_stays_unwritten(twice: Twice) -> None:
    x = torch.empty(16, device="npu")
    x[below(8)] = 3
    assert twice(x)[:8].tolist() == [6] * 8 and findings() == ""
    twice(x)[8].item()
    assert f"kernels.asc:{STORE_LINE}: uninitialized" in findings()


def test_a_mask_must_be_defined() -> None:
    mask = torch.empty(8, dtype=torch.bool, device="npu")
    mask[::2] = True
    ones(4)[mask[::2]]
    assert findings() == ""
    ones(4)[mask[1::2]]
    assert "uninitialized: aten::index is steered by a mask" in findings()


def padded_rows() -> torch.Tensor:
    """Four rows of four, of which nobody has written the last two."""
    rows = torch.empty(4, 4, device="npu")
    rows[:2] = 1
    return rows


# Each row of the result follows from the same row of the input.
ROW_BY_ROW: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "times_zero": lambda x: x * 0,
    "in_place": lambda x: x.clamp_(0, 1),
    "out": lambda x: torch.add(ones(4), x, out=torch.zeros(4, 8, device="npu")[:, ::2]),
    "compare": lambda x: x > 0,
    "isclose": lambda x: torch.isclose(x, x),
    "cast": lambda x: x.half().int(),
    "gelu": torch.nn.functional.gelu,
    "own_mask": lambda x: torch.where(x > 0, 1.0, 0.0),
    "masked_fill": lambda x: ones(16).view(4, 4).masked_fill(x > 0, 0),
    "sum": lambda x: x.sum(-1),
    "mean": lambda x: x.t().mean(0, keepdim=True).t(),
    "argmax": lambda x: x.argmax(1),
    "any": lambda x: x.bool().any(1),
    "topk": lambda x: x.topk(2).indices,
    "softmax": lambda x: x.softmax(-1),
    "layer_norm": lambda x: torch.nn.functional.layer_norm(x.half(), [4]),
    "cumsum": lambda x: x.int().cumsum(0, dtype=torch.int64),
    "product": lambda x: x @ ones(8).view(4, 2),
    "cat": lambda x: torch.cat([x, ones(4).view(4, 1)], 1),
    "stack": lambda x: torch.stack([x, x], 1),
}


def test_arithmetic_on_unwritten_elements_stays_undefined() -> None:
    for name, compute in ROW_BY_ROW.items():
        start_afresh()
        result = compute(padded_rows())
        result[:2].sum().item()
        result[3] = 0
        result[3].sum().item()
        assert findings() == "", name
        result[2].sum()
        assert "uninitialized: aten::sum reads elements that nobody has written" in findings(), name


USES: dict[str, Callable[[torch.Tensor], object]] = {
    "item": lambda x: x[-1, 0].item(),
    "equal": lambda x: torch.equal(x, x.clone()),
    "allclose": lambda x: torch.allclose(x, x.clone()),
    "max": lambda x: x.abs().max(),
    "truth_on_the_host": lambda x: (x == x).cpu(),
    "unique": torch.unique,
}


def test_a_verdict_on_unwritten_elements_is_a_finding() -> None:
    for name, use in USES.items():
        start_afresh()
        use(padded_rows()[:2])
        assert findings() == "", name
        use(padded_rows())
        assert "elements that nobody has written" in findings(), name


def test_an_empty_tensor_may_be_overwritten_or_ignored() -> None:
    square = ones(16).view(4, 4)
    assert torch.addmm(padded_rows(), square, square, beta=0).sum().item() == 64
    assert padded_rows().exponential_().min().item() >= 0
    assert (padded_rows() * 2).half().cpu()[:2].sum() == 16


def test_only_the_padding_of_tiles_may_be_uninitialised(twice: Twice) -> None:
    for loaded in (64, 56):
        tiled = torch_npu.npu_format_cast(ones(64).view(4, 16), 29)
        twice(ones(loaded), tiled, stored=256).cpu()
        assert ("uninitialized" in findings()) == (loaded < 64)


def test_the_result_of_a_non_blocking_copy_is_read_after_a_wait() -> None:
    for waits in (True, False):
        result = ones(8).to("cpu", non_blocking=True)
        if waits:
            torch.npu.current_stream().synchronize()
        assert result.tolist() == [1] * 8
        assert ("race: aten::copy_ may still be running when host code" in findings()) != waits


def test_the_pinned_source_of_a_non_blocking_copy_is_changed_after_a_wait() -> None:
    for waits in (True, False):
        source = torch.ones(1 << 16).pin_memory()
        copy = source.to("npu", non_blocking=True)
        assert source.sum() == 1 << 16 and findings() == ""
        if waits:
            copy.sum().item()
        source.zero_()
        assert ("race" in findings()) != waits


def test_each_copy_into_one_pinned_tensor_needs_its_wait() -> None:
    for waits in (True, False):
        staging = torch.empty(8).pin_memory()
        inputs, events = [ones(8), ones(8) * 2], [torch.npu.Event(), torch.npu.Event()]
        for x, event in zip(inputs, events, strict=True):
            staging.copy_(x, non_blocking=True)
            event.record()
        back = staging.to("npu", non_blocking=True)
        events[waits].synchronize()
        assert staging.tolist() == back.tolist() == [2] * 8
        assert ("race" in findings()) != waits


def test_a_pinned_tensor_may_be_dropped_or_converted_during_its_copy() -> None:
    total = sum(torch.full([8], float(i)).pin_memory().to("npu", non_blocking=True) for i in range(4))
    source = torch.ones(8).pin_memory()
    converted = source.to("npu", torch.half, non_blocking=True)
    source.zero_()
    assert (total + converted).tolist() == [7] * 8


def test_a_tensor_that_another_stream_uses_is_not_reused(twice: Twice) -> None:
    for remedy in ("record_stream", "wait_stream", None):
        side, x = torch.npu.Stream(), ones(8)
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            y = twice(x)
        if remedy == "record_stream":
            x.record_stream(side)
        del x
        if remedy == "wait_stream":
            torch.npu.current_stream().wait_stream(side)
        ones(8)
        side.synchronize()
        assert y.tolist() == [2] * 8
        assert ("call record_stream" in findings()) == (remedy is None)
