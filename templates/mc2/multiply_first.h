// [MODIFY] The fused kernel: cube cores multiply the next tiles while vector cores exchange and sum the finished one.
//
// The heap has bufferSize slots, at least three. Each has this rank's partial sums, [segments][headMSize][n], and then
// those that it is sent, [ranks][headMSize][n].
#pragma once

#include "exchange.h"
#include "matmul.h"

inline int64_t HeapBytes(const Tiling& t, int64_t ranks) {
    return t.bufferSize * (t.layout.segments + ranks) * t.headMSize * t.n * sizeof(Output);
}

class Pipeline {
public:
    __aicore__ inline Pipeline(GM_ADDR heap, const Tiling& t)
        : heap_(heap), t_(t), tileBytes_(t.headMSize * t.n * sizeof(Output)) {}

    __aicore__ inline void Multiply(GM_ADDR a, GM_ADDR scaleA, GM_ADDR b, GM_ADDR scaleB) {
        TileProduct product(t_, b, scaleB);
        for (int64_t tile = 0; tile < t_.tileCnt; ++tile) {
            const int64_t slot = tile % t_.bufferSize;
            if (tile >= t_.bufferSize) AscendC::CrossCoreWaitFlag<kPaired, PIPE_FIX>(kSlotFree + slot);
            for (Blocks block(t_); block.Next();) {
                const int64_t row = block.part * t_.layout.rows + tile * t_.headMSize;
                product.Add(block, 0, a + row * t_.layout.depth, scaleA + row * t_.scaleDepth,
                            MadeFor(slot, block.part));
            }
            AscendC::CrossCoreSetFlag<kPaired, PIPE_FIX>(kSlotFull + slot);
        }
    }

    __aicore__ inline void Reduce(GM_ADDR c, AscendC::TPipe& pipe) {
        exchange_.Init(pipe);
        pipe.InitBuffer(in_, 2, kChunk * sizeof(Output));
        pipe.InitBuffer(out_, 2, kChunk * sizeof(Output));
        pipe.InitBuffer(floats_, 2 * kChunk * sizeof(float));
        // A slower rank may still be summing what the launch before sent it.
        aclshmemx_barrier_all_vec();
        Send(0);
        for (int64_t tile = 0; tile < t_.tileCnt; ++tile) {
            const int64_t slot = tile % t_.bufferSize;
            exchange_.Quiet();
            // The link carries the next tile while this one is summed.
            if (tile + 1 < t_.tileCnt) Send((tile + 1) % t_.bufferSize);
            aclshmemx_barrier_all_vec();  // Every rank's partial sums have arrived, and the tile before is summed.
            if (tile > 0 && tile - 1 + t_.bufferSize < t_.tileCnt)
                AscendC::CrossCoreSetFlag<kPaired, PIPE_MTE3>(kSlotFree + (tile - 1) % t_.bufferSize);
            const int64_t elements = t_.headMSize * t_.n;
            for (int64_t at = AscendC::GetBlockIdx() * kChunk; at < elements; at += AscendC::GetBlockNum() * kChunk)
                Sum(slot, at, elements - at < kChunk ? elements - at : kChunk, c + tile * tileBytes_);
        }
    }

private:
    static constexpr int64_t kChunk = 8192;

    __aicore__ inline static AscendC::GlobalTensor<Output> At(GM_ADDR address, int64_t element) {
        AscendC::GlobalTensor<Output> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<__gm__ Output*>(address) + element);
        return tensor;
    }

    __aicore__ inline void Send(int64_t slot) {
        AscendC::CrossCoreWaitFlag<kPaired, PIPE_MTE2>(kSlotFull + slot);
        AscendC::SyncAll();  // Every cube core has written its blocks.
        exchange_.Put(SentBy(slot, exchange_.rank), MadeFor(slot, exchange_.peer), tileBytes_);
    }

    /// In the order of the ranks, so that all of them round alike.
    __aicore__ inline void Sum(int64_t slot, int64_t at, uint32_t count, GM_ADDR result) {
        const auto sum = floats_.Get<float>();
        const auto term = sum[kChunk];
        for (int64_t source = 0; source < exchange_.ranks; ++source) {
            // Nobody sends a rank its own partial sums.
            GM_ADDR from = source == exchange_.rank ? MadeFor(slot, source) : SentBy(slot, source);
            auto partial = in_.AllocTensor<Output>();
            AscendC::DataCopy(partial, At(from, at), count);
            in_.EnQue(partial);
            partial = in_.DeQue<Output>();
            AscendC::Cast(source == 0 ? sum : term, partial, AscendC::RoundMode::CAST_NONE, count);
            in_.FreeTensor(partial);
            if (source > 0) AscendC::Add(sum, sum, term, count);
        }
        auto rounded = out_.AllocTensor<Output>();
        AscendC::Cast(rounded, sum, AscendC::RoundMode::CAST_RINT, count);
        out_.EnQue(rounded);
        rounded = out_.DeQue<Output>();
        AscendC::DataCopy(At(result, at), rounded, count);
        out_.FreeTensor(rounded);
    }

    __aicore__ inline GM_ADDR Slot(int64_t slot) const {
        return heap_ + slot * (t_.layout.segments + exchange_.ranks) * tileBytes_;
    }
    __aicore__ inline GM_ADDR MadeFor(int64_t slot, int64_t rank) const {
        return Slot(slot) + rank % t_.layout.segments * tileBytes_;
    }
    __aicore__ inline GM_ADDR SentBy(int64_t slot, int64_t source) const {
        return Slot(slot) + (t_.layout.segments + source) * tileBytes_;
    }

    Exchange exchange_;
    GM_ADDR heap_;
    const Tiling& t_;
    int64_t tileBytes_;
    AscendC::TQue<AscendC::TPosition::VECIN, 2> in_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 2> out_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> floats_;
};

[[bisheng::core_ratio(1, 1)]] __global__ __aicore__ __schedmode__(1) void FUSED_KERNEL(GM_ADDR heap, GM_ADDR a,
                                                                                       GM_ADDR scaleA, GM_ADDR b,
                                                                                       GM_ADDR scaleB, GM_ADDR c,
                                                                                       Tiling tiling) {
    Pipeline pipeline(heap, tiling);
    if ASCEND_IS_AIC {
        pipeline.Multiply(a, scaleA, b, scaleB);
    }
    if ASCEND_IS_AIV {
        AscendC::TPipe pipe;
        pipeline.Reduce(c, pipe);
    }
}
