#include "npu/checks/hazards.h"

#include <bit>

#include "npu/numerics/integers.h"

namespace asctune::npu {
namespace {

uint64_t buffer_bit(const Access& access) { return uint64_t{1} << (access.buffer % 64); }

}  // namespace

void Hazards::reset(bool vector_in_order) {
    vector_in_order_ = vector_in_order;
    now_.fill(1);
    known_ = {};
    last_access_ = {};
    for (auto& memory : histories_) {
        for (History& history : memory) history.count = history.read_buffers = history.written_buffers = 0;
    }
}

Clock Hazards::release(Pipe pipe) {
    Clock clock = known_[index_of(pipe)];
    clock[index_of(pipe)] = now_[index_of(pipe)]++;
    return clock;
}

void Hazards::acquire(Pipe pipe, const Clock& clock) {
    if (pipe != Pipe::scalar) return join(known_[index_of(pipe)], clock);
    // The scalar unit issues every instruction, so what it has waited for comes before all later ones.
    for (Clock& known : known_) join(known, clock);
}

Clock Hazards::drain() {
    const Clock clock = now_;
    known_.fill(clock);
    for (uint32_t& tick : now_) ++tick;
    return clock;
}

bool Hazards::keeps_order(const Access& access) const {
    return access.pipe == Pipe::scalar || access.pipe == Pipe::mte1 || (access.pipe == Pipe::vec && vector_in_order_);
}

std::optional<Conflict> Hazards::find(const Access& access, const Clock& known) const {
    using Ticks = uint32_t __attribute__((ext_vector_type(8)));
    using Flags = bool __attribute__((ext_vector_type(8)));
    uint32_t unordered = __builtin_bit_cast(
        uint8_t,
        __builtin_convertvector(load_as<Ticks>(&last_access_[memory_of(access)]) > load_as<Ticks>(&known), Flags));
    if (keeps_order(access)) unordered &= ~(1U << index_of(access.pipe));
    for (; unordered != 0; unordered &= unordered - 1) {
        const auto pipe = static_cast<size_t>(std::countr_zero(unordered));
        const History& history = histories_[memory_of(access)][pipe];
        const uint64_t buffers = history.written_buffers | (access.writes ? history.read_buffers : 0);
        if ((buffers & buffer_bit(access)) == 0) continue;
        for (size_t i = history.count, oldest = history.oldest(); i-- > oldest;) {
            const Access& earlier = history.ring[i % History::kLength];
            if (earlier.tick <= known[pipe]) break;
            if (!(earlier.writes || access.writes) || earlier.buffer != access.buffer) continue;
            // One pipe reads in order, so only its writes can be overtaken.
            if ((earlier.atomic && access.atomic) || (earlier.pipe == access.pipe && !earlier.writes)) continue;
            if (access.space != Space::gm && access.digest != 0 && access.digest == earlier.digest) continue;
            // One line that refills the same buffer, with nothing reading it in between, only discards data.
            if (earlier.pipe == Pipe::mte2 && access.pipe == Pipe::mte2 && earlier.site == access.site &&
                earlier.bytes.begin == access.bytes.begin)
                continue;
            if (const auto bytes = earlier.bytes.overlap(access.bytes)) return Conflict{earlier, *bytes};
        }
    }
    return std::nullopt;
}

void Hazards::add(const Access& access) {
    // A scalar load is over before the next instruction is issued.
    if (access.pipe == Pipe::scalar && !access.writes) return;
    constexpr size_t kLookBack = 8;
    History& history = histories_[memory_of(access)][index_of(access.pipe)];
    const uint32_t now = tick(access.pipe);
    if (uint32_t& newest = last_access_[memory_of(access)][index_of(access.pipe)]; newest != now) {
        newest = now;
    } else {
        for (size_t i = history.count, oldest = history.oldest(kLookBack); i-- > oldest;) {
            Access& earlier = history.ring[i % History::kLength];
            if (earlier.tick != now) break;
            if (earlier.absorb(access)) return;
        }
    }
    Access& entry = history.ring[history.count++ % History::kLength] = access;
    entry.tick = now;
    (access.writes ? history.written_buffers : history.read_buffers) |= buffer_bit(access);
}

}  // namespace asctune::npu
