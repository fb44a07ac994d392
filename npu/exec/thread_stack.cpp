#include "npu/exec/thread_stack.h"

#include <fmt/core.h>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

constexpr uint64_t kRegisterBytes = 4;
/// Assumed: a call keeps at least where it returns to.
constexpr uint64_t kCallBytes = 8;
/// Assumed: the least power of two with which 99 nested calls overflow the default stack, as they are documented to do.
constexpr uint64_t kDivergenceBytesOfCall = 16;

uint64_t registers_for(uint32_t launch_bound) {
    return launch_bound > 1024 ? 16 : launch_bound > 512 ? 32 : launch_bound > 256 ? 64 : 127;
}

}  // namespace

void ThreadStack::begin(const ThreadProgram& program, uint32_t launch_bound) {
    const uint64_t in_registers = std::min<uint64_t>(program.value_bytes, registers_for(launch_bound) * kRegisterBytes);
    bytes_ = uint64_t{program.variable_bytes} + program.value_bytes - in_registers;
    depth_ = 0;
    check(Core::site());
}

void ThreadStack::enter(uint32_t variable_bytes, const Site* site) {
    // The vendor's compiler may inline the outermost call.
    bytes_ += variable_bytes + (depth_++ > 0 ? kCallBytes : 0);
    check(site);
}

void ThreadStack::leave(uint32_t variable_bytes) { bytes_ -= variable_bytes + (--depth_ > 0 ? kCallBytes : 0); }

void ThreadStack::check(const Site* site) const {
    const ThreadStacks& stacks = core_.launch().launch.stacks;
    if (bytes_ > stacks.own) {
        core_.fault(FindingKind::capacity,
                    fmt::format("a thread needs at least {} bytes of stack, and has {}", bytes_, stacks.own),
                    "move large arrays to UB, call less deeply, or raise StackSize.simt_stack_size in the file that "
                    "aclInit reads",
                    site);
    } else if (depth_ * kDivergenceBytesOfCall > stacks.divergence) {
        core_.fault(
            FindingKind::capacity,
            fmt::format("{} nested calls overflow a warp's divergence stack of {} bytes", depth_, stacks.divergence),
            "use a loop in place of recursion, or raise StackSize.simt_divergence_stack_size in the file that "
            "aclInit reads",
            site);
    } else {
        return;
    }
    core_.halt();
}

}  // namespace asctune::npu
