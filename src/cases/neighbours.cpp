#include "src/cases/neighbours.h"

#include <algorithm>
#include <array>
#include <set>

#include "src/support/text.h"

namespace asctune {
namespace {

/// A new size for the first or the last axis: size * times / over + plus.
struct Move {
    bool last_axis;
    int64_t times;
    int64_t over;
    int64_t plus;
};

// Multiples and fractions come between the odd sizes, as many kernels only take sizes that their tiles divide.
constexpr std::array kMoves = {
    Move{true, 1, 1, 1},   Move{false, 0, 1, 3},  Move{true, 3, 2, 0},  Move{true, 0, 1, 7},
    Move{false, 1, 1, 1},  Move{false, 1, 2, 0},  Move{true, 1, 1, -1}, Move{false, 0, 1, 1},
    Move{false, 3, 1, 0},  Move{true, 1, 4, 0},   Move{true, 0, 1, 1},  Move{false, 0, 1, 67},
    Move{true, 1, 1, 256}, Move{false, 1, 16, 0}, Move{true, 2, 1, 0},  Move{false, 5, 4, 0}};

/// Whether `other` can only be the right factor of a matrix product with `lead`.
bool is_right_factor(const Shape& lead, const Shape& other) {
    return lead.size() >= 2 && other.size() >= 2 && other.end()[-2] == lead.back() && lead.back() != 1 &&
           lead.end()[-2] != lead.back();
}

/// Axes pair up from the right, as in broadcasting. The last is 1 from the right.
Case resized(Case result, size_t from_right, int64_t to) {
    const Shape lead = result.inputs.front().shape;
    const int64_t from = lead.end()[-static_cast<ptrdiff_t>(from_right)];
    for (TensorSpec& input : result.inputs) {
        if (input.shape.size() < from_right) continue;
        int64_t& size =
            input.shape[input.shape.size() - (from_right == 1 && is_right_factor(lead, input.shape) ? 2 : from_right)];
        if (size == from) size = to;
    }
    result.id = fmt::format("{} {}", result.shapes(), result.dtype());
    return result;
}

std::optional<Case> moved(const Case& origin, const Move& move) {
    const Shape& lead = origin.inputs.front().shape;
    if (lead.empty()) return std::nullopt;
    const int64_t to = (move.last_axis ? lead.back() : lead.front()) * move.times / move.over + move.plus;
    return to < 1 ? std::nullopt : std::optional(resized(origin, move.last_axis ? 1 : lead.size(), to));
}

/// For each dtype, the case nearest to a size that spans several cores and tiles and is still quick.
std::vector<const Case*> origins(const std::vector<Case>& cases) {
    constexpr int64_t kPreferredElements = 1 << 17;
    const auto distance = [](const Case& item) { return std::abs(item.elements() - kPreferredElements); };
    std::map<std::string, const Case*> nearest;
    for (const Case& item : cases) {
        if (item.inputs.empty()) continue;
        const Case*& chosen = nearest[item.dtype()];
        if (chosen == nullptr || distance(item) < distance(*chosen)) chosen = &item;
    }
    std::vector<const Case*> result;
    result.reserve(nearest.size());
    for (const auto& [dtype, item] : nearest) result.push_back(item);
    return result;
}

}  // namespace

Case with_long_rows(Case origin, int64_t length) {
    constexpr int64_t kRows = 3;
    const size_t rank = origin.inputs.front().shape.size();
    for (size_t from_right = 2; from_right <= rank; ++from_right)
        origin = resized(origin, from_right, from_right == 2 ? kRows : 1);
    return resized(origin, 1, length);
}

std::vector<Case> neighbouring_cases(const std::vector<Case>& cases, size_t limit) {
    std::set<std::string> seen;
    int64_t largest = 1 << 20;
    for (const Case& item : cases) {
        seen.insert(item.shapes() + item.dtype());
        largest = std::max(largest, item.elements());
    }
    const std::vector<const Case*> starts = origins(cases);
    std::vector<Case> neighbours;
    // The first pass spreads the moves over the dtypes; later passes give each move the other dtypes.
    for (size_t pass = 0; pass < starts.size(); ++pass) {
        for (size_t index = 0; index < kMoves.size() && neighbours.size() < limit; ++index) {
            const auto next = moved(*starts[(index + pass) % starts.size()], kMoves.at(index));
            if (next && next->elements() <= 3 * largest && seen.insert(next->shapes() + next->dtype()).second) {
                neighbours.push_back(*next);
            }
        }
    }
    return neighbours;
}

}  // namespace asctune
