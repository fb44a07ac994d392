// The vendor's rules for a kernel that lays out its own tensors, with no TPipe.
#pragma once

#include <array>

#include "npu/abi/types.h"

namespace asctune::npu {

class Core;

class StaticRules {
public:
    explicit StaticRules(Core& core) : core_(core) {}
    void begin_block();
    /// `unfinished` is a call that the scalar unit has not waited for, or null.
    void end_block(const Site* unfinished);

    void note_pipe() { has_pipe_ = true; }
    void note_event(int64_t event);
    /// The present call takes events from the TPipe.
    void need_pipe(const char* call);
    [[nodiscard]] bool apply() const;

private:
    static constexpr int64_t kFirstReservedEvent = 6;

    Core& core_;
    bool has_pipe_ = false;
    std::array<const Site*, 2> reserved_events_{};  ///< The first line that sets each.
};

}  // namespace asctune::npu
