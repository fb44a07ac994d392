// The policies that choose what a BlockMmad does.
#pragma once

#include "blaze/gemm/utils/common_utils.h"

namespace Blaze::Gemm {

template <uint64_t fullLoadMode = NONE_FULL_LOAD_MODE, bool atomicAdd = false>
struct MatmulWithScaleMx {
    static constexpr bool kScaled = true;
    static constexpr bool kAtomic = atomicAdd;
};

template <uint64_t fullLoadMode = NONE_FULL_LOAD_MODE>
struct MatmulMultiBlockPolicy {
    static constexpr bool kScaled = false;
    static constexpr bool kAtomic = false;
};

}  // namespace Blaze::Gemm
