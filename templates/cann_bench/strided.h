// From asctune (Apache-2.0): the shelf's elementwise and broadcast templates on any strided views.
#pragma once

#include <array>

#include "shelf/broadcast.h"
#include "views.h"

namespace asctune_shelf {

struct Axis {
    int64_t size = 1;
    std::array<int64_t, 4> steps{};
};

// From the innermost. Axes that follow each other in every view become one.
inline std::vector<Axis> MergedAxes(const op::Shape& shape, const std::vector<op::View>& views) {
    std::vector<Axis> axes;
    for (int64_t place = -1; place >= -op::rank(shape); --place) {
        Axis axis{op::size(shape, place)};
        if (axis.size == 1) continue;
        bool follows = !axes.empty();
        for (size_t i = 0; i < views.size(); ++i) {
            axis.steps[i] = views[i].step(place);
            follows = follows && axis.steps[i] == axes.back().steps[i] * axes.back().size;
        }
        if (follows) {
            axes.back().size *= axis.size;
        } else {
            axes.push_back(axis);
        }
    }
    return axes;
}

template <typename Formula>
void Strided(const Settings& settings, void* stream, const Formula& formula, const op::Tensor& y,
             const std::vector<op::View>& views) {
    std::vector<Axis> axes = MergedAxes(y.shape, views);
    bool isFlat = axes.size() == 1;
    if (axes.size() < 3) axes.resize(3);
    if (axes.size() > 3 + GroupAxes::kMost) throw std::invalid_argument("too many axes");
    Input x[4] = {};
    GroupAxes inner{static_cast<uint32_t>(axes.size() - 3)};
    uint64_t groups = axes.back().size;
    for (uint32_t axis = 0; axis < inner.count; ++axis) groups *= inner.sizes[axis] = axes[axis + 2].size;
    for (size_t i = 0; i < views.size(); ++i) {
        x[i] = {views[i].data, {views[i].first, axes.back().steps[i], axes[1].steps[i], axes[0].steps[i]}};
        for (uint32_t axis = 0; axis < inner.count; ++axis) inner.steps[i][axis] = axes[axis + 2].steps[i];
        isFlat = isFlat && views[i].first == 0 && axes[0].steps[i] == 1;
    }
    if (isFlat) {
        Elementwise(settings, stream, formula, axes[0].size, y.data, x[0].data, x[1].data, x[2].data, x[3].data);
    } else {
        Broadcast(settings, stream, formula, groups, axes[1].size, axes[0].size, y.data, x[0], x[1], x[2], x[3], inner);
    }
}

}  // namespace asctune_shelf
