// Memory-based reductions.
#include "npu/isa/stream.h"

namespace asctune::npu {
namespace {

constexpr LegalTypes kReducible{kHalfAndFloat, kHalfAndFloat | (kIntegers & ~kBytes)};

/// The rest of a block that nothing has written is padding from now on.
void pad_block(Core& core, int64_t end) {
    if (end % kBlockBytes != 0 && core.shadow.origin(end, nullptr) == nullptr && !core.timing_only())
        define_to_block_end(core, end);
}

class Reduce {
public:
    Reduce(Instruction& instruction, Reduction reduction, ReduceScope scope, ReduceLayout layout, const Operand& dst,
           const Operand& src, const Extent& extent)
        : instruction_(instruction),
          core_(instruction.core),
          reduction_(reduction),
          scope_(scope),
          layout_(reduction == Reduction::sum || scope < ReduceScope::repeat ? ReduceLayout::value : layout),
          dst_(dst),
          type_(src.type),
          walk_(instruction, extent, kVectorBytes / size_of(type_)),
          source_(instruction, src, walk_, kSource),
          group_(scope == ReduceScope::pair    ? 2
                 : scope == ReduceScope::block ? kBlockBytes / size_of(type_)
                                               : walk_.lanes) {
        instruction.require(check_type(core_, instruction.name, type_, kReducible));
    }

    void run(const Operand& scratch) {
        if (walk_.repeats > 0) {
            if (scope_ == ReduceScope::all) {
                reduce_all(scratch);
            } else {
                reduce_repeats();
            }
        }
        VectorWork work{.cost = reduction_ == Reduction::sum ? CostClass::reduce_sum : CostClass::reduce_extreme,
                        .is_half = size_of(type_) == 2,
                        .repeats = walk_.repeats,
                        .reads = {source_.banks()}};
        if (scope_ == ReduceScope::pair) work.cost = CostClass::add;
        // The partial results take one more pass.
        work.passes = scope_ == ReduceScope::all && (walk_.repeats > 1 || core_.is_3510()) ? 2 : 1;
        instruction_.issue(work);
    }

private:
    [[nodiscard]] uint32_t result_bytes() const {
        if (layout_ == ReduceLayout::index) return std::max(4U, size_of(dst_.type));
        return size_of(dst_.type) * (layout_ == ReduceLayout::value ? 1 : 2);
    }

    /// A repeat with its masked-off lanes made neutral.
    void read_masked(uint64_t repeat, std::byte* into) {
        splat(into, identity_, size_of(type_));
        blend(into, source_.read(repeat), bytes_of(walk_.mask_at(repeat), size_of(type_)));
    }

    void put(int64_t offset, const std::byte* value, uint64_t index, const Site* undefined_from) {
        const uint32_t size = size_of(dst_.type);
        std::byte* const at = core_.ub(offset);
        if (layout_ == ReduceLayout::index) {
            store_bits(at, result_bytes(), index);
        } else {
            std::memcpy(at + (layout_ == ReduceLayout::index_value ? size : 0), value, size);
            if (layout_ != ReduceLayout::value)
                store_bits(at + (layout_ == ReduceLayout::index_value ? 0 : size), size, index);
        }
        if (undefined_from != nullptr) return core_.shadow.undefine(offset, result_bytes(), undefined_from);
        core_.shadow.define(offset, result_bytes());
    }

    void keep_in_register(const std::byte* value, uint64_t index, bool unknown) {
        auto& results = core_.registers.results;
        const VectorResult which = reduction_ == Reduction::sum ? VectorResult::sum : VectorResult::extreme;
        results[static_cast<size_t>(which)] = load_bits(value, size_of(dst_.type));
        results[static_cast<size_t>(VectorResult::extreme_index)] = index;
        core_.registers.results_unknown |= unknown && core_.timing_only();
    }

