#include "npu/exec/crashes.h"

#include <csignal>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;

void on_crash(int signal, siginfo_t* cause, void* /*context*/) {
    Core* const core = asctune_running.core;
    const bool was_sent = cause->si_code <= 0;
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
