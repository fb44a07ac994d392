#include "npu/isa/stream.h"

#include <fmt/core.h>

namespace asctune::npu {
namespace {

uint64_t checked_repeats(Instruction& instruction, const Extent& extent) {
    if (extent.repeats >= 0 && extent.repeats <= extent.most_repeats) return extent.repeats;
    const auto wrapped = static_cast<uint8_t>(extent.repeats);
    instruction.core.fault(
        FindingKind::api_misuse,
        fmt::format("the repeat count of {} is {}, but the limit is {}; the card would run {} repeats",
                    instruction.name, extent.repeats, extent.most_repeats, wrapped),
        "split the call, or use the form that takes an element count");
    return wrapped;
}

void prepare_mask(Instruction& instruction, const Extent& extent, uint32_t lanes, bool counter_mode) {
    using Kind = Extent::Kind;
    Core& core = instruction.core;
    const auto set_mask = [&](uint64_t high, uint64_t low) {
        core.registers.mask_high = high;
        core.registers.mask_low = low;
        core.lasting.set_mask_in_passing(Core::site());
    };
    core.lasting.rely_on(Lasting::control, instruction.name);
    if (extent.kind == Kind::strided_count || (extent.kind == Kind::contiguous && core.is_3510())) return;
    if (extent.kind == Kind::contiguous) {
        // On this chip the count forms use counter mode, and leave the defaults behind.
        core.lasting.settle(Lasting::mask_mode);
        core.registers.control &= ~control::kCounterMode;
        return set_mask(~uint64_t{0}, ~uint64_t{0});
    }
    core.lasting.rely_on(Lasting::mask_mode, instruction.name);
    if (extent.kind == Kind::mask_register) return core.lasting.rely_on(Lasting::mask, instruction.name);
    if (extent.kind == Kind::lanes && !counter_mode) {
        instruction.require(check_range(instruction.name, "mask", static_cast<int64_t>(extent.low), 0, lanes));
        return set_mask(first_bits(extent.low).word[1], low_bits(extent.low));
    }
    set_mask(extent.high, extent.low);
    if (core.is_3510() && !counter_mode && lanes == kVectorBytes) {
        // A mask for bytes is too wide for the register, so the scalar unit hands it over through UB.
        core.imply(Pipe::vec, Pipe::scalar);
        core.imply(Pipe::scalar, Pipe::vec);
    }
}

}  // namespace

Walk::Walk(Instruction& instruction, const Extent& extent, uint32_t lanes) : lanes(lanes) {
    using Kind = Extent::Kind;
    const CoreRegisters& registers = instruction.core.registers;
    const bool counter_mode = (registers.control & control::kCounterMode) != 0;
    contiguous = extent.kind == Kind::contiguous;
    prepare_mask(instruction, extent, lanes, counter_mode);

    const Bits whole = first_bits(lanes);
    if (contiguous || extent.kind == Kind::strided_count || counter_mode) {
        count = contiguous || extent.kind == Kind::strided_count ? extent.low : registers.mask_low;
        instruction.require(check_range(instruction.name, "count", static_cast<int64_t>(count), 0, INT32_MAX));
        if (!instruction.allowed()) count = 0;
        repeats = (count + lanes - 1) >> std::countr_zero(lanes);
        last_mask = count == repeats * lanes ? whole : first_bits(count - (repeats - 1) * lanes);
        mask = repeats > 1 ? whole : last_mask;
        return;
    }
    last_mask = mask =
        whole & (extent.kind == Kind::lanes ? first_bits(extent.low) : Bits{{registers.mask_low, registers.mask_high}});
    repeats = instruction.allowed() && any(mask) ? checked_repeats(instruction, extent) : 0;
    if (!any(mask ^ whole)) count = repeats * lanes;
}

Stream::Stream(Instruction& instruction, const Operand& operand, const Walk& walk, const Use& use)
    : core_(instruction.core),
      walk_(walk),
      kind_(operand.kind),
      type_(operand.type),
      repeat_bytes_(walk.lanes * bits_per_element(type_) / 8),
      block_step_(uint64_t{walk.contiguous ? 1 : operand.block_stride} * kBlockBytes),
      repeat_step_(walk.contiguous ? repeat_bytes_ : uint64_t{operand.repeat_stride} * kBlockBytes) {
    if (kind_ == Operand::Kind::none || walk.repeats == 0) return;
    if (kind_ == Operand::Kind::immediate) {
        splat(buffer_.data(), operand.bits, size_of(type_));
    } else if (kind_ == Operand::Kind::first_element) {
        offset_ = instruction.local(operand.at, Footprint::run(size_of(type_)), {use.role, false, size_of(type_)});
        splat(buffer_.data(), load_bits(core_.ub(offset_), size_of(type_)), size_of(type_));
    } else {
        if (walk.repeats > 1 && !walk.contiguous) core_.cut_strides.use(core_, operand.repeat_stride);
        if (use.writes && block_step_ == 0) block_step_ = kBlockBytes;
        linear_ = walk.count > 0 && block_step_ == kBlockBytes && (walk.repeats == 1 || repeat_step_ == repeat_bytes_);
        if (walk.count > 0) {
            last_bytes_ = first_bits(
                ceil_div<uint64_t>((walk.count - (walk.repeats - 1) * walk.lanes) * bits_per_element(type_), 8));
            bytes_ = walk.repeats > 1 ? first_bits(repeat_bytes_) : last_bytes_;
        } else {
            bytes_ = to_bytes(walk.mask);
            last_bytes_ = to_bytes(walk.last_mask);
        }
        claim(instruction, operand.at, use);
    }
}

void Stream::claim(Instruction& instruction, const Ref& at, const Use& use) {
    if (linear_) {
        offset_ =
            instruction.local(at, Footprint::run(ceil_div<uint64_t>(walk_.count * bits_per_element(type_), 8)), use);
        return;
    }
    const auto repeats = static_cast<int64_t>(walk_.repeats);
    const auto step = static_cast<int64_t>(repeat_step_);
    const auto claim_bytes = [&](int64_t begin, int64_t end, int64_t count) {
        offset_ = instruction.local(at, Footprint::bursts(begin, end - begin, step, count), use);
    };
    if (block_step_ == kBlockBytes) {
        const bool short_last = any(bytes_ ^ last_bytes_);
        claim_bytes(first_set(bytes_), end_of_set(bytes_), repeats - (short_last ? 1 : 0));
        if (short_last) claim_bytes(step * (repeats - 1), step * (repeats - 1) + end_of_set(last_bytes_), 1);
        return;
    }
    for (size_t block = 0; block < 8; ++block) {
        const uint32_t active = block_of(bytes_, block);
        const auto start = static_cast<int64_t>(block * block_step_);
        // Without a stride, a block that has no bytes or repeats beyond those of the first adds nothing.
        if (active == 0 || (block_step_ == 0 && block > 0 && (active & ~block_of(bytes_ & last_bytes_, 0)) == 0))
            continue;
        claim_bytes(start + std::countr_zero(active), start + std::bit_width(active),
                    repeats - (block_of(last_bytes_, block) == 0 ? 1 : 0));
    }
}

Bits Stream::to_bytes(const Bits& lanes) const {
    return is_four_bit(type_) ? lanes_of(lanes, 2) : bytes_of(lanes, size_of(type_));
}

BankUse Stream::banks() const {
    if (!in_memory()) return {};
    return {static_cast<uint32_t>(offset_), static_cast<uint32_t>(block_step_ / kBlockBytes),
            ceil_div(end_of_set(bytes_), kBlockBytes)};
}

bool Stream::overtakes(const Stream& source) const {
    if (!source.in_memory() || !in_memory()) return false;
    const bool is_alike = repeat_bytes_ == source.repeat_bytes_;
    if (!linear_ || !source.linear_) {
        const auto [begin, end] = span();
        if (begin >= source.span().end || source.offset_ >= end) return false;
        const bool in_place = is_alike && offset_ == source.offset_ && block_step_ == source.block_step_ &&
                              repeat_step_ == source.repeat_step_;
        const uint64_t reach = (end_of_set(bytes_) - 1) / kBlockBytes * block_step_ + kBlockBytes;
        if (in_place && (walk_.repeats == 1 || repeat_step_ >= reach)) return false;
        if (block_step_ == kBlockBytes && source.block_step_ == kBlockBytes && !rows().overlap(source.rows()))
            return false;
        return overtakes_in_blocks(source);
    }
    if (offset_ <= source.offset_ && repeat_bytes_ <= source.repeat_bytes_) return false;
    const int64_t source_end = source.offset_ + static_cast<int64_t>(walk_.count * bits_per_element(source.type_) / 8);
    if (offset_ >= source_end || offset_of(walk_.repeats) <= source.offset_) return false;
    if (is_alike) return true;
    for (uint64_t repeat = 1; repeat < walk_.repeats; ++repeat) {
        if (offset_of(repeat) > source.offset_of(repeat)) return true;
    }
    return false;
}

Footprint Stream::rows() const {
    return Footprint::bursts(offset_, end_of_set(bytes_), static_cast<int64_t>(repeat_step_),
                             static_cast<int64_t>(walk_.repeats));
}

bool Stream::overtakes_in_blocks(const Stream& source) const {
    // For each block of the destination's span, the bytes that are written so far.
    thread_local std::vector<uint32_t> written;
    const auto [begin, end] = span();
    written.assign((std::min<int64_t>(end, kLocalWindowBytes) - begin) / kBlockBytes + 1, 0);
    const auto index_at = [&, first = begin](int64_t offset) {
        return static_cast<uint64_t>(offset - first) / kBlockBytes;
    };
    // Blocks of different widths hold different lanes, so there a whole repeat is read before any of it is written.
    const size_t together = repeat_bytes_ == source.repeat_bytes_ ? 1 : 8;
    for (uint64_t repeat = 0; repeat < walk_.repeats; ++repeat) {
        for (size_t first = 0; first < 8; first += together) {
            for (size_t block = first; block < first + together; ++block) {
                const uint64_t index = index_at(source.offset_of(repeat, block));
                if (index < written.size() && (written[index] & block_of(source.bytes_at(repeat), block)) != 0)
                    return true;
            }
            for (size_t block = first; block < first + together; ++block) {
                const uint64_t index = index_at(offset_of(repeat, block));
                if (index < written.size()) written[index] |= block_of(bytes_at(repeat), block);
            }
        }
    }
    return false;
}

void Stream::check_overlap(const char* call, const Stream& source) const {
    if (walk_.repeats > 0 && overtakes(source)) report_overlap(core_, call, {offset_, offset_ + repeat_bytes_});
}

void Stream::check_overwritten(const char* call, int64_t begin, int64_t length, int64_t step) const {
    const auto repeats = static_cast<int64_t>(walk_.repeats);
    if (!in_memory() || repeats < 2 || !Footprint::bursts(begin, length, step, repeats).overlap(span())) return;
    for (int64_t repeat = 1; repeat < repeats; ++repeat) {
        const Footprint written = Footprint::bursts(begin, length, step, repeat);
        if (begin >= offset_of(repeat, 7) + kBlockBytes || written.end() <= offset_of(repeat)) continue;
        for (size_t block = 0; block < 8; ++block) {
            const uint32_t active = block_of(bytes_at(repeat), block);
            const int64_t start = offset_of(repeat, block);
            const ByteRange read{start + std::countr_zero(active), start + std::bit_width(active)};
            if (active != 0 && written.overlap(read)) return report_overlap(core_, call, read);
        }
    }
}

void report_overlap(Core& core, const char* call, ByteRange bytes) {
    Finding& finding = core.report(
        FindingKind::api_misuse,
        fmt::format("the destination of {} overlaps a source, and overwrites elements before they are read", call),
        "use a separate destination, or the very same address and strides with elements that are no wider");
    core.place_in_ub(finding, bytes);
}

bool Stream::any_undefined() const {
    if (kind_ == Operand::Kind::first_element) return core_.shadow.any_undefined(offset_, size_of(type_));
    if (!in_memory() || walk_.repeats == 0) return false;
    if (linear_)
        return core_.shadow.any_undefined(offset_, ceil_div<uint64_t>(walk_.count * bits_per_element(type_), 8));
    // One look at the whole span settles most cases. The last repeat may end well before it.
    const auto [begin, end] = span();
    if (end <= kLocalWindowBytes && !core_.shadow.any_undefined(begin, end - begin)) return false;
    const Site* origin = nullptr;
    for (uint64_t repeat = 0; repeat < walk_.repeats; ++repeat) {
        if (any(undefined_lanes(repeat, origin))) return true;
    }
    return false;
}

const std::byte* Stream::read(uint64_t repeat) {
    if (!in_memory()) return buffer_.data();
    if (block_step_ == kBlockBytes) return core_.ub(offset_of(repeat));
    for (size_t block = 0; block < 8; ++block) {
        const std::byte* const from = core_.ub(block_of(bytes_at(repeat), block) != 0 ? offset_of(repeat, block) : 0);
        std::memcpy(buffer_.data() + block * kBlockBytes, from, kBlockBytes);
    }
    return buffer_.data();
}

Bits Stream::undefined_lanes(uint64_t repeat, const Site*& origin) const {
    if (!in_memory()) {
        if (!any_undefined()) return kNoBits;
        origin = core_.shadow.origin(offset_, Core::site());
        return walk_.mask_at(repeat);
    }
    const Bits bytes = undefined_bytes(repeat, origin);
    if (!any(bytes)) return kNoBits;
    return is_four_bit(type_) ? bytes_of(bytes, 2) : lanes_of(smear(bytes, size_of(type_)), size_of(type_));
}

Bits Stream::undefined_bytes(uint64_t repeat, const Site*& origin) const {
    if (!in_memory()) return to_bytes(undefined_lanes(repeat, origin));
    Bits bytes{};
    if (block_step_ == kBlockBytes) {
        bytes = core_.shadow.get(offset_of(repeat));
    } else {
        for (size_t block = 0; block < 8; ++block) {
            if (block_of(bytes_at(repeat), block) == 0) continue;
            bytes.word[block / 2] |= uint64_t{block_of(core_.shadow.get(offset_of(repeat, block)), 0)}
                                     << (block % 2 * kBlockBytes);
        }
    }
    bytes = bytes & bytes_at(repeat);
    if (any(bytes)) origin = core_.shadow.origin(offset_of(repeat, first_set(bytes) / kBlockBytes), Core::site());
    return bytes;
}

void Stream::write(uint64_t repeat, const std::byte* from, const Bits& undefined_lanes, const Site* origin) {
    write_bytes(repeat, from, any(undefined_lanes) ? to_bytes(undefined_lanes) : kNoBits, origin);
}

void Stream::write_bytes(uint64_t repeat, const std::byte* from, const Bits& undefined, const Site* origin) {
    if (block_step_ == kBlockBytes && all(bytes_at(repeat) & ~undefined)) {
        std::memcpy(core_.ub(offset_of(repeat)), from, kVectorBytes);
        return core_.shadow.put_whole(offset_of(repeat), kNoBits);
    }
    if (block_step_ == kBlockBytes) {
        blend(core_.ub(offset_of(repeat)), from, bytes_at(repeat));
        return core_.shadow.put(offset_of(repeat), undefined, bytes_at(repeat), origin);
    }
    for (size_t block = 0; block < 8; ++block) {
        const Bits mask{{block_of(bytes_at(repeat), block)}};
        if (!any(mask)) continue;
        blend(core_.ub(offset_of(repeat, block)), from + block * kBlockBytes, mask);
        core_.shadow.put(offset_of(repeat, block), {{block_of(undefined, block)}}, mask, origin);
    }
}

void Stream::forget() {
    if (linear_) return core_.shadow.forget(offset_, ceil_div<uint64_t>(walk_.count * bits_per_element(type_), 8));
    for (uint64_t repeat = 0; repeat < walk_.repeats; ++repeat) write(repeat, core_.ub(), kAllBits, nullptr);
}

void set_vector_mask(uint64_t high, uint64_t low) {
    Core& core = Core::current();
    core.lasting.set(Lasting::mask);
    core.registers.mask_high = high;
    core.registers.mask_low = low;
}

int64_t mask_count() {
    const CoreRegisters& registers = Core::current().registers;
    return (registers.control & control::kCounterMode) != 0 ? int64_t{static_cast<uint32_t>(registers.mask_low)} : -1;
}

void set_counter_mode(bool counter) {
    Core& core = Core::current();
    core.lasting.set(Lasting::mask_mode);
    uint64_t& bits = core.registers.control;
    bits = counter ? bits | control::kCounterMode : bits & ~control::kCounterMode;
}

}  // namespace asctune::npu
