// The entries of SIMT code, and what its calls do where the passes have not made them part of a thread's function.
#include <fmt/core.h>

#include "npu/abi/scalar.h"
#include "npu/exec/core.h"
#include "npu/exec/thread_block.h"

namespace asctune::npu {
namespace {

ThreadBlock& running_threads(const char* what) {
    Core& core = Core::current();
    if (core.runs_threads) return core.threads();
    core.fault(FindingKind::api_misuse, fmt::format("{} is used outside SIMT code", what),
               "move it into a __simt_vf__ function, and start that with asc_vf_call and a number of threads");
    core.halt();
}

[[noreturn]] void refuse_stop(const char* what) {
    running_threads(what);
    report_unsupported("barriers and warp operations in a recursive function or in one of another file");
}

}  // namespace

void run_threads(const ThreadProgram* program, const void* arguments, Dimensions threads, uint32_t launch_bound) {
    Core::current().threads().run(*program, arguments, threads, launch_bound, false);
}

}  // namespace asctune::npu

using namespace asctune::npu;  // NOLINT(google-build-using-namespace)

// Only so that the host's copy of a device function links.
extern "C" const Dimensions kNoThreadIndex __asm__("asctune_simt_thread_index"){};
extern "C" const Dimensions kNoBlockDim __asm__("asctune_simt_block_dim"){};
extern "C" const Dimensions kNoBlockIndex __asm__("asctune_simt_block_index"){};
extern "C" const Dimensions kNoGridDim __asm__("asctune_simt_grid_dim"){};

void asctune_simt_block(const ThreadProgram* program, const void* arguments, uint32_t launch_bound) {
    Core& core = Core::current();
    asctune_running.site = core.launch().launch.site;
    core.threads().run(*program, arguments, core.launch().launch.threads, launch_bound, true);
}

void* asctune_simt_reach(Window* window, void* address, uint64_t bytes, uint32_t traits, const Site* site,
                         const void* origin) {
    return Core::current().threads().memory.reach(
        {*window, bytes, std::bit_cast<AccessTraits>(traits), site, reinterpret_cast<uintptr_t>(origin)},
        reinterpret_cast<uintptr_t>(address));
}

void asctune_simt_move(Window* window, uint64_t bytes, uint32_t traits, const Site* site, const void* origin,
                       WarpOperands* operands, uint32_t lanes, uint64_t strays) {
    Core::current().threads().memory.move(
        {*window, bytes, std::bit_cast<AccessTraits>(traits), site, reinterpret_cast<uintptr_t>(origin)}, *operands,
        lanes, strays == 0 && lanes == UINT32_MAX);
}

void asctune_simt_map(float (*function)(float), float* values) {
    std::transform(values, values + kWarpLanes, values, function);
}

void asctune_simt_enter(uint32_t variable_bytes, const Site* site) {
    Core* const core = asctune_running.core;
    if (core != nullptr && core->runs_threads) core->threads().stack.enter(variable_bytes, site);
}

void asctune_simt_leave(uint32_t variable_bytes) {
    Core* const core = asctune_running.core;
    if (core != nullptr && core->runs_threads) core->threads().stack.leave(variable_bytes);
}

const ThreadProgram* asctune_simt_program(ThreadStep /*function*/) noexcept {
    report_unsupported("this way to start SIMT code");
}
bool asctune_is_in_thread() noexcept { return Core::current().runs_threads; }
uint32_t asctune_simt_launch_bound(void (* /*function*/)()) noexcept { return kMostThreads; }

const Dimensions* asctune_simt_variable(ThreadVariable which) noexcept {
    Core& core = Core::current();
    ThreadContext& context = core.threads().context;
    // Scalar code may read the two that describe the launch.
    if (!core.runs_threads) {
        const Launch& launch = core.launch().launch;
        context.block_index = {core.block() * launch.kernel->vector_cores_per_block + core.sub_block(), 0, 0};
        context.grid_dim = {launch.blocks * launch.kernel->vector_cores_per_block};
    }
    if (which == ThreadVariable::block_index) return &context.block_index;
    if (which == ThreadVariable::grid_dim) return &context.grid_dim;
    running_threads(which == ThreadVariable::block_dim ? "blockDim" : "threadIdx");
    return which == ThreadVariable::block_dim ? &context.block_dim : &context.indices[context.thread];
}

uint32_t asctune_simt_thread() noexcept { return running_threads("a lane's number").context.thread; }

void* asctune_simt_access(void* address, uint64_t bytes, uint32_t use) noexcept {
    const auto kind = static_cast<ThreadUse>(use & ~kUncached);
    if (kind <= ThreadUse::store && !asctune_is_in_thread())
        return asctune_raw_access(address, bytes, is_store(kind), Core::site());
    return running_threads("an atomic or a load of the SIMT API")
        .memory.reach_once(reinterpret_cast<uintptr_t>(address), bytes,
                           {.use = kind, .uncached = (use & kUncached) != 0});
}

uint64_t asctune_simt_exchange(uint64_t /*value*/, uint64_t /*request*/) noexcept {
    refuse_stop("a warp operation or a fence");
}
void asctune_simt_barrier() noexcept { refuse_stop("a barrier of threads"); }

long asctune_simt_clock() noexcept { return system_value(SystemValue::cycle); }  // NOLINT(google-runtime-int)
