// The steps of a matrix product on either architecture, for the tests of the cube core.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
inline constexpr uint16_t kPerBlock = 32 / sizeof(T);

template <typename T>
__aicore__ inline LocalTensor<T> At(TPosition position, uint32_t offset = 0) {
    return LocalTensor<T>(position, offset, 16384 / sizeof(T));
}

/// A row-major matrix into L1.
template <typename T>
__aicore__ inline Nd2NzParams Matrix(uint16_t rows, uint16_t columns) {
    return Nd2NzParams(1, rows, columns, 0, columns, AlignUp(rows, 16), 1, 0);
}

/// From L1 to L0A, or to L0B for a matrix that has a row for each column of the result.
template <typename T>
__aicore__ inline void LoadOperand(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint16_t rows, uint16_t k) {
    const uint16_t down = DivCeil(rows, 16), across = DivCeil(k, kPerBlock<T>);
    if (ARCH == 3510) return LoadData(dst, src, LoadData2DParamsV2(0, 0, down, across, down, down, false, 0));
    if (dst.GetPosition() == static_cast<int32_t>(TPosition::B2))
        return LoadData(dst, src, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
    for (uint16_t i = 0; i < down; ++i)
        LoadData(dst[i * across * 16 * kPerBlock<T>], src, LoadData2DParams(i, across, down, 0, 0, false, 0));
}

__aicore__ inline FixpipeParamsV220 Rows(uint16_t m, uint16_t n, uint8_t unit_flag = 0) {
    return FixpipeParamsV220(n, m, AlignUp(m, 16), n, false, QuantMode_t::NoQuant, 0, 1, 0, 0, unit_flag);
}
