#include "npu/exec/crashes.h"

#include <csignal>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<bool (*)(const void*)> excuse_host = nullptr;

/// Device memory is protected while the host runs, and a kernel may reach it by an access that has no hook.
bool is_excused(const Core* core, const void* address) {
    if (core == nullptr) return excuse_host != nullptr && excuse_host.load()(address);
    GlobalMemory& memory = core->launch().memory;
    Allocation* const allocation = memory.find(reinterpret_cast<uintptr_t>(address));
    if (allocation == nullptr || !allocation->memory.contains(address)) return false;
    memory.open(*allocation);
    return true;
}

void on_crash(int signal, siginfo_t* cause, void* /*context*/) {
    Core* const core = asctune_running.core;
    const bool was_sent = cause->si_code <= 0;
    if (signal == SIGSEGV && !was_sent && is_excused(core, cause->si_addr)) return;
    if (core == nullptr || was_sent) {
        // On return, a faulting instruction runs again.
        ::sigaction(signal, &earlier_actions[signal], nullptr);
        if (was_sent) ::raise(signal);
        return;
    }
    if (signal == SIGFPE) {
        core->fault(FindingKind::api_misuse, "scalar code divides an integer by zero, at or after this line",
                    "check the tiling for a tile length or count of 0");
    } else {
        core->fault(FindingKind::out_of_bounds, "scalar code crashes on a bad address, at or after this line",
                    "check the indices of local arrays; gdb stops at the instruction");
    }
    core->halt();
}

}  // namespace

void on_host_fault(bool (*excuse)(const void*)) { excuse_host = excuse; }

void catch_kernel_crashes() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        struct sigaction action{};
        action.sa_sigaction = on_crash;
        // Halting a core leaves the handler without returning, so the signal must not stay blocked.
        action.sa_flags = SA_SIGINFO | SA_NODEFER;
        for (const int signal : {SIGFPE, SIGSEGV, SIGBUS}) ::sigaction(signal, &action, &earlier_actions[signal]);
    });
}

}  // namespace asctune::npu
