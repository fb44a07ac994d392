// From asctune's shelf (Apache-2.0): the largest values of each line of a tile, in order, and where they stood.
// It follows registers.h or calls.h.
#pragma once

namespace asctune_shelf {

// A line's pitch is a power of 2, from 32. A record is a value and its index.
class Sorter {
    static constexpr uint32_t kGroup = 32;
    static constexpr uint32_t kRecord = 2;
    static constexpr uint32_t kMostCalls = 255;

public:
    __host__ __aicore__ inline Sorter(uint32_t& next, const Grid& grid)
        : largest_(grid.Full()),
          ramp_(next, grid.pitch),
          indices_(next, 1, largest_.Elements()),
          records_(next, 2, kRecord * largest_.Elements()) {}

    __aicore__ inline void Fill() const {
        const LocalTensor<int32_t> indices = indices_[0];
        ramp_.Fill();
        AscendC::Adds(indices, ramp_.Values(), 0, largest_.pitch);
        for (uint32_t have = largest_.pitch; have < largest_.Elements(); have *= 2) {
            AwaitVector();
            AscendC::Adds(indices[have], indices, 0, Least(have, largest_.Elements() - have));
        }
        AwaitVector();
    }

    // Overwrites the gaps between the lines of `keys`.
    __aicore__ inline void Sort(const LocalTensor<float>& values, const LocalTensor<int32_t>& places,
                                const LocalTensor<float>& keys, const Tile<Fold::Lanes>& tile) const {
        const Shape shape = tile.Full();
        Pad(keys, shape);
        Runs runs{0, shape.Elements() / kGroup, kGroup};
        for (uint32_t first = 0; first < runs.count; first += kMostCalls) {
            AscendC::Sort32(records_[0][first * kGroup * kRecord], keys[first * kGroup],
                            As<uint32_t>(indices_[0])[first * kGroup], Least(kMostCalls, runs.count - first));
        }
        AwaitVector();
        const uint32_t wanted = tile.Ranked().pitch;
        for (Shorten(runs, wanted); runs.count > shape.lines; Shorten(runs, wanted))
            Merge(runs, runs.count >= 4 * shape.lines ? 4 : 2);
        const AscendC::GatherMaskParams all(1, static_cast<uint16_t>(Parts(shape.lines * wanted * kRecord, kLanes)), 8,
                                            0);
        uint64_t count = 0;
        AscendC::GatherMask(values, records_[runs.slot], 1, false, 0, all, count);
        AscendC::GatherMask(places, As<int32_t>(records_[runs.slot]), 2, false, 0, all, count);
        AwaitVector();
    }

private:
    struct Runs {
        uint32_t slot;
        uint32_t count;
        uint32_t length;
    };

    __aicore__ inline static void Pad(const LocalTensor<float>& keys, const Shape& shape) {
        constexpr float kLeast = kNeutral<Op::Max, float>;
        if (shape.width == shape.pitch) return;
        const uint32_t first = shape.width / kGroup * kGroup;
        uint64_t lanes[2] = {UINT32_MAX & uint64_t{UINT32_MAX} << shape.width % kGroup, 0};
        const uint32_t together = shape.pitch <= 1024 ? kMostCalls : 1;
        for (uint32_t line = 0; line < shape.lines; line += together) {
            AscendC::Duplicate(keys[line * shape.pitch + first], kLeast, lanes, Least(together, shape.lines - line), 1,
                               together == 1 ? 0 : shape.pitch / 8);
        }
        for (uint32_t line = 0; first + kGroup < shape.pitch && line < shape.lines; ++line)
            AscendC::Duplicate(keys[line * shape.pitch + first + kGroup], kLeast, shape.pitch - first - kGroup);
        AwaitVector();
    }

    // Only the first records of a run can be among the first of its line.
    __aicore__ inline void Shorten(Runs& runs, uint32_t wanted) const {
        constexpr uint32_t kPerBlock = 4;
        if (runs.length <= wanted) return;
        const AscendC::DataCopyParams params(runs.count, wanted / kPerBlock, (runs.length - wanted) / kPerBlock, 0);
        AscendC::DataCopy(records_[1 - runs.slot], records_[runs.slot], params);
        AwaitVector();
        runs = {1 - runs.slot, runs.count, wanted};
    }

    // One call repeats only with four lists, so two runs count as their four halves.
    __aicore__ inline void Merge(Runs& runs, uint32_t ways) const {
        const uint16_t list = runs.length * ways / 4;
        const uint16_t lengths[4] = {list, list, list, list};
        const uint32_t merged = runs.count / ways;
        const uint32_t step = list * kRecord;
        for (uint32_t first = 0; first < merged; first += kMostCalls) {
            const LocalTensor<float> from = records_[runs.slot][first * 4 * step];
            AscendC::MrgSort(records_[1 - runs.slot][first * 4 * step],
                             AscendC::MrgSortSrcList<float>(from, from[step], from[2 * step], from[3 * step]),
                             AscendC::MrgSort4Info(lengths, false, 15, Least(kMostCalls, merged - first)));
        }
        AwaitVector();
        runs = {1 - runs.slot, merged, runs.length * ways};
    }

    Shape largest_;
    Ramp ramp_;
    Slots<int32_t> indices_;
    Slots<float> records_;
};

}  // namespace asctune_shelf
