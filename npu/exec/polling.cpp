#include "npu/exec/polling.h"

#include "npu/exec/core.h"
#include "npu/exec/rank_flags.h"

namespace asctune::npu {

void Polling::reset() {
    last_read_ = {};
    given_old_bytes_.clear();
}

void Polling::before_read(const Allocation& allocation, uintptr_t address, int64_t bytes) {
    CoreRun& run = core_.run();
    const std::pair read{Core::site(), address};
    run.fruitless_polls = read == last_read_ && bytes <= FlagWrites::kLongestPoll ? run.fruitless_polls + 1 : 0;
    last_read_ = read;
    // Ever more rarely, because a loop may also just read one constant again and again.
    if (std::has_single_bit(run.fruitless_polls)) {
        run.waiting_site = Core::site();
        run.polls_remote = allocation.share.is_remote;
        core_.give_way();
    }
    const auto offset = static_cast<int64_t>(address - allocation.base());
    if (allocation.share.is_symmetric() && !allocation.share.is_remote && bytes <= FlagWrites::kLongestPoll &&
        offset >= 0 && offset + bytes <= allocation.bytes)
        await_flags(core_, allocation, {offset, offset + bytes});
    if (allocation.has_flag_writes && bytes <= FlagWrites::kLongestPoll) core_.enter_serial_phase();
}

void Polling::after_read(Allocation& allocation, uintptr_t address, int64_t bytes, std::byte* data) {
    if (!allocation.has_flag_writes || bytes > FlagWrites::kLongestPoll) return;
    const auto flag_writes = core_.launch().flag_writes.unread(address, bytes, core_.actor(), core_.knowledge());
    if (flag_writes.empty()) return;
    if (given_old_bytes_.erase({Core::site(), address}) > 0) return acquire(allocation, address, bytes);

    constexpr size_t kMostRemembered = 4096;
    if (given_old_bytes_.size() == kMostRemembered) given_old_bytes_.clear();
    given_old_bytes_.emplace(Core::site(), address);
    for (const FlagWrite* flag_write : flag_writes) {
        const uintptr_t begin = std::max(address, flag_write->address);
        const uintptr_t end = std::min(address + bytes, flag_write->address + flag_write->bytes);
        std::memcpy(data + (begin - address), flag_write->before.data() + (begin - flag_write->address), end - begin);
    }
}

void Polling::acquire(const Allocation& allocation, uintptr_t address, int64_t bytes) {
    LaunchState& launch = core_.launch();
    const auto offset = static_cast<int64_t>(address - allocation.base());
    launch.races.exempt(allocation, {offset, offset + bytes});
    std::vector<Release> releases;
    for (const FlagWrite* flag_write : launch.flag_writes.unread(address, bytes, core_.actor(), core_.knowledge())) {
        // In a chain of atomics the newest writer tells of all the others.
        if (releases.empty() || !flag_write->is_in(releases.front().knowledge)) releases.push_back(flag_write->release);
    }
    if (releases.empty()) return;
    core_.run().fruitless_polls = 0;
    core_.acquire_from_cores(releases, learn(core_.knowledge(), releases, launch.core_count()), "poll");
}

std::optional<FlagWrite> Polling::before_write(Allocation& allocation, uintptr_t address, int64_t bytes) {
    last_read_ = {};
    given_old_bytes_.clear();
    if (bytes > FlagWrite::kMostBytes || core_.launch().core_count() == 1) return std::nullopt;
    core_.enter_serial_phase();
    allocation.has_flag_writes = true;
    FlagWrite flag_write{.address = address, .bytes = bytes};
    std::memcpy(flag_write.before.data(), allocation.memory.data() + (address - allocation.base()), bytes);
    return flag_write;
}

void Polling::post(FlagWrite flag_write, Pipe pipe) {
    flag_write.pipe = pipe;
    flag_write.release = core_.release_to_cores(pipe);
    core_.launch().flag_writes.post(std::move(flag_write));
}

}  // namespace asctune::npu
