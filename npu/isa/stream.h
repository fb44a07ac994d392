// Masks, repeats and strides, once for all memory-based instructions.
#pragma once

#include "npu/abi/vector.h"
#include "npu/exec/instruction.h"
#include "npu/isa/compute.h"

namespace asctune::npu {

/// An extent, resolved against the core's mask registers.
struct Walk {
    Walk(Instruction& instruction, const Extent& extent, uint32_t lanes);

    [[nodiscard]] bool is_last(uint64_t repeat) const { return repeat + 1 == repeats; }
    [[nodiscard]] const Bits& mask_at(uint64_t repeat) const { return is_last(repeat) ? last_mask : mask; }

    uint32_t lanes;  ///< In a whole repeat.
    uint64_t repeats = 0;
    Bits mask{};  ///< One bit for each lane.
    Bits last_mask{};
    bool contiguous = false;  ///< Strides do not apply.
    uint64_t count = 0;       ///< Of elements if only the last repeat is short; otherwise 0.
};

inline uint32_t lanes_per_repeat(DType a, DType b) {
    return 8 * kVectorBytes >> std::countr_zero(std::max(bits_per_element(a), bits_per_element(b)));
}

/// An operand bound to UB. It hands out each repeat as packed bytes.
class Stream {
public:
    Stream(Instruction& instruction, const Operand& operand, const Walk& walk, const Use& use);

    [[nodiscard]] bool in_memory() const { return kind_ == Operand::Kind::vector; }
    /// Whether the elements lie one after another, or it is the same value throughout.
    [[nodiscard]] bool linear() const { return linear_; }
    [[nodiscard]] int64_t offset() const { return offset_; }
    [[nodiscard]] std::byte* data() { return in_memory() ? core_.ub(offset_) : buffer_.data(); }
    [[nodiscard]] size_t step() const { return in_memory() ? repeat_bytes_ : 0; }
    [[nodiscard]] BankUse banks() const;
    /// From its first block to its last.
    [[nodiscard]] ByteRange span() const { return {offset_, offset_of(walk_.repeats - 1, 7) + kBlockBytes}; }

    /// Reports a block of this destination that lands on what a later block or repeat of `source` still has to read.
    void check_overlap(const char* call, const Stream& source) const;
    /// The same for this source, whose repeats each give `length` bytes of results, `step` apart from `begin`.
    void check_overwritten(const char* call, int64_t begin, int64_t length, int64_t step) const;
    /// Whether every repeat lies at the same place.
    [[nodiscard]] bool stands_still() const { return repeat_step_ == 0; }

    [[nodiscard]] bool any_undefined() const;
    const std::byte* read(uint64_t repeat);
    /// The active lanes of a repeat that hold nothing meaningful. If there are any, it sets `origin`.
    Bits undefined_lanes(uint64_t repeat, const Site*& origin) const;
    void write(uint64_t repeat, const std::byte* from, const Bits& undefined_lanes, const Site* origin);
    /// The same two, byte by byte.
    Bits undefined_bytes(uint64_t repeat, const Site*& origin) const;
    void write_bytes(uint64_t repeat, const std::byte* from, const Bits& undefined, const Site* origin);
    /// Marks everything as skipped.
    void forget();

private:
    void claim(Instruction& instruction, const Ref& at, const Use& use);
    [[nodiscard]] bool overtakes(const Stream& source) const;
    [[nodiscard]] bool overtakes_in_blocks(const Stream& source) const;
    /// The repeats as runs, if their blocks lie together.
    [[nodiscard]] Footprint rows() const;
    [[nodiscard]] Bits to_bytes(const Bits& lanes) const;
    [[nodiscard]] const Bits& bytes_at(uint64_t repeat) const { return walk_.is_last(repeat) ? last_bytes_ : bytes_; }
    [[nodiscard]] int64_t offset_of(uint64_t repeat, size_t block = 0) const {
        return offset_ + static_cast<int64_t>(repeat * repeat_step_ + block * block_step_);
    }

    Core& core_;
    const Walk& walk_;
    Operand::Kind kind_;
    DType type_;
    uint32_t repeat_bytes_;
    uint64_t block_step_;
    uint64_t repeat_step_;
    bool linear_ = true;
    int64_t offset_ = 0;
    Bits bytes_{};
    Bits last_bytes_{};
    Lanes buffer_;
};

void report_overlap(Core& core, const char* call, ByteRange bytes);

/// A result smaller than a block leaves the rest as padding, which programs copy out with it.
inline void define_to_block_end(Core& core, int64_t end) {
    core.shadow.define(end, round_up<int64_t>(end, kBlockBytes) - end);
}

}  // namespace asctune::npu
