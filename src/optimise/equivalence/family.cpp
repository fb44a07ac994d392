#include "src/optimise/equivalence/family.h"

#include <bit>

#include "src/project/cases/unusual_values.h"

namespace asctune {
namespace {

using Kind = Variation::Kind;

/// Enough for several tiles on each of many cores, and still done in a few milliseconds.
constexpr int64_t kBaseElements = 70001;
constexpr int64_t kBaseRow = 397;
constexpr int64_t kLargeElements = 1 << 19;
/// Past the halves that UB holds.
constexpr int64_t kLongRow = 140001;
/// Past what a 16-bit field holds.
constexpr int64_t kManyRows = 65539;

/// An odd multiple, so that no larger power of two divides it.
int64_t odd_multiple(int64_t unit, int64_t wanted, int64_t listed) {
    const int64_t times = (std::max<int64_t>(wanted / unit, 1) - 1) | 1;
    return unit * (times == 1 && wanted > 1 && (3 * unit <= listed || unit == listed) ? 3 : times);
}

uint64_t bytes_of(const CaseResult& result) {
    uint64_t bytes = 0;
    for (const npu::BufferUse& use : main_launch(result.launches).buffers) bytes += use.bytes;
    return bytes;
}

/// A program that is told only how many elements there are has one size, whatever the shape.
bool sees_only_counts(const Project& project) {
    const Strings templates = project.templates();
    const auto uses = [&](const char* kind) { return !indices_used(templates, kind).empty(); };
    return uses("numel") && !uses("dim") && !uses("rows") && !uses("shape") &&
           !contains(join(templates, " "), "{layout}");
}

}  // namespace

Family::Family(const Case& origin, Survey& survey)
    : survey_(&survey), origin_(origin), start_(variant_of(origin, Kind::sizes)) {
    const Project& project = survey.project();
    std::vector<Extent> extents = project.takes_shapes() ? extents_of(origin, project.cases) : std::vector<Extent>();
    std::ranges::stable_partition(extents, [&](const Extent& extent) { return extent.is_last_axis(origin); });
    const bool is_flat = sees_only_counts(project) && std::ranges::all_of(extents, [](const Extent& extent) {
                             return std::ranges::count(extent.axes, 0, &Extent::Axis::input) > 0;
                         });
    for (const Extent& extent : extents) {
        const int64_t now = extent.in(start_);
        const bool is_last = &extent == &extents.back();
        const int64_t filling = std::max<int64_t>(kBaseElements / std::max<int64_t>(start_.elements() / now, 1), 3);
        if (is_flat && is_last && sizes_.size() + 1 == extents.size()) sizes_.clear();
        learn(extent, is_flat && !is_last           ? 1
                      : extent.is_last_axis(origin) ? std::min(now, kBaseRow)
                      : is_last                     ? filling
                                                    : std::min(now, filling));
    }
    base_ = survey.visit_one(start_);
}

void Family::learn(const Extent& extent, int64_t wanted) {
    const int64_t listed = extent.in(origin_);
    const int powers = std::countr_zero(static_cast<uint64_t>(extent.listed_divisor));
    const auto at = [&](int64_t unit) { return extent.set_in(start_, odd_multiple(unit, wanted, listed)); };
    for (const int64_t odd : std::set<int64_t>{1, extent.listed_divisor >> powers}) {
        // Most programs take any size. For the others, a multiple of a unit is a unit.
        int refused = -1;
        int taken = powers + 1;
        while (taken - refused > 1) {
            const int power = refused < 0 ? 0 : std::midpoint(refused, taken);
            (survey_->takes(at(odd << power)) ? taken : refused) = power;
        }
        if (taken > powers) continue;
        start_ = at(odd << taken);
        sizes_.push_back({extent, odd << taken});
        return;
    }
}

Family Family::around(const Visit& visit) const {
    Family family = *this;
    family.base_ = &visit;
    family.start_ = variant_of(visit.input, Kind::sizes);
    for (Size& size : family.sizes_) size.limit = INT64_MAX;
    return family;
}

Strings Family::attributes() const {
    Strings of_sizes;
    for (const Size& size : sizes_) std::ranges::copy(size.attributes, std::back_inserter(of_sizes));
    return free_attributes(start_, of_sizes, survey_->project());
}

void Family::visit_small(bool briefly) {
    Cases variants;
    Case least = start_;
    for (const Size& size : sizes_) {
        least = size.set_in(least, size.unit);
        const std::vector<int64_t> wanted =
            briefly ? std::vector{7 * size.unit}
                    : std::vector<int64_t>{size.unit, 2 * size.unit, 7 * size.unit, 64, 129, 1024};
        for (const int64_t each : wanted) {
            if (const std::optional<Case> variant = with_size(size, each)) variants.push_back(*variant);
        }
    }
    variants.push_back(least);
    survey_->visit(variants);
}

Case Family::thin_but_for(const Size& size) {
    Case thin = start_;
    for (const Size& other : sizes_) {
        const Case thinner = other.set_in(thin, 3 * other.unit);
        if (other.axes != size.axes && other.in(thin) > 3 * other.unit && survey_->takes(thinner)) thin = thinner;
    }
    return thin;
}

std::optional<Case> Family::with_size(const Size& size, int64_t wanted) {
    constexpr int64_t kMostElements = 4 << 20;
    if (wanted < 1 || wanted > std::min(size.limit, kMostElements)) return std::nullopt;
    const int64_t rounded = (wanted + size.unit - 1) / size.unit * size.unit;
    Case variant = size.set_in(start_, rounded);
    if (variant.elements() > kLargeElements / 2) variant = size.set_in(thin_but_for(size), rounded);
    return variant.elements() > kMostElements ? std::nullopt : std::optional(variant);
}

void Family::visit_large(bool briefly) {
    constexpr uint64_t kMostBytes = 8 << 20;
    for (Size& size : sizes_) {
        // Many short rows are slow to run, and what they test does not depend on the type.
        const bool counts_rows = sizes_.size() > 1 && !size.is_last_axis(start_);
        if (counts_rows && briefly) continue;
        const int64_t most = counts_rows ? kManyRows : kLongRow;
        const Case thin = thin_but_for(size);
        for (int64_t taken = size.in(start_); taken < most;) {
            const int64_t grown = taken * (briefly || counts_rows ? 24 : 4);
            const int64_t next = odd_multiple(size.unit, std::min(grown, most + 2 * size.unit), 0);
            const Case variant = size.set_in(thin, next);
            if (next <= taken || variant.elements() > 4 * kLargeElements) break;
            const Visit* visit = survey_->visit_one(variant);
            const bool is_taken = visit != nullptr && is_right(visit->result);
            if (!is_taken) find_limit(size, thin, taken, next);
            // An output may grow much faster than the inputs do.
            if (!is_taken || bytes_of(visit->result) > kMostBytes) break;
            taken = next;
        }
    }
}

void Family::find_limit(Size& size, const Case& thin, int64_t taken, int64_t refused) {
    // Limits are mostly round, so the odd sizes that lead up to them must not be the only ones tried.
    while (refused - taken > size.unit) {
        const int64_t middle = std::midpoint(taken / size.unit, refused / size.unit) * size.unit;
        if (middle <= taken) break;
        (survey_->takes(size.set_in(thin, middle)) ? taken : refused) = middle;
    }
    size.limit = taken;
    Cases variants = {size.set_in(thin, taken)};
    if (const Case full = size.set_in(start_, taken); full.elements() <= 3 * kLargeElements) variants.push_back(full);
    survey_->visit(variants);
}

std::vector<const Case*> origins_among(const std::vector<Case>& listed) {
    const auto group_of = [](const Case& item) {
        std::string group;
        for (const TensorSpec& input : item.inputs) group += input.present ? npu::name_of(input.dtype) : "none";
        for (const auto& [name, value] : item.attributes) {
            const std::optional<double> number = parse_number(value.argument);
            if (!number || (*number == std::floor(*number) && std::abs(*number) < 4 && !contains(value.json, ".")))
                group += value.argument + " ";
        }
        return group;
    };
    const auto oddity = [](const Case& item) {
        const auto is_plain = [](const TensorSpec& input) {
            return is_finite(input) && input.range.low < input.range.high;
        };
        const Shape lead = item.inputs.empty() ? Shape() : item.inputs.front().shape;
        return std::tuple(!std::ranges::all_of(item.inputs, is_plain), std::ranges::count(lead, 1),
                          std::max<size_t>(lead.size(), 2),
                          std::abs(std::log(static_cast<double>(item.elements() + 1) / kBaseElements / 2)));
    };
    std::map<std::string, const Case*> best;
    for (const Case& item : listed) {
        const Case*& chosen = best[group_of(item)];
        if (chosen == nullptr || oddity(item) < oddity(*chosen)) chosen = &item;
    }
    std::vector<const Case*> origins;
    for (const auto& [group, item] : best) origins.push_back(item);
    // The widest type meets the limits of UB first, and shows the smallest errors.
    std::ranges::stable_sort(origins, {}, [&](const Case* item) {
        return std::pair(item->inputs.empty() ? 0 : -static_cast<int>(npu::size_of(item->inputs.front().dtype)),
                         oddity(*item));
    });
    // Each type comes once before any comes again.
    std::set<std::string> seen;
    std::vector<const Case*> repeated;
    std::erase_if(origins, [&](const Case* item) {
        return !seen.insert(item->dtype()).second && (repeated.push_back(item), true);
    });
    std::ranges::copy(repeated, std::back_inserter(origins));
    return origins;
}

}  // namespace asctune
