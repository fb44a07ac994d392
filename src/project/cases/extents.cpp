#include "src/project/cases/extents.h"

#include <numeric>

#include "src/project/cases/call.h"

namespace asctune {
namespace {

using Axis = Extent::Axis;
using Axes = std::vector<Axis>;

class Finder {
public:
    Finder(const Case& origin, std::span<const Case> listed) : origin_(origin), listed_(listed) {}

    std::vector<Extent> run() {
        for (const Axes& group : groups()) {
            add(group);
            if (!is_doubtful(group)) continue;
            // Axes pair up from the right, as in broadcasting, or crosswise, as in a product.
            std::map<size_t, Axes> by_place;
            for (const Axis& axis : group) by_place[from_right(axis)].push_back(axis);
            for (const auto& [place, axes] : by_place) add(axes);
            constexpr size_t kOfTwoMatrices = 4;
            if (group.size() <= kOfTwoMatrices) add_crosswise(group);
        }
        return std::move(extents_);
    }

private:
    [[nodiscard]] size_t from_right(const Axis& axis) const {
        return origin_.inputs[axis.input].shape.size() - axis.index;
    }

    /// 0 where that case has no such axis.
    [[nodiscard]] int64_t size_in(const Case& test_case, const Axis& axis) const {
        if (axis.input >= test_case.inputs.size()) return 0;
        const TensorSpec& input = test_case.inputs[axis.input];
        const size_t place = from_right(axis);
        return input.present && place <= input.shape.size() ? input.shape[input.shape.size() - place] : 0;
    }

    [[nodiscard]] bool varies(const Axis& axis) const {
        return std::ranges::any_of(listed_, [&](const Case& each) {
            return size_in(each, axis) != 0 && size_in(each, axis) != size_in(origin_, axis);
        });
    }

    /// How many times `lead` the other always is, or 0. Sizes that never change are multiples only by chance.
    [[nodiscard]] int64_t factor_between(const Axis& lead, const Axis& other) const {
        const int64_t factor = size_in(origin_, other) / size_in(origin_, lead);
        const auto fits = [&](const Case& each) {
            return size_in(each, lead) * size_in(each, other) == 0 ||
                   size_in(each, other) == factor * size_in(each, lead);
        };
        return fits(origin_) && std::ranges::all_of(listed_, fits) && (factor == 1 || varies(lead)) ? factor : 0;
    }

    [[nodiscard]] std::vector<Axes> groups() const {
        Axes all;
        for (size_t input = 0; input < origin_.inputs.size(); ++input) {
            const TensorSpec& spec = origin_.inputs[input];
            for (size_t index = 0; spec.elements() > 0 && spec.values.empty() && index < spec.shape.size(); ++index) {
                if (const Axis axis{input, index}; spec.shape[index] > 1 || input == 0 || varies(axis))
                    all.push_back(axis);
            }
        }
        std::ranges::stable_sort(all, {}, [&](const Axis& axis) { return size_in(origin_, axis); });
        std::vector<Axes> found;
        for (Axis axis : all) {
            const auto group =
                std::ranges::find_if(found, [&](const Axes& each) { return factor_between(each.front(), axis) > 0; });
            if (group != found.end()) axis.factor = factor_between(group->front(), axis);
            (group != found.end() ? *group : found.emplace_back()).push_back(axis);
        }
        return found;
    }

    static bool is_doubtful(const Axes& group) {
        return std::ranges::any_of(
            group, [&](const Axis& axis) { return std::ranges::count(group, axis.input, &Axis::input) > 1; });
    }

    void add_crosswise(const Axes& group) {
        for (const Axis& first : group) {
            add({first});
            for (const Axis& second : group) {
                if (first.input < second.input) add({first, second});
            }
        }
    }

    void add(Axes axes) {
        const int64_t common =
            std::accumulate(axes.begin(), axes.end(), int64_t{0},
                            [](int64_t so_far, const Axis& axis) { return std::gcd(so_far, axis.factor); });
        for (Axis& axis : axes) axis.factor /= common;
        if (std::ranges::count(extents_, axes, &Extent::axes) > 0) return;
        Extent extent{.axes = std::move(axes), .listed_divisor = 0};
        const auto size_of = [&](const Case& each) {
            return size_in(each, extent.axes.front()) / extent.axes.front().factor;
        };
        for (const Case& each : listed_) extent.listed_divisor = std::gcd(extent.listed_divisor, size_of(each));
        for (const auto& entry : origin_.attributes) {
            const auto follows = [&](const Case& each) {
                const auto own = each.attributes.find(entry.first);
                return own != each.attributes.end() && own->second.argument == std::to_string(size_of(each));
            };
            if (extent.in(origin_) > 1 && std::ranges::all_of(listed_, follows))
                extent.attributes.push_back(entry.first);
        }
        extent.listed_divisor = std::gcd(extent.listed_divisor, extent.in(origin_));
        extents_.push_back(std::move(extent));
    }

    const Case& origin_;
    std::span<const Case> listed_;
    std::vector<Extent> extents_;
};

}  // namespace

int64_t Extent::in(const Case& test_case) const {
    const Axis& axis = axes.front();
    return test_case.inputs[axis.input].shape[axis.index] / axis.factor;
}

Case Extent::set_in(Case test_case, int64_t size) const {
    for (const Axis& axis : axes) test_case.inputs[axis.input].shape[axis.index] = size * axis.factor;
    for (const std::string& attribute : attributes) test_case.attributes[attribute] = attribute_of(size);
    return test_case;
}

bool Extent::is_last_axis(const Case& test_case) const {
    return std::ranges::any_of(axes, [&](const Axis& axis) {
        const size_t rank = test_case.inputs[axis.input].shape.size();
        return rank > 1 && axis.index == rank - 1;
    });
}

std::string Extent::name() const {
    const Axis& first = std::ranges::min(axes, {}, [](const Axis& axis) { return std::pair(axis.input, axis.index); });
    return fmt::format("dim{}_{}", first.input, first.index);
}

std::vector<Extent> extents_of(const Case& origin, std::span<const Case> listed) {
    return Finder(origin, listed).run();
}

}  // namespace asctune
