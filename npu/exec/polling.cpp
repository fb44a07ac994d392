#include "npu/exec/polling.h"

#include "npu/exec/core.h"
#include "npu/ranks/flags.h"

namespace asctune::npu {

void Polling::reset() {
    last_read_ = {};
    given_old_bytes_.clear();
}

void Polling::before_read(const Allocation& allocation, uintptr_t address, int64_t bytes) {
    CoreRun& run = core_.run();
    const std::pair read{Core::site(), address};
    run.fruitless_polls = read == last_read_ && bytes <= Mailboxes::kLongestPoll ? run.fruitless_polls + 1 : 0;
    last_read_ = read;
    // Ever more rarely, because a loop may also just read one constant again and again.
    if (std::has_single_bit(run.fruitless_polls)) {
        run.waiting_site = Core::site();
        run.polls_remote = allocation.share.is_remote;
        core_.give_way();
    }
    const auto offset = static_cast<int64_t>(address - allocation.base());
    if (allocation.share.is_symmetric() && !allocation.share.is_remote && bytes <= Mailboxes::kLongestPoll &&
        offset >= 0 && offset + bytes <= allocation.bytes)
        await_flags(core_, allocation, {offset, offset + bytes});
    if (allocation.has_mail && bytes <= Mailboxes::kLongestPoll) core_.enter_serial_phase();
}

void Polling::after_read(Allocation& allocation, uintptr_t address, int64_t bytes, std::byte* data) {
    if (!allocation.has_mail || bytes > Mailboxes::kLongestPoll) return;
    const auto letters = core_.launch().mailboxes.unread(address, bytes, core_.run().index, core_.knowledge());
    if (letters.empty()) return;
    if (given_old_bytes_.erase({Core::site(), address}) > 0) return acquire(allocation, address, bytes);

    constexpr size_t kMostRemembered = 4096;
    if (given_old_bytes_.size() == kMostRemembered) given_old_bytes_.clear();
    given_old_bytes_.emplace(Core::site(), address);
    for (const Letter* letter : letters) {
        const uintptr_t begin = std::max(address, letter->address);
        const uintptr_t end = std::min(address + bytes, letter->address + letter->bytes);
        std::memcpy(data + (begin - address), letter->before.data() + (begin - letter->address), end - begin);
    }
}

void Polling::acquire(const Allocation& allocation, uintptr_t address, int64_t bytes) {
    LaunchState& launch = core_.launch();
    const auto offset = static_cast<int64_t>(address - allocation.base());
    launch.races.exempt(allocation, {offset, offset + bytes});
    std::vector<Release> releases;
    for (const Letter* letter : launch.mailboxes.unread(address, bytes, core_.run().index, core_.knowledge())) {
        releases.push_back(letter->release);
    }
    if (releases.empty()) return;
    core_.run().fruitless_polls = 0;
    core_.acquire_from_cores(releases, learn(core_.knowledge(), releases, launch.core_count()), "poll");
}

std::optional<Letter> Polling::before_write(Allocation& allocation, uintptr_t address, int64_t bytes) {
    last_read_ = {};
    given_old_bytes_.clear();
    if (bytes > Letter::kMostBytes || core_.launch().core_count() == 1) return std::nullopt;
    core_.enter_serial_phase();
    allocation.has_mail = true;
    Letter letter{.address = address, .bytes = bytes};
    std::memcpy(letter.before.data(), allocation.memory.data() + (address - allocation.base()), bytes);
    return letter;
}

void Polling::post(Letter letter, Pipe pipe) {
    letter.pipe = pipe;
    letter.release = core_.release_to_cores(pipe);
    core_.launch().mailboxes.post(std::move(letter));
}

}  // namespace asctune::npu
