// [MODIFY] What the vector cores need to talk to other ranks, and to their cube cores.
#pragma once

#include "kernel_operator.h"
#include "shmem.h"

/// Cross-core flags between a cube core and its vector core. They are numbered by slot, not by tile: a core has only
/// 16, and barriers take 11 to 14.
constexpr uint8_t kPaired = 2;
constexpr uint16_t kSlotFull = 0;
constexpr uint16_t kSlotFree = 5;

/// Vector core b serves rank b, as only one core at a time may talk to a rank.
struct Exchange {
    __aicore__ inline Exchange() : rank(aclshmem_my_pe()), ranks(aclshmem_n_pes()), peer(AscendC::GetBlockIdx()) {}

    __aicore__ inline bool HasPeer() const { return peer < ranks && peer != rank; }
    /// `to` is the place in this rank's own heap; the peer gets the bytes at the same place in its heap.
    __aicore__ inline void Put(GM_ADDR to, GM_ADDR from, int64_t bytes) const {
        if (HasPeer()) aclshmemx_udma_put_nbi(to, from, static_cast<__ubuf__ uint8_t*>(nullptr), bytes, peer);
    }
    __aicore__ inline void Quiet() const {
        if (HasPeer()) aclshmemx_udma_quiet(peer);
    }

    int64_t rank, ranks, peer;
};
