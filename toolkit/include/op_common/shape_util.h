// The usual rules for output shapes, and reading the values of an input.
#pragma once

#include <algorithm>

#include "op_common/log.h"

namespace Ops::Base {

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape kOneElement{1};
    return shape.IsScalar() ? kOneElement : shape;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

inline bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM) > 0;
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    shape.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(ge::UNKNOWN_DIM);
}

template <typename T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    shape.SetScalar();
    for (int64_t index = 0; index < tensor->GetShapeSize(); ++index) shape.AppendDim(tensor->GetData<T>()[index]);
}

template <typename Context>
bool GetConstIntToShape(Context* context, int64_t input, gert::Shape& shape) {
    const gert::Tensor* tensor = context->GetInputTensor(input);
    if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
    const int bits = ge::GetBitsByDataType(tensor->GetDataType());
    if (bits == 32) GetValueToShape<int32_t>(tensor, shape);
    if (bits == 64) GetValueToShape<int64_t>(tensor, shape);
    return bits == 32 || bits == 64;
}

template <typename Context, typename T>
bool GetConstInt(Context* context, int64_t input, T& value) {
    gert::Shape values;
    if (!GetConstIntToShape(context, input, values) || values.IsScalar()) return false;
    value = static_cast<T>(values[0]);
    return true;
}

inline bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* result) {
    if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
    gert::Shape joined = *first;
    for (size_t axis = 0; axis < second->GetDimNum(); ++axis) {
        int64_t& size = joined[first->GetDimNum() - second->GetDimNum() + axis];
        if (size == 1) size = (*second)[axis];
        if (size != (*second)[axis] && (*second)[axis] != 1) return false;
    }
    *result = joined;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    result->SetScalar();
    return std::all_of(shapes.begin(), shapes.end(),
                       [&](const auto* shape) { return BroadcastShape(result, shape, result); });
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    std::vector<const gert::Shape*> shapes;
    while (shapes.size() < inputs) shapes.push_back(context->GetInputShape(shapes.size()));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
        *context->GetOutputShape(output) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape& input, const T* axes, int32_t count, bool keeps, gert::Shape& output) {
    const auto rank = static_cast<int64_t>(input.GetDimNum());
    const int64_t bound = std::max<int64_t>(rank, 1);
    if (std::any_of(axes, axes + count, [&](T axis) { return axis < -bound || axis >= bound; }))
        return ge::GRAPH_FAILED;
    output.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        const bool is_reduced = std::any_of(axes, axes + count, [&](T named) { return (named + rank) % rank == axis; });
        if (keeps || !is_reduced) output.AppendDim(is_reduced ? 1 : input[axis]);
    }
    return ge::GRAPH_SUCCESS;
}

template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return ReduceDims(*input, axes, count, true, *output);
}

template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count, gert::Shape* output) {
    return ReduceDims(*input, axes, count, false, *output);
}

/// The axes are input 1, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
    gert::Shape axes;
    const bool* keeps = context->GetAttrs()->GetBool(0);
    if (!GetConstIntToShape(context, 1, axes) || keeps == nullptr) return ge::GRAPH_FAILED;
    return ReduceDims(*context->GetInputShape(0), &axes[0], axes.GetDimNum(), *keeps, *context->GetOutputShape(0));
}

}  // namespace Ops::Base
