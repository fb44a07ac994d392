// Shapes that tensors carry: ShapeInfo at run time, and layouts in the type.
#pragma once

#include "ascendc/common.h"
#include "ascendc/std.h"

namespace AscendC {

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t originalDims, const uint32_t originalSizes[],
              DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format) {
        for (uint8_t i = 0; i < dims && i < K_MAX_DIM; ++i) shape[i] = sizes[i];
        for (uint8_t i = 0; i < originalDims && i < K_MAX_DIM; ++i) originalShape[i] = originalSizes[i];
    }
    ShapeInfo(uint8_t dims, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, sizes, dims, sizes, format) {}

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM];
    uint32_t originalShape[K_MAX_DIM];
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (uint8_t i = 0; i < info.shapeDim; ++i) size *= static_cast<int>(info.shape[i]);
    return size;
}

template <typename... Sizes>
using Shape = Std::tuple<Sizes...>;
template <typename... Steps>
using Stride = Std::tuple<Steps...>;
template <typename... Indices>
using Coord = Std::tuple<Indices...>;

template <typename... Sizes>
constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
    return {sizes...};
}
template <typename... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}
template <typename... Indices>
constexpr Coord<Indices...> MakeCoord(const Indices&... indices) {
    return {indices...};
}

}  // namespace AscendC

namespace asctune::api {

template <typename Shape>
constexpr int64_t element_count(const Shape& shape) {
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        return std::apply([](const auto&... parts) { return (int64_t{1} * ... * element_count(parts)); }, shape);
    } else {
        return static_cast<int64_t>(shape);
    }
}

/// A single index into a nested shape runs through its first part fastest.
template <size_t part = 0, typename Coord, typename Shape, typename Stride>
constexpr int64_t index_at(const Coord& coord, const Shape& shape, const Stride& stride) {
    if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
        return static_cast<int64_t>(coord) * static_cast<int64_t>(stride);
    } else if constexpr (part == std::tuple_size_v<Shape>) {
        return 0;
    } else if constexpr (AscendC::Std::is_tuple_v<Coord>) {
        return index_at(std::get<part>(coord), std::get<part>(shape), std::get<part>(stride)) +
               index_at<part + 1>(coord, shape, stride);
    } else {
        const auto index = static_cast<int64_t>(coord);
        const int64_t size = part + 1 == std::tuple_size_v<Shape> ? index + 1 : element_count(std::get<part>(shape));
        return index_at(index % size, std::get<part>(shape), std::get<part>(stride)) +
               index_at<part + 1>(index / size, shape, stride);
    }
}

}  // namespace asctune::api

namespace AscendC {

template <typename ShapeType, typename StrideType>
struct Layout {
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr const Layout& layout() const { return *this; }
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr const StrideType& GetStride() const { return stride_; }
    template <typename CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return Vnpu::index_at(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}
template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
    return Vnpu::index_at(coord, shape, stride);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename ShapeType, typename StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : Std::true_type {};

template <typename T, TPosition position = TPosition::GM, typename Arrangement = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = Arrangement;
    static constexpr TPosition tPos = position;

    constexpr TensorTrait(const Arrangement& layout = {}) : layout_(layout) {}
    Arrangement& GetLayout() { return layout_; }
    const Arrangement& GetLayout() const { return layout_; }
    void SetLayout(const Arrangement& layout) { layout_ = layout; }

private:
    Arrangement layout_;
};

template <typename T, TPosition position, typename Arrangement>
constexpr TensorTrait<T, position, Arrangement> MakeTensorTrait(const Arrangement& layout) {
    return {layout};
}

template <typename T>
struct is_tensorTrait : Std::false_type {
    using Element = T;
};
template <typename T, TPosition position, typename Arrangement>
struct is_tensorTrait<TensorTrait<T, position, Arrangement>> : Std::true_type {
    using Element = T;
};

/// The element type of a tensor's type parameter.
template <typename T>
using PrimT = typename is_tensorTrait<T>::Element;

}  // namespace AscendC
