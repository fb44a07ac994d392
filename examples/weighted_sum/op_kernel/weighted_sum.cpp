#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "weighted_sum_tiling.h"

using namespace AscendC;

template <typename T, bool kIsAligned>
__global__ __aicore__ void weighted_sum(GM_ADDR x, GM_ADDR weights, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(WeightedSumTiling);
    GET_TILING_DATA(plan, tiling);
    ListTensorDesc terms(x);
    GlobalTensor<T> termGm;
    GlobalTensor<float> yGm;
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
    TPipe pipe;
    TQue<TPosition::VECIN, 1> termQueue;
    TQue<TPosition::VECOUT, 1> sumQueue;
    pipe.InitBuffer(termQueue, 2, plan.tile * sizeof(T));
    pipe.InitBuffer(sumQueue, 2, plan.tile * sizeof(float));

    const uint64_t begin = GetBlockIdx() * plan.perCore;
    const uint64_t end = begin + plan.perCore < plan.total ? begin + plan.perCore : plan.total;
    for (uint64_t at = begin; at < end; at += plan.tile) {
        const uint32_t count = end - at < plan.tile ? end - at : plan.tile;
        LocalTensor<float> sum = sumQueue.AllocTensor<float>();
        Duplicate(sum, 0.0f, count);
        for (uint32_t index = 0; index < plan.terms; ++index) {
            termGm.SetGlobalBuffer(terms.GetDataPtr<T>(index) + at);
            LocalTensor<T> term = termQueue.AllocTensor<T>();
            if constexpr (kIsAligned) {
                DataCopy(term, termGm, count);
            } else {
                DataCopyPad(term, termGm, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0},
                            DataCopyPadExtParams<T>{});
            }
            termQueue.EnQue(term);
            term = termQueue.DeQue<T>();
            PipeBarrier<PIPE_V>();
            Axpy(sum, term, static_cast<T>(plan.weights[index]), count);
            termQueue.FreeTensor(term);
        }
        sumQueue.EnQue(sum);
        sum = sumQueue.DeQue<float>();
        DataCopyPad(yGm[at], sum, DataCopyExtParams{1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0});
        sumQueue.FreeTensor(sum);
    }
}
