// [MODIFY] What the vector cores need to talk to other ranks, and to their cube cores.
#pragma once

#include "kernel_operator.h"
#include "shmem.h"

/// Cross-core flags between a cube core and its vector core. They are numbered by slot, not by tile: a core has only
/// 16, and barriers take 11 to 14.
constexpr uint8_t kPaired = 2;
constexpr uint16_t kSlotFull = 0;
constexpr uint16_t kSlotFree = 5;

/// Longer puts are reported to fail now and then.
constexpr int64_t kLongestPut = 512 * 1024;
constexpr uint32_t kRequestBytes = 256;

/// Vector core b serves rank b, as only one core at a time may talk to a rank.
struct Exchange {
    __aicore__ inline Exchange() : rank(aclshmem_my_pe()), ranks(aclshmem_n_pes()), peer(AscendC::GetBlockIdx()) {}

    /// The library puts each request together in UB.
    __aicore__ inline void Init(AscendC::TPipe& pipe) { pipe.InitBuffer(request, kRequestBytes); }

    __aicore__ inline bool HasPeer() const { return peer < ranks && peer != rank; }
    /// `to` is the place in this rank's own heap; the peer gets the bytes at the same place in its heap.
    __aicore__ inline void Put(GM_ADDR to, GM_ADDR from, int64_t bytes) {
        if (!HasPeer()) return;
        auto* const staging = reinterpret_cast<__ubuf__ uint8_t*>(request.Get<uint8_t>().GetPhyAddr());
        for (int64_t at = 0; at < bytes; at += kLongestPut)
            aclshmemx_udma_put_nbi(to + at, from + at, staging, bytes - at < kLongestPut ? bytes - at : kLongestPut,
                                   peer);
    }
    __aicore__ inline void Quiet() const {
        if (HasPeer()) aclshmemx_udma_quiet(peer);
    }

    int64_t rank, ranks, peer;
    AscendC::TBuf<AscendC::TPosition::VECOUT> request;
};
