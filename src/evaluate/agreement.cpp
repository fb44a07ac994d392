#include "src/evaluate/agreement.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/project/cases/elements.h"

namespace asctune {
namespace {

class Block {
public:
    Block(const fs::path& file, DType type) : reader_(file, type), type_(type) {}

    std::span<const std::byte> next() { return bytes_ = reader_.next_block(); }
    std::span<const double> values() {
        values_.resize(bytes_.size() / npu::size_of(type_));
        widen(type_, bytes_.data(), values_);
        return values_;
    }

private:
    TensorReader reader_;
    DType type_;
    std::span<const std::byte> bytes_;
    std::vector<double> values_;
};

double median_size(std::span<const double> values) {
    std::vector<double> sizes;
    for (const double value : values) {
        if (std::isfinite(value)) sizes.push_back(std::abs(value));
    }
    if (sizes.empty()) return 0;
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    return *middle;
}

class Rule {
public:
    Rule(DType type, const std::optional<Tolerance>& stated)
        : threshold_(type == DType::boolean ? 0 : threshold_of(type)),
          largest_(largest_finite(type)),
          allowed_(stated.value_or(usual_tolerance(type))) {}

    /// A result near 0 may be the difference of two of the size of its neighbours, or of the `usual` size.
    [[nodiscard]] double slack_at(std::span<const double> values, size_t index, double usual) const {
        constexpr size_t kReach = 8;
        const size_t first = index - std::min(index, kReach);
        const double nearby = median_size(values.subspan(first, std::min(2 * kReach, values.size() - first)));
        return 2 * threshold_ * std::max(nearby, std::min(usual, 1.0) / 16);
    }

    /// Against a number, an infinity counts as the largest one, to which it may have been rounded.
    [[nodiscard]] bool is_close(double value, double wanted, double slack) const {
        if (std::isnan(value) || std::isnan(wanted)) return std::isnan(value) && std::isnan(wanted);
        if (std::isinf(value) != std::isinf(wanted) && std::min(std::abs(value), std::abs(wanted)) == largest_)
            return false;  // One of the two saturates on purpose.
        const double bounded = std::clamp(wanted, -largest_, largest_);
        return value == wanted || std::abs(std::clamp(value, -largest_, largest_) - bounded) <=
                                      allowed_.absolute + allowed_.relative * std::abs(bounded) + slack;
    }

private:
    double threshold_;
    double largest_;
    Tolerance allowed_;
};

}  // namespace

Disagreement disagreement(const fs::path& output, const TensorFile& original, const std::optional<Tolerance>& tolerance,
                          const Excuses& excuses) {
    const DType type = part_of(original.dtype);
    const size_t size = npu::size_of(type);
    const Rule rule(type, tolerance);
    Block ours(output, type);
    Block theirs(original.path, type);
    Block golden(excuses.golden.empty() ? original.path : excuses.golden, type);
    Disagreement found;
    for (int64_t first = 0;; first += kBlockElements) {
        const auto our_bytes = ours.next();
        const auto their_bytes = theirs.next();
        golden.next();
        if (our_bytes.empty()) return found;
        if (std::memcmp(our_bytes.data(), their_bytes.data(), our_bytes.size()) == 0) continue;
        const auto got = ours.values();
        const auto had = theirs.values();
        const auto right = golden.values();
        const double usual = median_size(had);
        const auto differs = [&](size_t i) {
            // Doubles cannot tell all wide integers apart.
            if (!is_float(type) && !tolerance)
                return std::memcmp(&our_bytes[i * size], &their_bytes[i * size], size) != 0;
            if (rule.is_close(got[i], had[i], 0)) return false;
            const double slack = rule.slack_at(had, i, usual);
            if (rule.is_close(got[i], had[i], slack)) return false;
            if (std::isfinite(had[i]) && !std::isfinite(got[i])) return true;
            if (excuses.golden.empty()) return !excuses.inputs_are_finite || std::isfinite(had[i]);
            return !rule.is_close(got[i], right[i], slack) && rule.is_close(had[i], right[i], 0);
        };
        for (size_t i = 0; i < got.size(); ++i) {
            if (differs(i) && found.elements++ == 0) found = {1, first + static_cast<int64_t>(i), got[i], had[i]};
        }
    }
}

}  // namespace asctune
