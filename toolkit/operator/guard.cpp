#include "toolkit/operator/guard.h"

#include <fmt/format.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstring>

#include "op_common/log.h"

namespace asctune::runner {
namespace {

constexpr size_t kMostComparisons = 96;
constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGVTALRM};
/// Beside the numbers of signals.
constexpr int kDividesByZero = 1000;

struct Watch {
    Trace trace;
    uint64_t most_steps = 0;
    const npu::BranchSite* last = nullptr;
    const char* condition = "";
    sigjmp_buf escape{};
};

Watch* watch = nullptr;

void on_signal(int number) {
    if (watch != nullptr) ::siglongjmp(watch->escape, number);
    if (number != SIGVTALRM) std::signal(number, SIG_DFL);
}

void catch_signals() {
    static std::array<char, 1 << 16> stack;  // The program's own may be what has overflowed.
    const stack_t spare{.ss_sp = stack.data(), .ss_size = stack.size()};
    ::sigaltstack(&spare, nullptr);
    for (const int number : kSignals) {
        struct sigaction action{};
        action.sa_handler = on_signal;
        action.sa_flags = SA_ONSTACK | SA_NODEFER;
        ::sigaction(number, &action, nullptr);
    }
}

/// An array that overflows on the stack runs into this room, and not into our own frames.
[[gnu::noinline]] bool call_apart(const std::function<bool()>& code) {
    std::array<volatile char, 1 << 14> room;
    room.front() = 0;
    try {
        return code();
    } catch (const std::exception& error) {
        watch->trace.complaint.message = fmt::format("throws an exception: {}", error.what());
    }
    ::siglongjmp(watch->escape, SIGABRT);
}

void note_stop(Watch& stopped, int cause) {
    Trace& trace = stopped.trace;
    trace.status = cause == SIGVTALRM ? Status::loops : Status::crashes;
    Complaint complaint{.message = cause == SIGVTALRM        ? "does not end"
                                   : cause == kDividesByZero ? "divides by zero"
                                   : trace.complaint.message.starts_with("throws")
                                       ? trace.complaint.message
                                       : fmt::format("crashes ({}) after this branch", ::strsignal(cause))};
    if (stopped.last != nullptr)
        std::tie(complaint.file, complaint.line) = std::pair(stopped.last->file, stopped.last->line);
    trace.complaint = complaint;
}

void set_alarm(time_t seconds) {
    const itimerval timer{.it_value = {.tv_sec = seconds}};
    ::setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

Trace run_guarded(const std::function<bool()>& code, uint64_t most_steps) {
    constexpr time_t kMostSeconds = 5;  // For a loop that has no branch to count.
    [[maybe_unused]] static const bool kIsReady = (catch_signals(), true);
    static Watch current;
    current = {.most_steps = most_steps};
    watch = &current;
    set_alarm(kMostSeconds);
    if (const int cause = sigsetjmp(current.escape, 0); cause != 0) {
        note_stop(current, cause);
    } else if (!call_apart(code)) {
        current.trace.status = Status::rejected;
    }
    watch = nullptr;
    for (const auto& [site, arm] : current.trace.edges) const_cast<npu::BranchSite*>(site)->taken = 0;
    std::ranges::sort(current.trace.edges);
    return std::move(current.trace);
}

}  // namespace asctune::runner

using asctune::runner::watch;

/// Outside a guarded call this is a kernel's branch, and cores run side by side.
void asctune_branch(asctune::npu::BranchSite* site, uint32_t arm) {
    const std::atomic_ref taken(site->taken);
    if ((taken.load(std::memory_order_relaxed) >> arm & 1) == 0) {
        taken.fetch_or(1U << arm, std::memory_order_relaxed);
        if (watch != nullptr) watch->trace.edges.emplace_back(site, arm);
    }
    if (watch == nullptr) return;
    watch->last = site;
    if (++watch->trace.steps > watch->most_steps) ::siglongjmp(watch->escape, SIGVTALRM);
}

void asctune_compare(int64_t left, int64_t right) {
    if (watch == nullptr || watch->trace.comparisons.size() >= asctune::runner::kMostComparisons) return;
    if (left != right) watch->trace.comparisons.emplace_back(left, right);
}

void asctune_divide(asctune::npu::BranchSite* site, int64_t divisor) {
    if (watch == nullptr || divisor != 0) return;
    watch->last = site;
    ::siglongjmp(watch->escape, asctune::runner::kDividesByZero);
}

void asctune::framework::log_condition(const char* condition) {
    if (watch != nullptr) watch->condition = condition;
}

void asctune::framework::log_error(const char* file, int line, const char* format, ...) {
    if (watch == nullptr || !watch->trace.complaint.file.empty()) return;
    std::array<char, 400> text{};
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text.data(), text.size(), format, arguments);
    va_end(arguments);
    watch->trace.complaint = {file, static_cast<uint32_t>(line), text.data(), watch->condition};
}
