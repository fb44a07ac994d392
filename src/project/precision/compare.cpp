#include "src/project/precision/compare.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "src/project/cases/elements.h"

namespace asctune {
namespace {

constexpr double kRelativeFloor = 1e-7;
constexpr double kMaxOverMean = 10;

struct Limits {
    double threshold = 0;
    double small = 0;
    double small_error = 0;
    double cancelled = 0;
};

/// CANN-Bench compares booleans as it does floats.
bool is_integer(DType type) { return !is_float(type) && type != DType::boolean; }

Limits limits_of(DType type) {
    if (type == DType::f16) return {0x1p-10, 0x1p-11, 0x1p-16, 0x1p-5};
    if (type == DType::bf16) return {0x1p-7, 0x1p-8, 0x1p-16, 0x1p-3};
    return is_integer(type) ? Limits{} : Limits{0x1p-13, 0x1p-14, 0x1p-30, 0x1p-8};
}

struct Sums {
    double relative = 0;
    double relative_normal = 0;
    int64_t finite = 0;
    int64_t normal = 0;
    // Non-negative doubles order as their bits do, and an integer maximum vectorises.
    int64_t max_relative_bits = 0;
    int64_t max_absolute_bits = 0;
};

class Comparer {
public:
    Comparer(const TensorFile& reference, const std::optional<Tolerance>& tolerance, std::optional<double> threshold)
        : type_(reference.dtype), limits_(limits_of(type_)), tolerance_(tolerance) {
        result_.threshold = limits_.threshold = threshold.value_or(limits_.threshold);
        if (!tolerance_ && is_integer(type_) && limits_.threshold > 0) tolerance_ = {.absolute = limits_.threshold};
        result_.mismatches.row_length = reference.shape.size() > 1 ? reference.shape.back() : 0;
    }

    void add(std::span<const std::byte> output, std::span<const std::byte> reference) {
        const size_t size = npu::size_of(type_);
        const size_t count = std::min(output.size(), reference.size()) / size;
        widen(type_, output.data(), std::span(output_).first(count));
        widen(type_, reference.data(), std::span(reference_).first(count));
        const bool by_bits = limits_.threshold == 0 && !tolerance_;
        if (accumulate(count) || (by_bits && std::memcmp(output.data(), reference.data(), count * size) != 0)) {
            for (size_t i = 0; i < count; ++i) {
                const bool wrong = by_bits ? count_if(std::memcmp(&output[i * size], &reference[i * size], size) != 0,
                                                      result_.wrong_normal)
                                           : classify(output_[i], reference_[i]);
                if (wrong)
                    result_.mismatches.add(result_.elements + static_cast<int64_t>(i), output_[i], reference_[i]);
            }
        }
        result_.elements += static_cast<int64_t>(count);
    }

    Differences finish() {
        result_.mean_relative = sums_.relative / static_cast<double>(std::max<int64_t>(sums_.finite, 1));
        result_.mean_relative_normal = sums_.relative_normal / static_cast<double>(std::max<int64_t>(sums_.normal, 1));
        result_.max_relative = std::bit_cast<double>(sums_.max_relative_bits);
        result_.max_absolute = std::bit_cast<double>(sums_.max_absolute_bits);
        return result_;
    }

private:
    static bool count_if(bool wrong, int64_t& counter) {
        counter += wrong ? 1 : 0;
        return wrong;
    }

    /// Adds a block to the sums. Returns whether any element needs a closer look.
    bool accumulate(size_t count) {
#pragma clang fp reassociate(on)
        const double largest = largest_;
        const Limits limits = limits_;
        const Tolerance allowed = tolerance_.value_or(Tolerance{.relative = kMaxOverMean * limits.threshold});
        Sums sums = sums_;
        int64_t suspects = 0;
        for (size_t i = 0; i < count; ++i) {
            const double output = output_[i];
            const double reference = reference_[i];
            const double magnitude = std::min(std::abs(reference), largest);
            const double gap =
                std::abs(std::min(std::max(output, -largest), largest) - std::copysign(magnitude, reference));
            const bool comparable = gap <= std::numeric_limits<double>::max();
            const double absolute = comparable ? gap : 0;
            const double relative = comparable ? gap / (magnitude + kRelativeFloor) : 0;
            const bool normal = magnitude >= limits.small;
            sums.relative += relative;
            sums.relative_normal += normal ? relative : 0;
            sums.finite += comparable && std::min(std::abs(reference), std::abs(output)) <= largest ? 1 : 0;
            sums.normal += normal ? 1 : 0;
            sums.max_relative_bits = std::max(sums.max_relative_bits, std::bit_cast<int64_t>(relative));
            sums.max_absolute_bits = std::max(sums.max_absolute_bits, std::bit_cast<int64_t>(absolute));
            suspects += std::isnan(output) != std::isnan(reference) ? 1 : 0;
            suspects += gap > allowed.absolute + allowed.relative * magnitude ? 1 : 0;
            suspects += (normal ? 0 : gap) > limits.small_error ? 1 : 0;
        }
        sums_ = sums;
        return suspects > 0;
    }