    void reduce_repeats() {
        const int64_t step = int64_t{dst_.repeat_stride} * (walk_.lanes / group_) * result_bytes();
        const auto results_in = [&](uint64_t repeat) {
            return int64_t{ceil_div(end_of_set(walk_.mask_at(repeat)), group_)};
        };
        const auto last = static_cast<int64_t>(walk_.repeats - 1);
        const Use use{"destination", true, size_of(dst_.type)};
        instruction_.local(dst_.at, Footprint::bursts(0, results_in(0) * result_bytes(), step, last), use);
        const int64_t offset = instruction_.local(dst_.at, {last * step, results_in(last) * result_bytes()}, use);
        if (!instruction_.allowed()) return;

        const uint32_t size = size_of(dst_.type);
        Lanes extremes;
        uint64_t extreme_index = 0;
        bool tainted = false;
        for (int64_t repeat = 0; repeat <= last; ++repeat) {
            Lanes values;
            Lanes results;
            read_masked(repeat, values.data());
            reduce_groups(reduction_, dst_.type, type_, results.data(), values.data(), walk_.lanes, group_);
            const Site* origin = nullptr;
            const Bits undefined = source_.undefined_lanes(repeat, origin);
            tainted |= any(undefined);
            const bool indexed = scope_ == ReduceScope::repeat && reduction_ != Reduction::sum;
            const uint64_t index = indexed ? index_of_extreme(type_, values.data(), walk_.lanes, results.data()) : 0;
            for (int64_t i = 0; i < results_in(repeat); ++i) {
                if (!any_in(walk_.mask_at(repeat).word, i * group_, group_)) continue;
                put(offset + repeat * step + i * result_bytes(), results.data() + i * size, index,
                    any_in(undefined.word, i * group_, group_) ? origin : nullptr);
            }
            pad_block(core_, offset + repeat * step + results_in(repeat) * result_bytes());
            if (scope_ != ReduceScope::repeat) continue;
            // The unit also keeps the result over all repeats.
            const uint64_t before = load_bits(extremes.data(), size);
            std::memcpy(extremes.data() + (repeat == 0 ? 0 : size), results.data(), size);
            if (repeat > 0) reduce_groups(reduction_, dst_.type, dst_.type, extremes.data(), extremes.data(), 2, 2);
            if (repeat == 0 || load_bits(extremes.data(), size) != before) extreme_index = repeat * walk_.lanes + index;
        }
        if (scope_ == ReduceScope::repeat) keep_in_register(extremes.data(), extreme_index, tainted);
    }

    void reduce_all(const Operand& scratch) {
        const bool sums_in_register = reduction_ == Reduction::sum && walk_.contiguous;
        if (scratch.kind == Operand::Kind::vector && !core_.is_3510() && !sums_in_register) {
            const uint64_t partial_bytes = walk_.repeats * size_of(type_) * (reduction_ == Reduction::sum ? 1 : 2);
            instruction_.local(scratch.at, Footprint::run(partial_bytes), {"work", true});
        }
        const int64_t offset =
            instruction_.local(dst_.at, Footprint::run(result_bytes()), {"destination", true, size_of(dst_.type)});
        if (!instruction_.allowed()) return;

        const Site* origin = nullptr;
        const bool tainted = source_.any_undefined();
        for (uint64_t repeat = 0; tainted && origin == nullptr && repeat < walk_.repeats; ++repeat)
            source_.undefined_lanes(repeat, origin);
        std::array<std::byte, 8> result{};
        uint64_t index = 0;
        if (!tainted || !core_.timing_only()) {
            const std::byte* data = source_.data();
            uint64_t count = walk_.count;
            std::vector<std::byte> packed;
            if (!source_.linear()) {
                packed.resize((walk_.repeats + 1) * kVectorBytes);
                for (uint64_t repeat = 0; repeat < walk_.repeats; ++repeat)
                    read_masked(repeat, &packed[repeat * kVectorBytes]);
                data = packed.data();
                count = walk_.repeats * walk_.lanes;
            }
            reduce_groups(reduction_, dst_.type, type_, result.data(), data, count, std::bit_ceil(count));
            if (layout_ != ReduceLayout::value) index = index_of_extreme(type_, data, count, result.data());
        }
        put(offset, result.data(), index, origin);
        pad_block(core_, offset + result_bytes());
        keep_in_register(result.data(), index, tainted);
    }

    Instruction& instruction_;
    Core& core_;
    Reduction reduction_;
    ReduceScope scope_;
    ReduceLayout layout_;
    const Operand& dst_;
    DType type_;
    Walk walk_;
    Stream source_;
    uint32_t group_;
    uint64_t identity_ = source_.linear() && scope_ == ReduceScope::all ? 0 : identity_of(reduction_, type_);
};

}  // namespace

void reduce(const char* name, Reduction reduction, ReduceScope scope, ReduceLayout layout, const Operand& dst,
            const Operand& src, const Extent& extent, const Operand& scratch) {
    Instruction instruction(name, Pipe::vec);
    Reduce(instruction, reduction, scope, layout, dst, src, extent).run(scratch);
}

void pad_results(const Ref& end) {
    Core& core = Core::current();
    pad_block(core, core.offset_of(end.address));
}

uint64_t vector_result(VectorResult which) {
    Core& core = Core::current();
    if (core.registers.results_unknown) std::_Exit(kExitNeedsFullRun);
    core.wait(Pipe::scalar, core.signal(Pipe::vec), "automatic wait");
    return core.registers.results[static_cast<size_t>(which)];
}

}  // namespace asctune::npu
