#include "src/project/precision/mismatches.h"

#include <algorithm>
#include <optional>

namespace asctune {
namespace {

constexpr size_t kMostRuns = 1024;

/// A wrong element can be right by chance, so a pattern needs only most of its elements.
bool mostly(int64_t count, int64_t of) { return count * 10 >= of * 8; }

std::optional<Phrase> row_tails(const Mismatches& found, int64_t elements) {
    if (found.row_length == 0 || found.first_column == 0 || elements <= found.row_length) return std::nullopt;
    const int64_t tail = found.row_length - found.first_column;
    if (!mostly(found.count, tail * (elements / found.row_length))) return std::nullopt;
    return phrase("the tail of each row: the last {} of {} elements", "每行的尾部：{1} 个元素中的最后 {0} 个", tail,
                  found.row_length);
}

std::optional<Phrase> tile_parts(const Mismatches& found) {
    if (found.runs.size() < 3) return std::nullopt;
    const Mismatches::Run first = found.runs.front();
    const int64_t period = found.runs[1].end - first.end;
    const int64_t length = first.end - first.first;
    const auto in_step =
        std::ranges::count_if(found.runs, [&](const auto& run) { return (run.end - first.end) % period == 0; });
    if (period <= 2 || !mostly(in_step, std::ssize(found.runs))) return std::nullopt;
    if (first.end % period == 0) {
        return phrase("the tail of each tile: the last {} of every {} elements",
                      "每个 tile 的尾部：每 {1} 个元素的最后 {0} 个", length, period);
    }
    return phrase("the same part of each tile: {} of every {} elements, from offset {}",
                  "每个 tile 的相同位置：每 {1} 个元素中自偏移 {2} 起的 {0} 个", length, period, first.first % period);
}

std::optional<Phrase> one_stretch(const Mismatches& found, int64_t elements, uint32_t blocks) {
    const int64_t first = found.runs.front().first;
    const int64_t length = found.end - first;
    if (!mostly(found.count, length)) return std::nullopt;
    const int64_t share = (elements + std::max(blocks, 1U) - 1) / std::max(blocks, 1U);
    if (blocks > 1 && mostly(length, share) && mostly(share, length)) {
        return phrase("one core's share: block {} of {}, elements [{}, {})",
                      "单个核的数据：{1} 个核中的第 {0} 号，元素 [{2}, {3})", (first + length / 2) / share, blocks,
                      first, found.end);
    }
    if (found.end == elements)
        return phrase("the tail of the output: its last {} elements", "输出的尾部：最后 {} 个元素", length);
    return phrase("one stretch: elements [{}, {})", "连续区间：元素 [{}, {})", first, found.end);
}

}  // namespace

void Mismatches::add(int64_t index, double output, double reference) {
    if (count++ == 0) {
        first_output = output;
        first_reference = reference;
    }
    if (!runs.empty() && runs.back().end == index) {
        ++runs.back().end;
    } else if (runs.size() < kMostRuns) {
        runs.push_back({index, index + 1});
    }
    end = index + 1;
    if (row_length > 0) first_column = std::min(first_column, index % row_length);
}

Phrase place_of(const Mismatches& mismatches, int64_t elements, uint32_t blocks) {
    if (mismatches.count == 0)
        return {"a small error throughout, too large on average", "误差遍布整个输出，平均值超限"};
    if (mismatches.count * 100 >= elements * 98) return {"the whole output", "整个输出"};
    if (const auto place = row_tails(mismatches, elements)) return *place;
    if (const auto place = tile_parts(mismatches)) return *place;
    if (const auto place = one_stretch(mismatches, elements, blocks)) return *place;
    return phrase("scattered over elements [{}, {})", "分散在元素 [{}, {}) 中", mismatches.runs.front().first,
                  mismatches.end);
}

}  // namespace asctune
