// Ordering between the pipes of a core, and between cores.
#pragma once

#include "npu/abi/types.h"

namespace asctune::npu {

void set_flag(Pipe from, Pipe to, int64_t event);
void wait_flag(Pipe from, Pipe to, int64_t event);
void barrier(Pipe pipe);
/// As `barrier(Pipe::all)`, where library code has one.
void drain_pipes();
/// A set and its wait at once, as library code orders its own steps.
void order(Pipe from, Pipe to);
/// The same for an event that the vendor's call contains, and whose time is part of that call's.
void imply_order(Pipe from, Pipe to);
/// Says that the vendor's call takes events from the TPipe.
void need_pipe(const char* name);

/// The lowest event of this pair of pipes that is not taken.
int32_t free_event(Pipe from, Pipe to, bool take);
void release_event(Pipe from, Pipe to, int64_t event);

void lock_mutex(Pipe pipe, uint32_t id);
void unlock_mutex(Pipe pipe, uint32_t id);
uint8_t take_mutex();
void release_mutex(uint32_t mutex);

/// A meeting point of cores. The n-th wait of a core returns once `senders` cores have each signalled n times.
struct Channel {
    uint64_t key = 0;
    uint32_t senders = 1;
    uint32_t receivers = 1;
};
/// Signals once `pipe` has finished its earlier instructions.
void signal_cores(Pipe pipe, const Channel& channel);
/// Holds `pipe`. The scalar unit issues every instruction, so holding it holds all.
void await_cores(const char* name, const Channel& channel, Pipe pipe = Pipe::scalar);

/// The hardware's cross-core flags. Mode 0 joins all cores of one kind, 1 the vector cores of one block, and 2 and 4
/// a block's cube core with its vector cores.
void set_cross_core_flag(uint32_t mode, Pipe pipe, uint32_t flag);
/// Only dav-3510 heeds `pipe`.
void wait_cross_core_flag(uint32_t flag, uint32_t mode = 0, Pipe pipe = Pipe::scalar);
/// Notes that a hardware barrier takes some of those flags.
void take_barrier_flags(const char* name);
/// A barrier for the first `cores` vector cores (0: all of them), or for every core of the launch.
void sync_cores(bool vector_only, uint32_t cores, Pipe signalling = Pipe::all, Pipe waiting = Pipe::all);
/// Checks the block of a workspace that software synchronisation polls, which must have been cleared.
void check_polled_block(const char* name, uintptr_t address);

}  // namespace asctune::npu
