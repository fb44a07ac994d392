// One instruction on its way through the checks: it names what it touches, computes if it may, and is issued.
#pragma once

#include "npu/exec/core.h"

namespace asctune::npu {

struct Use {
    const char* role = "";
    bool writes = false;
    uint32_t alignment = kBlockBytes;
    bool atomic = false;
    uint64_t digest = 0;        ///< See Access.
    Space space = Space::ub;    ///< Where a local operand must lie.
    bool may_overread = false;  ///< The caller heeds GlobalPlace::end.
};
inline constexpr Use kSource{"source"};
inline constexpr Use kDestination{"destination", true};

/// Where a reference points in global memory.
struct GlobalPlace {
    Allocation* allocation = nullptr;
    int64_t offset = 0;
    int64_t end = INT64_MAX;  ///< Of the source, if a read goes a little past it. What lies behind is undefined.

    [[nodiscard]] std::byte* data() const { return allocation->memory.data() + offset; }
};

/// Check `bytes`, counted from `at`, against tensor, memory and alignment. They report a fault, and return nothing
/// if the access cannot be made at all.
std::optional<int64_t> locate_local(Core& core, const char* call, const Ref& at, const Footprint& bytes,
                                    const Use& use);
std::optional<GlobalPlace> locate_global(Core& core, const char* call, const Ref& at, const Footprint& bytes,
                                         const Use& use);

class Instruction {
public:
    Instruction(const char* name, Pipe pipe);

    /// The local offset of `at`. Meaningful only while `allowed()`.
    int64_t local(const Ref& at, const Footprint& bytes, const Use& use);
    GlobalPlace global(const Ref& at, const Footprint& bytes, const Use& use);

    /// Only for the race check: local bytes that no operand names.
    void touch(const Footprint& bytes, const Use& use);
    /// Notes the digest of the data that the latest operand is given.
    void set_digest(uint64_t digest) {
        if (staged_count_ > 0) staged_.entries[staged_count_ - 1].first.digest = digest;
    }

    [[nodiscard]] bool allowed() const { return allowed_; }
    void require(bool condition) { allowed_ = allowed_ && condition; }

    void issue(const VectorWork& work);
    [[gnu::always_inline]] void issue(Event event) {
        remember_staged();
        event.site = Core::site();
        event.name = name;
        event.pipe = pipe_;
        core.emit(event);
    }

    Core& core;
    const char* const name;

private:
    void stage(const Ref& at, const Footprint& bytes, const Use& use, const Allocation* allocation);
    void remember_staged();

    Pipe pipe_;
    bool allowed_ = true;
    /// Remembered only at issue, so that an instruction does not race with itself.
    union Staged {
        Staged() {}  // NOLINT(*-member-init, *-equals-default): most entries are never used.
        std::array<std::pair<Access, const Allocation*>, 37> entries;
    } staged_;
    size_t staged_count_ = 0;
};

}  // namespace asctune::npu
