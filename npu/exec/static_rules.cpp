#include "npu/exec/static_rules.h"

#include <fmt/core.h>

#include "npu/exec/core.h"

namespace asctune::npu {

void StaticRules::begin_block() {
    has_pipe_ = false;
    reserved_events_ = {};
}

bool StaticRules::apply() const { return !has_pipe_ && core_.buffers.has_static_tensors; }

void StaticRules::note_event(int64_t event) {
    const auto index = static_cast<uint64_t>(event - kFirstReservedEvent);
    if (index < reserved_events_.size() && reserved_events_[index] == nullptr) reserved_events_[index] = Core::site();
}

void StaticRules::need_pipe(const char* call) {
    if (has_pipe_) return;
    const std::string message =
        fmt::format("{} takes events from the TPipe on {}, and the kernel has none", call, core_.chip().name);
    const char* const fix = "construct a TPipe first, or build the step from calls that take no events";
    if (core_.is_3510()) {
        core_.warn(FindingKind::api_misuse, message, fix);
    } else {
        core_.report(FindingKind::api_misuse, message, fix);
    }
}

void StaticRules::end_block(const Site* unfinished) {
    if (!apply()) return;
    constexpr const char* kEventFix = "use events 0 to 5 with static tensors";
    const auto [six, seven] = reserved_events_;
    const bool compiler_takes_seven = core_.launch().launch.kernel->auto_sync && !core_.is_cube();
    if (six != nullptr)
        core_.warn(FindingKind::api_misuse, "event 6 is reserved, though not in use yet", kEventFix, six);
    if (seven != nullptr && compiler_takes_seven) {
        core_.report(FindingKind::api_misuse, "event 7 is the one with which the compiler synchronises", kEventFix,
                     seven);
    } else if (seven != nullptr) {
        core_.warn(FindingKind::api_misuse, "event 7 is reserved for the compiler's own synchronisation", kEventFix,
                   seven);
    }
    // The warning about a missing InitSocState also asks for this barrier.
    if (unfinished != nullptr && core_.lasting.is_initialised()) {
        core_.warn(FindingKind::api_misuse, "a kernel with static tensors ends while this call may still be at work",
                   "end it with PipeBarrier<PIPE_ALL>()", unfinished);
    }
}

}  // namespace asctune::npu
