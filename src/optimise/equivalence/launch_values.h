// The values that a site's quantities had at one launch.
#pragma once

#include <map>
#include <set>

#include "npu/abi/survey.h"
#include "src/support/text.h"

namespace asctune {

struct LaunchValue {
    using Kind = npu::NoteKind;

    Kind kind = Kind::integer;
    double value = 0;    ///< For a type its DType. For a pointer, or a structure's copy, the number of the allocation.
    int64_t offset = 0;  ///< Of a pointer in its allocation.
    int64_t filled_bytes = 0;  ///< The size of that allocation, if it holds data at the launch.

    bool operator==(const LaunchValue&) const = default;
};

struct LaunchValues {
    size_t site = SIZE_MAX;
    std::map<size_t, LaunchValue> values;  ///< By the quantity's place.
    uint32_t vector_cores = 0;             ///< Of the chip that it ran on.
    std::set<double> buffers_read;         ///< The allocations that a kernel of that run read.

    /// NaN if it was not noted.
    [[nodiscard]] double value_of(size_t quantity) const;
    [[nodiscard]] bool has(size_t quantity, LaunchValue::Kind kind) const;
    bool operator==(const LaunchValues&) const = default;
};

using Launches = std::vector<const LaunchValues*>;

/// In the order of the launches.
std::vector<LaunchValues> read_notes(const std::string& text);

/// NaN counts as the largest double, so that it equals itself.
std::set<double> values_of(size_t quantity, const Launches& launches);
/// Whether every launch has noted it as this kind.
bool is_always(size_t quantity, LaunchValue::Kind kind, const Launches& launches);
bool are_always_equal(size_t one, size_t other, const Launches& launches);

}  // namespace asctune
