// Sorting and merging of 8-byte (score, index) records, largest score first.
#include "npu/isa/stream.h"
#include "npu/numerics/float16.h"

namespace asctune::npu {
namespace {

constexpr LegalTypes kScores{kHalfAndFloat, kHalfAndFloat};
constexpr int64_t kRecordBytes = 8;

struct Record {
    Record() = default;
    Record(const Core& core, DType type, int64_t score_at, int64_t index_at) {
        const uint64_t score = load_bits(core.ub(score_at), size_of(type));
        bits = score | uint64_t{load_as<uint32_t>(core.ub(index_at))} << 32;
        key = type == DType::f16 ? half_to_float(static_cast<uint16_t>(score))
                                 : std::bit_cast<float>(static_cast<uint32_t>(score));
        if (core.shadow.any_undefined(score_at, size_of(type)))
            score_origin = core.shadow.origin(score_at, Core::site());
        if (core.shadow.any_undefined(index_at, 4)) index_origin = core.shadow.origin(index_at, Core::site());
    }

    /// NaN sorts first.
    [[nodiscard]] bool before(const Record& other) const {
        return key > other.key || (std::isnan(key) && !std::isnan(other.key));
    }

    uint64_t bits = 0;
    float key = 0;
    const Site* score_origin = nullptr;
    const Site* index_origin = nullptr;
};

void write(Core& core, int64_t at, std::span<const Record> records) {
    core.shadow.define(at, records.size() * kRecordBytes);
    const bool skipped = core.timing_only() && std::ranges::any_of(records, &Record::score_origin);
    if (skipped) core.shadow.forget(at, records.size() * kRecordBytes);
    for (const Record& record : records) {
        store_as(core.ub(at), record.bits);
        if (record.score_origin != nullptr) core.shadow.undefine(at, 4, record.score_origin);
        if (record.index_origin != nullptr) core.shadow.undefine(at + 4, 4, record.index_origin);
        at += kRecordBytes;
    }
}

std::vector<Record> merge_once(Core& core, const Merge& merge, std::array<int64_t, 4> starts) {
    std::array<uint32_t, 4> taken{};
    std::array<Record, 4> heads;
    const auto advance = [&](size_t list) {
        const int64_t at = starts[list] + taken[list] * kRecordBytes;
        if (taken[list] < merge.lengths[list]) heads[list] = Record(core, merge.type, at, at + 4);
    };
    for (size_t list = 0; list < merge.list_count; ++list) advance(list);
    std::vector<Record> merged;
    for (bool going = true; going;) {
        std::optional<size_t> best;
        for (size_t list = 0; list < merge.list_count; ++list) {
            if (taken[list] < merge.lengths[list] && (!best || heads[list].before(heads[*best]))) best = list;
        }
        if (!best) break;
        merged.push_back(heads[*best]);
        going = ++taken[*best] < merge.lengths[*best] || !merge.stop_when_exhausted;
        advance(*best);
    }
    uint64_t& counts = core.registers.results[static_cast<size_t>(VectorResult::merged_counts)] = 0;
    for (size_t list = 0; list < 4; ++list) counts |= uint64_t{taken[list]} << (16 * list);
    core.registers.results_unknown |=
        merge.stop_when_exhausted && core.timing_only() && std::ranges::any_of(merged, &Record::score_origin);
    return merged;
}

}  // namespace

void sort32(const char* name, const Ref& dst, const Ref& scores, const Ref& indices, DType type, int64_t repeats) {
    constexpr int64_t kGroup = 32;
    Instruction instruction(name, Pipe::vec);
    Core& core = instruction.core;
    if (!check_type(core, name, type, kScores) || !check_range(name, "repeat count", repeats, 0, UINT8_MAX)) return;
    const int64_t size = size_of(type);
    const int64_t scores_at = instruction.local(scores, Footprint::run(repeats * kGroup * size), {"score"});
    const int64_t indices_at = instruction.local(indices, Footprint::run(repeats * kGroup * 4), {"index"});
    const int64_t to = instruction.local(dst, Footprint::run(repeats * kGroup * kRecordBytes), kDestination);
    for (int64_t first = 0; instruction.allowed() && first < repeats * kGroup; first += kGroup) {
        std::array<Record, kGroup> records;
        for (int64_t i = 0; i < kGroup; ++i)
            records[i] = Record(core, type, scores_at + (first + i) * size, indices_at + (first + i) * 4);
        std::ranges::stable_sort(records, &Record::before);
        write(core, to + first * kRecordBytes, records);
    }
    instruction.issue(VectorWork{.cost = CostClass::sort, .repeats = static_cast<uint64_t>(repeats)});
}

void merge_sorted(const char* name, const Merge& merge) {
    Instruction instruction(name, Pipe::vec);
    Core& core = instruction.core;
    instruction.require(check_type(core, name, merge.type, kScores));
    int64_t step = 0;
    for (const uint32_t length : std::span(merge.lengths, merge.list_count)) step += length * kRecordBytes;
    std::array<int64_t, 4> starts{};
    for (size_t list = 0; list < merge.list_count; ++list) {
        starts[list] = instruction.local(merge.lists[list],
                                         Footprint::bursts(0, merge.lengths[list] * kRecordBytes, step, merge.repeats),
                                         {"source", false, kRecordBytes});
    }
    std::vector<Record> records;
    for (uint32_t repeat = 0; instruction.allowed() && repeat < merge.repeats; ++repeat) {
        std::ranges::copy(merge_once(core, merge, starts), std::back_inserter(records));
        for (int64_t& start : starts) start += step;
    }
    const int64_t to = instruction.local(merge.dst, Footprint::run(records.size() * kRecordBytes),
                                         {"destination", true, kRecordBytes});
    if (instruction.allowed() && !records.empty()) write(core, to, records);
    instruction.issue(VectorWork{.cost = CostClass::sort, .repeats = ceil_div<uint64_t>(records.size(), 32)});
}

}  // namespace asctune::npu
