// [MODIFY] The fused kernel: vector cores send the next tiles of A while cube cores multiply the one that has arrived.
//
// The heap has bufferSize slots of [ranks][headMSize][depth], by source rank, and then the scales of all rows.
#pragma once

#include "exchange.h"
#include "matmul.h"

inline int64_t HeapBytes(const Tiling& t, int64_t ranks) {
    return ranks * (t.bufferSize * t.headMSize * t.layout.depth + t.layout.rows * t.scaleDepth);
}

class Pipeline {
public:
    __aicore__ inline Pipeline(GM_ADDR heap, GM_ADDR a, GM_ADDR scaleA, const Tiling& t)
        : heap_(heap), a_(a), scaleA_(scaleA), t_(t), tileBytes_(t.headMSize * t.layout.depth) {}

    __aicore__ inline void Send(AscendC::TPipe& pipe) {
        exchange_.Init(pipe);
        const int64_t firstRow = FirstRowFor(exchange_.peer);
        // A slower rank may still be reading what the launch before sent it.
        aclshmemx_barrier_all_vec();
        exchange_.Put(Scales(exchange_.rank), scaleA_ + firstRow * t_.scaleDepth, t_.layout.rows * t_.scaleDepth);
        for (int64_t tile = 0; tile < t_.tileCnt; ++tile) {
            const int64_t slot = tile % t_.bufferSize;
            if (tile >= t_.bufferSize) {
                AscendC::CrossCoreWaitFlag<kPaired, PIPE_MTE3>(kSlotFree + slot);
                aclshmemx_barrier_all_vec();  // Every rank has finished with the slot.
            }
            exchange_.Put(Slot(slot, exchange_.rank), a_ + firstRow * t_.layout.depth + tile * tileBytes_, tileBytes_);
            exchange_.Quiet();
            aclshmemx_barrier_all_vec();  // Every rank's rows have arrived.
            AscendC::CrossCoreSetFlag<kPaired, PIPE_MTE3>(kSlotFull + slot);
        }
    }

    __aicore__ inline void Multiply(GM_ADDR b, GM_ADDR scaleB, GM_ADDR c) {
        TileProduct product(t_, b, scaleB);
        for (int64_t tile = 0; tile < t_.tileCnt; ++tile) {
            const int64_t slot = tile % t_.bufferSize;
            const int64_t row = tile * t_.headMSize;
            const int64_t ownRow = FirstRowFor(exchange_.rank) + row;
            AscendC::CrossCoreWaitFlag<kPaired, PIPE_MTE2>(kSlotFull + slot);
            for (Blocks block(t_); block.Next();) {
                GM_ADDR result = c + (block.part * t_.layout.rows + row) * t_.n * sizeof(Output);
                for (int64_t term = 0; term < t_.layout.terms; ++term) {
                    // The ranks' rows are either terms of one sum, or parts of the result.
                    const int64_t source = block.part + term;
                    // Nobody fills a rank's own part of a slot.
                    const bool isOwn = source == exchange_.rank;
                    product.Add(block, term, isOwn ? a_ + ownRow * t_.layout.depth : Slot(slot, source),
                                isOwn ? scaleA_ + ownRow * t_.scaleDepth : Scales(source) + row * t_.scaleDepth,
                                result);
                }
            }
            if (tile + t_.bufferSize < t_.tileCnt) AscendC::CrossCoreSetFlag<kPaired, PIPE_FIX>(kSlotFree + slot);
        }
    }

private:
    __aicore__ inline int64_t FirstRowFor(int64_t rank) const { return rank % t_.layout.segments * t_.layout.rows; }
    __aicore__ inline GM_ADDR Slot(int64_t slot, int64_t source) const {
        return heap_ + (slot * exchange_.ranks + source) * tileBytes_;
    }
    __aicore__ inline GM_ADDR Scales(int64_t source) const {
        return Slot(t_.bufferSize, 0) + source * t_.layout.rows * t_.scaleDepth;
    }

    Exchange exchange_;
    GM_ADDR heap_;
    GM_ADDR a_;
    GM_ADDR scaleA_;
    const Tiling& t_;
    int64_t tileBytes_;
};

[[bisheng::core_ratio(1, 1)]] __global__ __aicore__ __schedmode__(1) void FUSED_KERNEL(GM_ADDR heap, GM_ADDR a,
                                                                                       GM_ADDR scaleA, GM_ADDR b,
                                                                                       GM_ADDR scaleB, GM_ADDR c,
                                                                                       Tiling tiling) {
    Pipeline pipeline(heap, a, scaleA, tiling);
    if ASCEND_IS_AIV {
        AscendC::TPipe pipe;
        pipeline.Send(pipe);
    }
    if ASCEND_IS_AIC {
        pipeline.Multiply(b, scaleB, c);
    }
}
