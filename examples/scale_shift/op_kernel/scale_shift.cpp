#include "kernel_operator.h"

using namespace AscendC;

constexpr int32_t kBuffers = 1;

template <typename T, bool kShifts>
__aicore__ inline void ScaleAndShift(GM_ADDR x, GM_ADDR shift, GM_ADDR y, const ScaleShiftTilingData& tiling) {
    GlobalTensor<T> xGm, shiftGm, yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    shiftGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(shift));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue, shiftQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    pipe.InitBuffer(xQueue, kBuffers, tiling.tile * sizeof(T));
    pipe.InitBuffer(shiftQueue, kBuffers, tiling.tile * sizeof(T));
    pipe.InitBuffer(yQueue, kBuffers, tiling.tile * sizeof(T));

    const uint64_t begin = GetBlockIdx() * tiling.perCore;
    const uint64_t end = begin + tiling.perCore < tiling.total ? begin + tiling.perCore : tiling.total;
    for (uint64_t at = begin; at < end; at += tiling.tile) {
        const uint32_t count = end - at < tiling.tile ? end - at : tiling.tile;
        const DataCopyExtParams row{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> xTile = xQueue.AllocTensor<T>();
        DataCopyPad(xTile, xGm[at], row, DataCopyPadExtParams<T>{});
        xQueue.EnQue(xTile);
        xTile = xQueue.DeQue<T>();
        LocalTensor<T> yTile = yQueue.AllocTensor<T>();
        Muls(yTile, xTile, static_cast<T>(tiling.scale), count);
        xQueue.FreeTensor(xTile);
        if constexpr (kShifts) {
            LocalTensor<T> shiftTile = shiftQueue.AllocTensor<T>();
            DataCopyPad(shiftTile, shiftGm[at], row, DataCopyPadExtParams<T>{});
            shiftQueue.EnQue(shiftTile);
            shiftTile = shiftQueue.DeQue<T>();
            PipeBarrier<PIPE_V>();
            Add(yTile, yTile, shiftTile, count);
            shiftQueue.FreeTensor(shiftTile);
        }
        yQueue.EnQue(yTile);
        yTile = yQueue.DeQue<T>();
        DataCopyPad(yGm[at], yTile, row);
        yQueue.FreeTensor(yTile);
    }
}

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y, GM_ADDR workspace,
                                                  GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    if (TILING_KEY_IS(1)) {
        ScaleAndShift<DTYPE_X, false>(x, shift, y, tilingData);
    } else if (TILING_KEY_IS(2)) {
        ScaleAndShift<DTYPE_X, true>(x, shift, y, tilingData);
    }
}
