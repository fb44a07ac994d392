// The space in UB that a high-level call works in.
#include <fmt/core.h>

#include "npu/checks/provenance.h"
#include "npu/isa/stream.h"

namespace asctune::npu {

void require_scratch(const char* name, int64_t least, int64_t given) {
    if (given < 0) return estimated_call(name, least);
    if (given >= least) return;
    Core::current().fault(
        FindingKind::capacity,
        fmt::format("{} needs a temporary buffer of at least {} bytes, but is given {}", name, least, given),
        "ask the call's Get...MaxMinTmpSize function on the host, and give it at least the minimum");
}

void clobber(const char* name, const Ref& at, int64_t bytes, int64_t step, int64_t count) {
    Instruction instruction(name, Pipe::vec);
    Core& core = instruction.core;
    const Footprint pieces = Footprint::bursts(0, bytes, step, count);
    const int64_t offset = instruction.local(at, pieces, {"temporary space", true});
    if (!instruction.allowed()) return;
    const Site* const mark = provenance(nullptr, Cause::scratch, Core::site());
    for (int64_t i = 0; i < pieces.count; ++i) core.shadow.undefine(offset + i * pieces.step, pieces.length, mark);
    // The time is part of the call's other instructions.
    instruction.issue(Event{});
}

}  // namespace asctune::npu
