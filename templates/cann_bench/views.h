// From asctune (Apache-2.0): shapes and strided views on the host, with PyTorch's meanings. No data moves here.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "operator_call.h"

namespace op {

inline int64_t rank(const Shape& shape) { return static_cast<int64_t>(shape.size()); }

inline int64_t axis_of(int64_t axis, int64_t axes) {
    if (axis < -axes || axis >= axes) throw std::out_of_range("the tensor has no axis " + std::to_string(axis));
    return axis < 0 ? axis + axes : axis;
}

inline int64_t size(const Shape& shape, int64_t axis) { return shape[axis_of(axis, rank(shape))]; }

// The shape that all broadcast to.
inline Shape common(const std::vector<Shape>& shapes) {
    Shape result;
    for (const Shape& shape : shapes) {
        if (shape.size() > result.size()) result.insert(result.begin(), shape.size() - result.size(), 1);
        auto total = result.rbegin();
        for (auto own = shape.rbegin(); own != shape.rend(); ++own, ++total) {
            if (*total == 1) *total = *own;
            if (*own != 1 && *own != *total) throw std::invalid_argument("the shapes do not broadcast");
        }
    }
    return result;
}

// A shape as [outer, length, inner], where the length spans the axes from `first` to `last`.
struct Span {
    Span(const Shape& shape, int64_t first, int64_t last)
        : begin(axis_of(first, rank(shape))), end(axis_of(last, rank(shape)) + 1) {
        for (int64_t axis = 0; axis < rank(shape); ++axis)
            (axis < begin ? outer : axis < end ? length : inner) *= shape[axis];
    }

    int64_t begin;
    int64_t end;
    int64_t outer = 1;
    int64_t length = 1;
    int64_t inner = 1;
};

inline Shape reduced(Shape shape, int64_t first, int64_t last, bool keepsAxes) {
    const Span span(shape, first, last);
    std::fill(shape.begin() + span.begin, shape.begin() + span.end, 1);
    if (!keepsAxes) shape.erase(shape.begin() + span.begin, shape.begin() + span.end);
    return shape;
}

inline bool is_weight(const Shape& weight, const Shape& shape, int64_t first, int64_t last) {
    const Span span(shape, first, last);
    return span.end == rank(shape) && weight == Shape(shape.begin() + span.begin, shape.end());
}

// One size may be -1.
inline Shape reshaped(const Shape& shape, Shape wanted) {
    const int64_t known = -elements(wanted);
    if (known > 0) *std::find(wanted.begin(), wanted.end(), -1) = elements(shape) / known;
    return wanted;
}

// The next output, where the operator returns it in another shape than it computes it in.
inline Tensor output_as(const Arguments& args, const Shape& returned, const Shape& computed, const char* dtype) {
    if (elements(returned) != elements(computed)) throw std::invalid_argument("the output cannot take that shape");
    return {args.output(returned, dtype).data, computed, dtype};
}

struct View : Tensor {
    explicit View(const Tensor& tensor) : Tensor(tensor), strides(shape.size(), 1) {
        for (int64_t axis = rank(shape) - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
    }

    // Only for a view that has all elements in their order.
    View reshape(const Shape& wanted) const {
        if (elements(wanted) != elements(shape)) throw std::invalid_argument("the tensor cannot take that shape");
        return View(Tensor{data, wanted, dtype});
    }

    View narrow(int64_t axis, int64_t start, int64_t length) const {
        View view = *this;
        axis = axis_of(axis, rank(shape));
        if (start < 0) start += shape[axis];
        if (start < 0 || length < 0 || start + length > shape[axis])
            throw std::out_of_range("a slice leaves its tensor");
        view.first += start * strides[axis];
        view.shape[axis] = length;
        return view;
    }

    View permute(const Shape& order) const {
        View view = *this;
        for (size_t axis = 0; axis < order.size(); ++axis) {
            view.shape.at(axis) = size(shape, order[axis]);
            view.strides.at(axis) = size(strides, order[axis]);
        }
        return view;
    }

    View unsqueeze(int64_t axis) const {
        View view = *this;
        axis = axis_of(axis, rank(shape) + 1);
        view.shape.insert(view.shape.begin() + axis, 1);
        view.strides.insert(view.strides.begin() + axis, 0);
        return view;
    }

    // Along an axis, counted from the right, of a shape that it broadcasts to.
    int64_t step(int64_t axis) const { return -axis > rank(shape) || size(shape, axis) == 1 ? 0 : size(strides, axis); }

    Shape strides;
    int64_t first = 0;
};

}  // namespace op
