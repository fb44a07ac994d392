// [REUSE] Pushes everything else out of L2, so that a timed launch gains nothing from the one before.
#pragma once

#include "kernel_operator.h"

constexpr int64_t kFlushBytes = int64_t{256} << 20;

__global__ __vector__ void heavy_add_kernel(GM_ADDR scratch) {
    constexpr int64_t kChunk = 16384;
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 2> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, 2, kChunk * sizeof(half));
    pipe.InitBuffer(out, 2, kChunk * sizeof(half));
    AscendC::GlobalTensor<half> values;
    values.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(scratch));
    const int64_t count = kFlushBytes / sizeof(half);
    for (int64_t at = AscendC::GetBlockIdx() * kChunk; at < count; at += AscendC::GetBlockNum() * kChunk) {
        auto before = in.AllocTensor<half>();
        AscendC::DataCopy(before, values[at], kChunk);
        in.EnQue(before);
        before = in.DeQue<half>();
        auto after = out.AllocTensor<half>();
        AscendC::Adds(after, before, half(1), kChunk);
        in.FreeTensor(before);
        out.EnQue(after);
        after = out.DeQue<half>();
        AscendC::DataCopy(values[at], after, kChunk);
        out.FreeTensor(after);
    }
}
