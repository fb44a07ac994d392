// What a kernel can do with other cards.
#pragma once

#include "npu/abi/operands.h"

namespace asctune::npu {

/// Stops the core if its card is no rank.
void require_rank(const char* call);

/// Transfers by the UDMA engine. The remote side is named by this rank's own symmetric address.
void start_put(const Ref& dst, const Ref& src, uint64_t bytes, int32_t peer);
void start_get(const Ref& dst, const Ref& src, uint64_t bytes, int32_t peer);
/// Returns when the transfers with `peer` are over.
void await_transfers(int32_t peer);

void barrier_of_ranks(const char* name, bool vector_only);

}  // namespace asctune::npu
