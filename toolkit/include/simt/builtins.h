// The types and variables of SIMT that the vendor's compiler knows without any header.
#pragma once

#include "ascendc/builtins.h"
#include "npu/abi/simt.h"

namespace asctune::simt {

using api::bits_of, api::from_bits, api::type_of;

template <typename Pointee>
using ValueOf = std::remove_cv_t<dialect::Plain<Pointee>>;

/// The passes hook only the user's own loads and stores, so those of the API go through this.
template <npu::ThreadUse use, uint32_t path = 0, typename T>
__attribute__((always_inline)) inline ValueOf<T>& at(T* address) {
    return *static_cast<ValueOf<T>*>(asctune_simt_access((void*)address, sizeof(T), static_cast<uint32_t>(use) | path));
}
template <typename T>
__attribute__((always_inline)) inline ValueOf<T> load(T* address) {
    return at<npu::ThreadUse::load>(address);
}
template <typename T>
__attribute__((always_inline)) inline void store(T* address, ValueOf<T> value) {
    at<npu::ThreadUse::store>(address) = value;
}

template <typename T>
struct alignas(2 * sizeof(T)) Pair {
    T x, y;
};
template <typename T>
struct alignas(4 * sizeof(T)) Quad {
    T x, y, z, w;
};

template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<Pair<T>> = true;
template <typename T>
inline constexpr bool kIsVector<Quad<T>> = true;

/// Applies `function` to scalars, or to each element of short vectors.
template <typename Function, typename T, typename... Rest>
constexpr T each(Function function, T first, Rest... rest) {
    if constexpr (!kIsVector<T>) {
        return static_cast<T>(function(first, rest...));
    } else if constexpr (sizeof(T) == 2 * sizeof(first.x)) {
        return {each(function, first.x, rest.x...), each(function, first.y, rest.y...)};
    } else {
        return {each(function, first.x, rest.x...), each(function, first.y, rest.y...),
                each(function, first.z, rest.z...), each(function, first.w, rest.w...)};
    }
}

#define ASCTUNE_OPERATOR(op)                                       \
    template <typename T, std::enable_if_t<kIsVector<T>, int> = 0> \
    constexpr T operator op(T a, T b) {                            \
        return each([](auto x, auto y) { return x op y; }, a, b);  \
    }                                                              \
    template <typename T, std::enable_if_t<kIsVector<T>, int> = 0> \
    T& operator op##=(T & a, T b) {                                \
        store(&a, load(&a) op b);                                  \
        return a;                                                  \
    }
ASCTUNE_OPERATOR(+)
ASCTUNE_OPERATOR(-)
ASCTUNE_OPERATOR(*)
ASCTUNE_OPERATOR(/)
#undef ASCTUNE_OPERATOR

template <typename Call>
void thread_of(const void* call, npu::ThreadContext* /*context*/, uint32_t /*warp*/, uint32_t /*lanes*/,
               uint32_t /*state*/) {
    (*static_cast<const Call*>(call))();
}

template <auto function, typename... Arguments>
void run(npu::Dimensions threads, Arguments&... arguments) {
    auto call = [&] { function(arguments...); };
    npu::run_threads(asctune_simt_program(&thread_of<decltype(call)>), &call, threads,
                     asctune_simt_launch_bound(reinterpret_cast<void (*)()>(function)));
}

template <typename... Parameters>
constexpr size_t count_parameters(void (* /*function*/)(Parameters...)) {
    return sizeof...(Parameters);
}

/// In a namespace of their own, so that a program may declare these names again.
namespace names {

struct dim3 {
    constexpr dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}

    uint32_t x, y, z;
};

// toolkit/passes leads each use to the running thread's own.
extern const dim3 threadIdx __asm__("asctune_simt_thread_index");
extern const dim3 blockDim __asm__("asctune_simt_block_dim");
extern const dim3 blockIdx __asm__("asctune_simt_block_index");
extern const dim3 gridDim __asm__("asctune_simt_grid_dim");
inline constexpr int32_t warpSize = npu::kWarpLanes;

#define ASCTUNE_VECTORS(name, T)                                  \
    using name##2 = Pair<T>;                                      \
    using name##4 = Quad<T>;                                      \
    constexpr Pair<T> make_##name##2(T x, T y) { return {x, y}; } \
    constexpr Quad<T> make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCTUNE_VECTORS(char, signed char)
ASCTUNE_VECTORS(uchar, unsigned char)
ASCTUNE_VECTORS(short, short)
ASCTUNE_VECTORS(ushort, unsigned short)
ASCTUNE_VECTORS(int, int)
ASCTUNE_VECTORS(uint, unsigned)
ASCTUNE_VECTORS(long, long)
ASCTUNE_VECTORS(ulong, unsigned long)
ASCTUNE_VECTORS(longlong, long long)
ASCTUNE_VECTORS(ulonglong, unsigned long long)
ASCTUNE_VECTORS(float, float)
#undef ASCTUNE_VECTORS
using half2 = Pair<half>;
using bfloat16x2_t = Pair<bfloat16_t>;
using hifloat8x2_t = Pair<hifloat8_t>;
using float8_e4m3x2_t = Pair<float8_e4m3_t>;
using float8_e5m2x2_t = Pair<float8_e5m2_t>;
constexpr half2 make_half2(half x, half y) { return {x, y}; }
constexpr bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

}  // namespace names
}  // namespace asctune::simt

using namespace asctune::simt::names;

template <auto function, typename... Arguments,
          std::enable_if_t<asctune::simt::count_parameters(function) == sizeof...(Arguments), int> = 0>
void asc_vf_call(asctune::simt::names::dim3 threads, Arguments&&... arguments) {
    asctune::simt::run<function>({threads.x, threads.y, threads.z}, arguments...);
}
/// A plain number of threads would otherwise choose the call of a vector function.
template <auto function, typename Count, typename... Arguments,
          std::enable_if_t<std::is_integral_v<std::remove_reference_t<Count>> &&
                               asctune::simt::count_parameters(function) == sizeof...(Arguments),
                           int> = 0>
void asc_vf_call(Count&& threads, Arguments&&... arguments) {
    asctune::simt::run<function>({static_cast<uint32_t>(threads)}, arguments...);
}
