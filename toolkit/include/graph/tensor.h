// The shape and element type that host code describes a tensor with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ge {

// clang-format off
enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64, DT_DOUBLE,
    DT_BOOL, DT_COMPLEX64 = 16, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_COMPLEX32 = 33, DT_HIFLOAT8, DT_FLOAT8_E5M2,
    DT_FLOAT8_E4M3FN, DT_FLOAT8_E8M0, DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2
};
// clang-format on

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    uint32_t SetDim(size_t index, int64_t value) {
        if (index >= dims_.size()) return UINT32_MAX;
        dims_[index] = value;
        return 0;
    }
    int64_t GetShapeSize() const {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) size *= dim;
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
