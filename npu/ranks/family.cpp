#include "npu/ranks/family.h"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <span>
#include <thread>

namespace asctune::npu {
namespace {

/// Lies in memory that children share with their parent.
struct Family {
    static constexpr int64_t kUndecided = -1;

    std::atomic<int64_t> name = kUndecided;
    std::atomic<uint32_t> births = 0;
    std::array<std::atomic<pid_t>, 256> pids{};

    [[nodiscard]] std::span<const std::atomic<pid_t>> children() const {
        return std::span(pids).first(std::min<size_t>(births, pids.size()));
    }
};

Family* family = nullptr;
uint32_t next_child = 0;
bool is_child = false;
bool forked_by_main_thread = false;

/// 0 is a child that has yet to run.
bool is_alive(pid_t pid) {
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
    return pid == 0 || (!status.empty() && status.compare(status.rfind(')'), 3, ") Z") != 0);
}

void before_fork() {
    const auto is_reaped = [](pid_t pid) { return pid != 0 && ::getpgid(pid) < 0; };
    if (family == nullptr || (!is_child && std::ranges::all_of(family->children(), is_reaped))) {
        void* const page = ::mmap(nullptr, sizeof(Family), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (family != nullptr) ::munmap(family, sizeof(Family));
        family = page == MAP_FAILED ? nullptr : new (page) Family;
    }
    forked_by_main_thread = ::gettid() == ::getpid();
    if (family != nullptr) next_child = family->births++;
}

void in_child() {
    is_child = true;
    if (family != nullptr && next_child < family->pids.size()) family->pids[next_child] = ::getpid();
}

}  // namespace

void watch_forks() { ::pthread_atfork(before_fork, nullptr, in_child); }

int64_t family_of_ranks(int32_t ranks) {
    using namespace std::chrono_literals;
    if (family == nullptr) return 0;
    // The parent may be a rank itself, and may still be forking.
    const auto is_complete = [&] { return static_cast<int64_t>(family->births) + 1 >= ranks; };
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (!is_complete() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
    int64_t undecided = Family::kUndecided;
    family->name.compare_exchange_strong(undecided, is_complete() ? ::getpid() : 0);
    return family->name;
}

void end_with_parent() {
    // The signal comes when the forking thread ends.
    if (is_child && forked_by_main_thread) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

bool family_is_short_of(int32_t ranks) {
    if (family == nullptr || family->name <= 0) return false;
    return std::ranges::count_if(family->children(), is_alive) < std::min<int64_t>(family->births, ranks);
}

}  // namespace asctune::npu
