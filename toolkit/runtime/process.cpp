#include "toolkit/runtime/process.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "dialect/launch.h"
#include "framework/hosting.h"
#include "npu/exec/crashes.h"
#include "npu/ranks/family.h"
#include "npu/record/experiment.h"
#include "npu/record/record_json.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/host_faults.h"

namespace asctune::runtime {
namespace {

constexpr int kExitBadUsage = 2;

std::atomic<npu::Arch> program_arch = npu::Arch::dav3510;
std::atomic<bool> printed_finding = false;

/// Notes findings that go to the terminal. With a record file, whoever reads that gives the verdict. It also keeps
/// what a test framework or a profiler in this process asks for.
class WatchedRecorder final : public npu::Recorder {
public:
    explicit WatchedRecorder(const std::string& path) : file_(npu::make_file_recorder(path)), prints_(path.empty()) {}

    void add(const npu::LaunchRecord& launch) override {
        file_->add(launch);
        const std::scoped_lock lock(mutex_);
        if (keeps_launches_) launches_.push_back(launch);
    }
    void add(const npu::Capture& capture) override { file_->add(capture); }
    void add(const npu::Finding& finding) override {
        file_->add(finding);
        if (finding.is_warning || finding.if_used) return;
        if (prints_) printed_finding = true;
        const std::scoped_lock lock(mutex_);
        findings_ += npu::describe(finding);
    }

    std::string take_findings() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(findings_, {});
    }
    std::vector<npu::LaunchRecord> take_launches(bool keep_more) {
        const std::scoped_lock lock(mutex_);
        keeps_launches_ = keep_more;
        return std::exchange(launches_, {});
    }

private:
    std::unique_ptr<npu::Recorder> file_;
    bool prints_;
    std::mutex mutex_;
    std::string findings_;
    bool keeps_launches_ = false;
    std::vector<npu::LaunchRecord> launches_;
};

struct Process {
    npu::Settings settings = npu::Settings::from_environment();
    WatchedRecorder recorder{settings.record_file};
    std::mutex mutex;
    std::array<std::unique_ptr<npu::Device>, kCardCount> cards;
    npu::Device* card_of_rank = nullptr;
    std::set<std::pair<npu::Location, npu::FindingKind>> reported;
};

Process* current_process = nullptr;

/// Never destroyed: the program's own static objects may free device memory at any point of its exit.
Process& process() {
    static std::once_flag started;
    std::call_once(started, [] { current_process = new Process; });
    return *current_process;
}

/// As with real cards, a child has none of its parent's memory. Another thread may have held the old one's locks.
void start_afresh() {
    if (current_process != nullptr) current_process = new Process;
    printed_finding = false;
}

npu::Chip load_configured_chip() {
    const std::string& name = process().settings.soc;
    try {
        npu::Chip chip = npu::load_chip(name.empty() ? npu::default_chip_name(program_arch) : name);
        if (const uint32_t cores = npu::read_experiment(process().settings.experiment_dir).vector_cores; cores > 0) {
            chip.cube_cores = chip.cube_cores * cores / chip.vector_cores;
            chip.vector_cores = cores;
        }
        return chip;
    } catch (const std::invalid_argument& error) {
        std::fprintf(stderr, "asctune: ASCTUNE_SOC: %s\n", error.what());
        std::_Exit(kExitBadUsage);
    }
}

void fail_after_findings(int status, void* /*unused*/) {
    if (status != EXIT_SUCCESS || !printed_finding) return;
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
}

/// Registered before any of the program's own exit handlers, it runs after them and after `finish_cards`.
[[gnu::constructor]] void watch_exit() { ::on_exit(fail_after_findings, nullptr); }

[[gnu::constructor]] void watch_forks() {
    npu::watch_forks();
    ::pthread_atfork(nullptr, nullptr, start_afresh);
}

[[gnu::destructor]] void finish_cards() {
    for (const std::unique_ptr<npu::Device>& device : process().cards) {
        if (device) device->finish();
    }
}

}  // namespace

const npu::Settings& settings() { return process().settings; }

const npu::Chip& chip() {
    static const auto* const kChip = new npu::Chip(load_configured_chip());
    return *kChip;
}

npu::Device& card(int32_t index) {
    const std::scoped_lock lock(process().mutex);
    std::unique_ptr<npu::Device>& device = process().cards.at(index);
    npu::on_host_fault(excuse_host_fault);
    if (!device) device = std::make_unique<npu::Device>(chip(), process().settings, process().recorder);
    return *device;
}

npu::Device* owner_of(const void* address) {
    const std::scoped_lock lock(process().mutex);
    for (const std::unique_ptr<npu::Device>& device : process().cards) {
        if (device && device->owns(address)) return device.get();
    }
    return nullptr;
}

npu::Device*& card_of_rank() { return process().card_of_rank; }

void report(const npu::Finding& finding) {
    const std::scoped_lock lock(process().mutex);
    if (process().reported.emplace(finding.where, finding.kind).second) process().recorder.add(finding);
}

void report(npu::FindingKind kind, const npu::Site* site, std::string message, std::string fix) {
    report({.kind = kind, .where = npu::Location::of(site), .message = std::move(message), .fix = std::move(fix)});
}

void seal_cards() {
    const std::scoped_lock lock(process().mutex);
    for (const std::unique_ptr<npu::Device>& device : process().cards) {
        if (device) device->seal();
    }
}

}  // namespace asctune::runtime

void asctune_built_for(uint32_t arch) { asctune::runtime::program_arch = static_cast<asctune::npu::Arch>(arch); }

void asctune_begin_test() {
    using namespace asctune::runtime;
    forget_faults();
    for (int32_t index = 0; index < kCardCount; ++index) StreamOrder::all().wait_for_card(index);
    const std::scoped_lock lock(process().mutex);
    process().reported.clear();
    process().recorder.take_findings();
    for (const auto& device : process().cards) {
        if (device) device->forget_findings();
    }
}

const char* asctune_test_findings() {
    thread_local std::string text;
    text = asctune::runtime::process().recorder.take_findings();
    return text.c_str();
}

const char* asctune_take_launches(bool keep_more) {
    thread_local std::string text;
    const nlohmann::json launches = asctune::runtime::process().recorder.take_launches(keep_more);
    text = launches.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return text.c_str();
}
