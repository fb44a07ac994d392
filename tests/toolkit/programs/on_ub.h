// Runs a piece of device code on data in UB, so that a test is one call and one formula.
#pragma once

#include "c_api/asc_simd.h"
#include "harness.h"

inline constexpr int kInputs = 256;

inline int a_at(int i) { return (i * 37 + 11) % 61 - 30; }
inline int b_at(int i) { return i % 7 + 1; }

template <typename Out, typename In, typename Body>
__global__ __vector__ void on_ub_kernel(__gm__ Out* out, __gm__ In* a, __gm__ In* b, uint32_t count, Body body) {
    __ubuf__ Out ub_out[4 * kInputs];
    __ubuf__ In ub_a[kInputs], ub_b[kInputs];
    asc_init();
    asc_copy_gm2ub(ub_a, a, sizeof ub_a);
    asc_copy_gm2ub(ub_b, b, sizeof ub_b);
    asc_copy_gm2ub_align_sync(ub_out, out, count * sizeof(Out));
    body(ub_out, ub_a, ub_b);
    asc_sync();
    asc_copy_ub2gm_align_sync(out, ub_out, count * sizeof(Out));
}

/// Expects `body(out, a, b)` to turn `count` zeros into the values of `formula`.
template <typename Out, typename In = Out, typename Body, typename Formula>
void check(const char* what, uint32_t count, Body body, Formula formula) {
    const Buffer<In> a(tabulate<In>(kInputs, a_at)), b(tabulate<In>(kInputs, b_at));
    const Buffer<Out> out(count);
    on_ub_kernel<Out, In><<<1, 0, nullptr>>>(out, a, b, count, body);
    expect(what, out.read(), formula);
}

template <typename Formula>
int sum_of(int first, int count, Formula formula) {
    return count == 0 ? 0 : formula(first) + sum_of(first + 1, count - 1, formula);
}

/// `code` sees the pointers `out`, `x` and `y`, and `formula` the index `i` and the inputs `a` and `b` at it.
#define CHECK(Out, In, count, code, formula)                                           \
    check<Out, In>(                                                                    \
        #code, count, [](__ubuf__ Out* out, __ubuf__ In* x, __ubuf__ In* y) { code; }, \
        [](int i) {                                                                    \
            const int a = a_at(i), b = b_at(i);                                        \
            return formula;                                                            \
        })

/// As CHECK, in a vector scope in which `p` and `q` hold the inputs and `all` every lane. It stores the register `r`.
#define CHECK_REGISTER(Out, In, code, formula)                   \
    CHECK(                                                       \
        Out, In, 256 / sizeof(Out),                              \
        __VEC_SCOPE__ {                                          \
            asctune::cce::Vector<In> p;                          \
            asctune::cce::Vector<In> q;                          \
            asctune::cce::Vector<Out> r;                         \
            vector_bool m;                                       \
            const vector_bool all = asc_create_mask_b8(PAT_ALL); \
            asc_loadalign(p, x);                                 \
            asc_loadalign(q, y);                                 \
            code;                                                \
            asc_storealign(out, r, all);                         \
        },                                                       \
        formula)
