// How threads wait for each other and exchange values.
#pragma once

#include "cce/intrinsics.h"
#include "simt/builtins.h"

namespace asctune::simt {

template <npu::WarpOp op, typename T>
T exchange(T value, uint32_t lane = 0, int32_t width = npu::kWarpLanes) {
    // The layout of npu::Exchange::Request.
    const uint64_t request = static_cast<uint64_t>(op) | static_cast<uint64_t>(type_of<T>()) << 8 |
                             uint64_t{static_cast<uint16_t>(width)} << 16 | uint64_t{lane} << 32;
    return from_bits<T>(asctune_simt_exchange(bits_of(value), request));
}

/// Narrow integers take part as `int`, which is the overload that they would choose.
template <typename T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

namespace names {

inline void asc_syncthreads() { asctune_simt_barrier(); }
inline void asc_threadfence() { exchange<npu::WarpOp::fence>(0); }
inline void asc_threadfence_block() { exchange<npu::WarpOp::block_fence>(0); }
inline void __syncthreads() { asc_syncthreads(); }
inline void __sync_workitems() { asc_syncthreads(); }
inline void __threadfence() { asc_threadfence(); }
inline void __threadfence_block() { asc_threadfence_block(); }

inline uint32_t asc_ballot(int32_t predicate) { return exchange<npu::WarpOp::ballot, uint32_t>(predicate); }
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_all(int32_t predicate) { return asc_ballot(predicate == 0) == 0; }
inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }

#define ASCTUNE_SHUFFLE(name, op)                                          \
    template <typename T>                                                  \
    Promoted<T> name(T value, uint32_t lane, int32_t width = warpSize) {   \
        return exchange<npu::WarpOp::op, Promoted<T>>(value, lane, width); \
    }
ASCTUNE_SHUFFLE(asc_shfl, shuffle)
ASCTUNE_SHUFFLE(asc_shfl_up, shuffle_up)
ASCTUNE_SHUFFLE(asc_shfl_down, shuffle_down)
ASCTUNE_SHUFFLE(asc_shfl_xor, shuffle_xor)
#undef ASCTUNE_SHUFFLE

#define ASCTUNE_REDUCE(op)                                                                              \
    template <typename T>                                                                               \
    Promoted<T> asc_reduce_##op(T value) {                                                              \
        static_assert(std::is_same_v<T, half> || (sizeof(Promoted<T>) == 4 && std::is_arithmetic_v<T>), \
                      "a warp reduces int32_t, uint32_t, float or half");                               \
        return exchange<npu::WarpOp::op, Promoted<T>>(value);                                           \
    }
ASCTUNE_REDUCE(add)
ASCTUNE_REDUCE(max)
ASCTUNE_REDUCE(min)
#undef ASCTUNE_REDUCE

inline int32_t laneid() { return asctune_simt_thread() % npu::kWarpLanes; }
inline int32_t lanemask_eq() { return 1U << laneid(); }
inline int32_t lanemask_lt() { return (1U << laneid()) - 1; }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }

template <typename T>
ValueOf<T> asc_ldca(T* address) {
    return load(address);
}
template <typename T>
ValueOf<T> asc_ldcg(T* address) {
    return at<npu::ThreadUse::load, npu::kUncached>(address);
}
template <typename T>
void asc_stcg(T* address, ValueOf<T> value) {
    at<npu::ThreadUse::store, npu::kUncached>(address) = value;
}
template <typename T>
void asc_stwt(T* address, ValueOf<T> value) {
    store(address, value);
}
inline void asc_dcci_entire(const volatile void* address) { dcci(address, ENTIRE_DATA_CACHE); }
inline void __builtin_cce_dcci(const volatile void* address, uint64_t lines, uint64_t target) {
    dcci(address, lines, target);
}
inline void asc_nop() {}

}  // namespace names
}  // namespace asctune::simt