    /// Counts a wrong element in its region. An infinity on one side counts as the largest finite value.
    bool classify(double output, double reference) {
        if (std::isnan(output) || std::isnan(reference)) {
            return count_if(std::isnan(output) != std::isnan(reference), result_.wrong_special);
        }
        if (std::isinf(output) && std::isinf(reference)) return count_if(output != reference, result_.wrong_special);
        const double magnitude = std::min(std::abs(reference), largest_);
        const double gap = std::abs(std::clamp(output, -largest_, largest_) - std::copysign(magnitude, reference));
        if (tolerance_) {
            return count_if(gap > tolerance_->absolute + tolerance_->relative * magnitude, result_.wrong_normal);
        }
        if (magnitude < limits_.small) return count_if(gap > limits_.small_error, result_.wrong_small);
        const bool cancelled = std::max(magnitude, std::abs(output)) < limits_.cancelled;
        return count_if(gap / (magnitude + kRelativeFloor) > kMaxOverMean * limits_.threshold,
                        cancelled ? result_.wrong_cancelled : result_.wrong_normal);
    }

    DType type_;
    double largest_ = std::max(largest_finite(type_), -lowest_finite(type_));
    Limits limits_;
    std::optional<Tolerance> tolerance_;
    std::vector<double> output_ = std::vector<double>(kBlockElements);
    std::vector<double> reference_ = std::vector<double>(kBlockElements);
    Sums sums_;
    Differences result_;
};

bool is_close(const Differences& differences) {
    return differences.mean_relative < differences.threshold &&
           differences.max_relative < kMaxOverMean * differences.threshold;
}

}  // namespace

double threshold_of(DType type) { return limits_of(type).threshold; }

Tolerance usual_tolerance(DType type) {
    return {.relative = kMaxOverMean * limits_of(type).threshold, .absolute = limits_of(type).small_error};
}

Differences measure_differences(const fs::path& output, const TensorFile& reference,
                                const std::optional<Tolerance>& tolerance, std::optional<double> threshold) {
    TensorReader outputs(output, reference.dtype);
    TensorReader references(reference.path, reference.dtype);
    Comparer comparer(reference, tolerance, threshold);
    for (auto block = outputs.next_block(); !block.empty(); block = outputs.next_block()) {
        comparer.add(block, references.next_block());
    }
    return comparer.finish();
}

Differences measure_peer(const fs::path& peer, const fs::path& output, const TensorFile& reference, double threshold) {
    const DType type = reference.dtype;
    const Limits limits = limits_of(type);
    const double largest = largest_finite(type);
    std::array readers = {TensorReader(peer, type), TensorReader(output, type), TensorReader(reference.path, type)};
    std::array<std::vector<double>, 3> blocks;
    const auto& [peers, outputs, references] = blocks;
    Differences result;
    do {
        for (size_t i = 0; i < blocks.size(); ++i) {
            const auto bytes = readers.at(i).next_block();
            blocks.at(i).resize(bytes.size() / npu::size_of(type));
            widen(type, bytes.data(), blocks.at(i));
        }
        for (size_t i = 0; i < std::min(peers.size(), outputs.size()); ++i) {
            if (std::isinf(outputs[i]) && std::isinf(references[i])) continue;
            const double expected = std::clamp(references[i], -largest, largest);
            const double gap = std::abs(peers[i] - expected);
            if (std::abs(expected) < limits.small) {
                result.wrong_small += gap > limits.small_error ? 1 : 0;
            } else if (gap / (std::abs(expected) + kRelativeFloor) > kMaxOverMean * threshold) {
                const bool cancelled = std::max(std::abs(expected), std::abs(outputs[i])) < limits.cancelled;
                ++(cancelled ? result.wrong_cancelled : result.wrong_normal);
            }
        }
    } while (!outputs.empty());
    return result;
}

bool passes_officially(const Differences& differences, DType type, const std::function<Differences()>& peer) {
    if (differences.threshold == 0 || is_integer(type)) return differences.mismatches.count == 0;
    if (differences.wrong_special > 0) return false;
    const auto within = [&](const Differences& other) {
        return differences.wrong_small <= 2 * std::max<int64_t>(other.wrong_small, 1) &&
               differences.wrong_cancelled <= 2 * std::max<int64_t>(other.wrong_cancelled, 1) &&
               differences.wrong_normal <= 2 * other.wrong_normal;
    };
    return is_close(differences) || within({}) || within(peer());
}

bool passes(const Differences& differences, DType type, const std::function<Differences()>& peer) {
    if (!is_float(type) || differences.threshold == 0) return differences.mismatches.count == 0;
    return (is_close(differences) || differences.mean_relative_normal < differences.threshold) &&
           passes_officially(differences, type, peer);
}

}  // namespace asctune
