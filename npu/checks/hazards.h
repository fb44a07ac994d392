// Finds accesses of one core that touch the same bytes and that nothing orders.
#pragma once

#include <optional>

#include "npu/checks/clock.h"
#include "npu/exec/footprint.h"

namespace asctune::npu {

struct Access {
    Footprint bytes;  ///< Local offsets, or offsets in the allocation.
    const Site* site = nullptr;
    uint32_t buffer = 0;  ///< The allocation's index, in global memory.
    uint32_t tick = 0;
    Space space = Space::ub;
    Pipe pipe = Pipe::scalar;
    bool writes = false;
    bool is_tensor = false;
    bool atomic = false;
    bool cached = false;  ///< A scalar store to global memory, which is written back as a whole line.
    uint32_t digest = 0;  ///< Of the data of a short copy to global memory or of a fill, or 0.

    /// Grows to include a later access from the same line.
    [[gnu::always_inline]] bool absorb(const Access& next) {
        const bool grew = site == next.site && buffer == next.buffer && writes == next.writes &&
                          atomic == next.atomic && pipe == next.pipe && bytes.absorb(next.bytes);
        if (grew) digest = 0;
        return grew;
    }
};

struct Conflict {
    Access earlier;
    ByteRange bytes;
};

class Hazards {
public:
    /// `vector_in_order`: the hardware keeps vector instructions from overtaking each other.
    void reset(bool vector_in_order);

    /// What is over once `pipe` has finished its instructions so far.
    Clock release(Pipe pipe);
    void acquire(Pipe pipe, const Clock& clock);
    /// Orders everything so far before everything later.
    Clock drain();

    [[nodiscard]] uint32_t tick(Pipe pipe) const { return now_[index_of(pipe)]; }
    [[nodiscard]] std::optional<Conflict> find(const Access& access) const {
        return find(access, known_[index_of(access.pipe)]);
    }
    /// For an access that only `known` is ordered before.
    [[nodiscard]] std::optional<Conflict> find(const Access& access, const Clock& known) const;
    /// It gets its pipe's present tick.
    void add(const Access& access);

private:
    /// A pipe's recent accesses, oldest first. A fault in a loop recurs, so forgetting old ones loses little.
    struct History {
        static constexpr size_t kLength = 128;
        size_t count = 0;
        uint64_t read_buffers = 0;
        uint64_t written_buffers = 0;
        std::array<Access, kLength> ring;

        [[nodiscard]] size_t oldest(size_t most = kLength) const { return count - std::min(count, most); }
    };

    static size_t memory_of(const Access& access) { return access.space == Space::gm ? 0 : 1; }
    [[nodiscard]] bool keeps_order(const Access& access) const;

    bool vector_in_order_ = false;
    Clock now_{};
    std::array<Clock, 2> last_access_{};  ///< By memory, the tick of each pipe's newest entry.
    std::array<Clock, kPipeCount> known_{};
    std::array<std::array<History, kPipeCount>, 2> histories_;
};

}  // namespace asctune::npu
