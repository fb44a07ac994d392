// The cache through which threads reach global memory. Only the threads of its own core keep it up to date. It holds no
// data here, and as a card's choice of victims is not documented, a line stays until a thread drops it.
#pragma once

#include <map>

#include "npu/checks/core_races.h"

namespace asctune::npu {

class Core;

class ThreadCache {
public:
    explicit ThreadCache(Core& core) : core_(core) {}

    /// Reports bytes that were fetched earlier and may have been written since. With a scatter, `bytes` is its span.
    void load(const Allocation& allocation, const Footprint& bytes, const SharedScatter& scatter = nullptr);
    /// A thread's store goes through the cache, and leaves just its own bytes there.
    void store(const Allocation& allocation, const Footprint& bytes);
    /// A thread's write that passes the cache by. It leaves no old copy behind.
    void forget(const Allocation& allocation, const Footprint& bytes);
    /// A write of another pipe of this core.
    void note_write(const Access& write) {
        if (!buffers_.empty()) outdate(write);
    }
    void drop_line(const Allocation& allocation, int64_t offset);
    void drop_all() { buffers_.clear(); }

    /// Other ranks' writes land between SIMT functions and leave no log here, so they are known by the bytes they
    /// change.
    void end_function();
    void begin_function();

private:
    struct Copy {
        int64_t end = 0;
        Knowledge known;           ///< When it was made.
        uint32_t stored_tick = 0;  ///< If a store has made it.
        const Site* overwrite = nullptr;
        bool is_outdated = false;
    };
    /// Bytes that are cached, by their first.
    using Copies = std::map<int64_t, Copy>;

    struct Change {
        enum class Kind : uint8_t { fetch, store, overwrite, drop };

        Kind kind = Kind::fetch;
        Footprint bytes;
        SharedScatter scatter;
        Knowledge known;
        const Site* site = nullptr;
        uint32_t stored_tick = 0;
    };
    /// Most kernels never load what may be old, so changes are only listed until one does.
    struct Buffer {
        std::vector<uint64_t> early_lines;  ///< A bit for each that was fetched before any core wrote to the buffer.
        std::vector<Change> changes;
        size_t listed = 0;
        Copies copies;
        const Allocation* symmetric = nullptr;
        std::vector<std::pair<int64_t, std::vector<std::byte>>> images;  ///< What its copies held, between functions.
        std::optional<Knowledge> common;                                 ///< What was known at every change,
        bool is_mixed = false;  ///< unless that differs or another pipe has written.

        void note(const Knowledge& known);
    };

    [[nodiscard]] int64_t line_bytes() const;
    Buffer& buffer_of(const Allocation& allocation);
    void fetch_early(Buffer& buffer, const Allocation& allocation, const Footprint& bytes,
                     const Scatter* scatter) const;
    void add(Buffer& buffer, Change change) const;
    void apply_changes(Buffer& buffer) const;
    void apply(Copies& copies, const Change& change, ByteRange bytes) const;
    void check(const Copies& copies, const Allocation& allocation, ByteRange bytes);
    void outdate(const Access& write);

    Core& core_;
    std::map<uint32_t, Buffer> buffers_;  ///< By the allocation's index.
};

}  // namespace asctune::npu
