// Runs a high-level call on seeded tensors, and compares the result with a reference in double precision.
#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "../harness.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

using namespace AscendC;

inline constexpr int kElements = 8192;
inline constexpr bool kIs3510 = asctune::api::kArch == asctune::api::Arch::dav3510;

/// Three inputs, one after another: `a` is from -4 to 4, `b` from 0.5 to 2, and `c` is 0, 1 or 2. Half holds them all.
inline const std::vector<double> kInputs = [] {
    std::mt19937 random(1);
    return tabulate<double>(3 * kElements, [&](int i) {
        const double unit = random() % 1024 / 1024.0;
        return i < kElements       ? 8 * unit - 4
               : i < 2 * kElements ? std::floor(768 * unit) / 512 + 0.5
                                   : std::floor(3 * unit);
    });
}();
inline double a(int i) { return kInputs[i]; }
inline double b(int i) { return kInputs[kElements + i]; }
inline double c(int i) { return kInputs[2 * kElements + i]; }

using Reference = std::function<double(int)>;

template <typename Term>
double total(int count, Term term) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += term(i);
    return sum;
}
template <typename Term>
double largest(int count, Term term) {
    double most = -INFINITY;
    for (int i = 0; i < count; ++i) most = std::max(most, term(i));
    return most;
}

/// `out` and `spare` start uninitialised, so a result that a call leaves out is a finding.
template <typename Out, typename In>
struct Tensors {
    LocalTensor<Out> out;
    LocalTensor<In> x, y, z;
    LocalTensor<float> spare;
    LocalTensor<uint8_t> tmp;
};

template <typename Out, typename In, typename Body>
__global__ __vector__ void on_tensors(__gm__ Out* out, __gm__ In* in, uint32_t count, Body body) {
    const TPipe pipe;
    GlobalTensor<Out> result;
    GlobalTensor<In> inputs;
    result.SetGlobalBuffer(out);
    inputs.SetGlobalBuffer(in);
    LocalMemAllocator<Hardware::UB> memory;
    const LocalTensor<In> all = memory.Alloc<In>(3 * kElements);
    Tensors<Out, In> tensors{memory.Alloc<Out>(kElements),
                             all,
                             all[kElements],
                             all[2 * kElements],
                             memory.Alloc<float>(kElements),
                             memory.Alloc<uint8_t>(kIs3510 ? 32 << 10 : 16 << 10)};
    DataCopy(all, inputs, 3 * kElements);
    PipeBarrier<PIPE_ALL>();
    body(tensors);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(result, tensors.out, DataCopyExtParams{1, count * uint32_t{sizeof(Out)}, 0, 0, 0});
}

/// How many times the usual error a check may have, as the vendor's formulas are short or compute in half.
inline double leeway = 1;

template <typename Out>
void compare(const char* what, const std::vector<Out>& actual, const Reference& reference) {
    const double tolerance = leeway * (std::is_integral_v<Out> ? 0 : sizeof(Out) == 2 ? 1e-3 : 2e-5);
    for (size_t i = 0; i < actual.size(); ++i) {
        const double expected = reference(i);
        if (std::abs(static_cast<double>(actual[i]) - expected) <= tolerance * (std::abs(expected) + 0.1)) continue;
        std::printf("%s: element %zu is %.9g, not %.9g\n", what, i, static_cast<double>(actual[i]), expected);
        ++failures;
        return;
    }
}

template <typename T>
std::vector<T> inputs_as() {
    return tabulate<T>(kInputs.size(), [](int i) { return static_cast<float>(kInputs[i]); });
}

template <typename Out, typename In, typename Body>
void check(const char* what, uint32_t count, Body body, const Reference& reference) {
    const Buffer<In> in(inputs_as<In>());
    const Buffer<Out> out(count);
    on_tensors<Out, In><<<1, 0, nullptr>>>(out, in, count, body);
    compare(what, out.read(), reference);
}

#define LOOSELY(times, check) (leeway = times, check, leeway = 1)

#define UNPARENTHESIZED(...) __VA_ARGS__

/// `code`, in parentheses, sees the members of Tensors, of which x, y and z hold a, b and c. The reference sees the
/// index `i`.
#define CHECK(Out, In, count, code, ...)                \
    check<Out, In>(                                     \
        #code, count,                                   \
        [=](Tensors<Out, In>& tensors) {                \
            auto& [out, x, y, z, spare, tmp] = tensors; \
            UNPARENTHESIZED code;                       \
        },                                              \
        [=](int i) -> double { return __VA_ARGS__; })
