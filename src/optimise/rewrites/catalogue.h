// The rewrites, each of which has a file of its own.
#pragma once

#include "src/optimise/rewrites/rewrite.h"

namespace asctune {

Offer spread_loop(const Subject& subject);
Offer hoist_loads(const Subject& subject);
Offer narrow_barriers(const Subject& subject);
Offer double_buffer(const Subject& subject);
Offer ping_pong(const Subject& subject);
Offer move_pipe_out(const Subject& subject);
Offer scalar_operands(const Subject& subject);
Offer fuse_calls(const Subject& subject);
Offer merge_functions(const Subject& subject);
Offer split_reduction(const Subject& subject);
Offer tiling_cores(const Subject& subject);
Offer tiling_room(const Subject& subject);
Offer matmul_tiling(const Subject& subject);
Offer unroll(const Subject& subject);
Offer fit_tiles(const Subject& subject);
Offer bypass_l2(const Subject& subject);
Offer pad_banks(const Subject& subject);
Offer compute_rows(const Subject& subject);
Offer batch_rows(const Subject& subject);
Offer prefetch(const Subject& subject);
Offer fold_reductions(const Subject& subject);
Offer keep_results(const Subject& subject);
Offer fewer_cores(const Subject& subject);
Offer static_tensors(const Subject& subject);

}  // namespace asctune
