// What all copies share: moving one run of bytes to or from global memory, with its state.
#pragma once

#include "npu/exec/instruction.h"

namespace asctune::npu {

inline Footprint footprint(const Transfer& transfer, int64_t step, uint64_t length) {
    return Footprint::bursts(0, static_cast<int64_t>(length), step, static_cast<int64_t>(transfer.bursts));
}

void read_run(LocalBytes local, int64_t to, Allocation& allocation, int64_t from, int64_t bytes);
/// Whether a copy may take all of these bytes as they are, with no look at their state run by run.
bool is_sound(const Allocation& allocation, const Footprint& bytes);
/// Combines with what is there, unless `atomic` is DType::other. Only then does it return the data's digest, and else
/// 0.
uint64_t write_run(Core& core, Allocation& allocation, int64_t to, LocalBytes local, int64_t from, int64_t bytes,
                   DType atomic);
void fill_run(LocalBytes local, int64_t at, int64_t bytes, uint64_t bits, uint32_t size, bool defined);
/// Fills the padding around a burst of `length` bytes.
void pad_burst(const Core& core, LocalBytes local, int64_t at, int64_t length, DType type, const Padding& padding);

/// The type in which copies to global memory now combine, or DType::other.
DType atomic_type(const Core& core);

void issue_copy(Instruction& instruction, const GlobalPlace& place, const Footprint& bytes, const Ref& at, bool writes,
                double least_cycles = 0);

}  // namespace asctune::npu
