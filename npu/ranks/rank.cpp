#include "npu/ranks/rank.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "npu/numerics/integers.h"

namespace asctune::npu {
namespace {

using Kind = Purpose::Kind;

const char* call_of(const Purpose& purpose) {
    constexpr std::array kCalls{"a barrier over all ranks", "aclshmemx_init_attr", "a symmetric allocation",
                                "aclshmem_free", "aclshmem_finalize"};
    return kCalls.at(static_cast<size_t>(purpose.kind));
}

}  // namespace

void* Rank::address_on(const void* address, int32_t rank) const {
    const auto value = reinterpret_cast<uintptr_t>(address);
    const Allocation* const allocation = memory_.find(value);
    if (allocation == nullptr || !allocation->share.is_symmetric() || rank < 0 || rank >= membership_.ranks)
        return nullptr;
    return on_rank(*allocation, rank).memory.data() + static_cast<int64_t>(value - allocation->base());
}

bool Rank::join(const Membership& membership, const Site* site) {
    const Purpose purpose{Kind::join, membership.heap_bytes, site};
    try {
        if (joined()) throw std::invalid_argument("this process is a rank already");
        if (membership.ranks < 1 || membership.ranks > kMostRanks)
            throw std::invalid_argument(fmt::format("n_pes is {}; the range is 1 to {}", membership.ranks, kMostRanks));
        if (membership.rank < 0 || membership.rank >= membership.ranks)
            throw std::invalid_argument(fmt::format("my_pe is {} of {}", membership.rank, membership.ranks));
        if (membership.heap_bytes == 0 || membership.heap_bytes > chip_.memory_bytes) {
            throw std::invalid_argument(
                fmt::format("local_mem_size is {}; the range is 1 to {}", membership.heap_bytes, chip_.memory_bytes));
        }
        membership_ = membership;
        fabric_.emplace(membership.address, membership.rank, membership.ranks, membership.timeout_s);
    } catch (const std::invalid_argument& error) {
        report_({.where = Location::of(site),
                 .message = fmt::format("{} fails: {}", call_of(purpose), error.what()),
                 .fix = "start one process for each rank, all with one ip_port, n_pes and local_mem_size"});
        return false;
    } catch (const RankLost& loss) {
        give_up(loss, purpose);
    }
    joined_at_ = site;
    races_ = {};
    meetings_ = next_object_ = heap_file_bytes_ = 0;
    halted_ = out_of_step_ = false;
    if (!meet_on_host(purpose)) fabric_.reset();
    return joined();
}

void* Rank::allocate(uint64_t bytes, uint64_t alignment, const Site* site) {
    const uint64_t padding = round_up(taken_bytes_, alignment) - taken_bytes_;
    const uint64_t left = membership_.heap_bytes - taken_bytes_;
    const bool fits = bytes > 0 && padding <= left && bytes <= left - padding;
    const uint64_t offset = heap_file_bytes_;
    if (fits) heap_file_bytes_ += round_up<uint64_t>(bytes, ::getpagesize());
    const bool grown = ::ftruncate(fabric_->heap_of(membership_.rank), static_cast<off_t>(heap_file_bytes_)) == 0;
    if (!meet_on_host({Kind::allocate, bytes, site}) || !fits || !grown) return nullptr;
    Object& object = objects_[next_object_];
    taken_bytes_ += object.taken_bytes = padding + bytes;
    for (int32_t rank = 0; rank < membership_.ranks; ++rank) {
        const Share share{rank, next_object_, rank != membership_.rank, fabric_->heap_of(rank), offset, alignment};
        object.views.push_back(&memory_.allocate(bytes, site, share));
    }
    ++next_object_;
    return object.views[membership_.rank]->memory.data();
}

bool Rank::release(void* address, const Site* site) {
    const Allocation* const own = memory_.find(reinterpret_cast<uintptr_t>(address));
    if (own == nullptr || own->share.rank != membership_.rank || own->memory.data() != address) {
        report_({.where = Location::of(site),
                 .message = "aclshmem_free is given a pointer that is not the start of a live symmetric allocation",
                 .fix = "free each pointer from aclshmem_malloc or aclshmem_align once"});
        return false;
    }
    const Share share = own->share;
    const bool met = meet_on_host({Kind::release, share.object, site});
    ::fallocate(share.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(share.offset), own->bytes);
    const auto object = objects_.extract(share.object);
    taken_bytes_ -= object.mapped().taken_bytes;
    for (const Allocation* view : object.mapped().views) memory_.release(*view);
    return met;
}

bool Rank::barrier(const Site* site) { return meet_on_host({.site = site}); }

bool Rank::leave(const Site* site) {
    const bool met = meet_on_host({Kind::leave, 0, site});
    drop_objects();
    fabric_.reset();
    return met;
}

void Rank::finish() {
    if (!joined()) return;
    drop_objects();
    if (halted_ || out_of_step_ || has_finding_) return;
    report_({.kind = FindingKind::leak,
             .where = Location::of(joined_at_),
             .message = "the rank ends without aclshmem_finalize",
             .fix = "call it on every rank; the others may still be using this one's memory"});
}

void Rank::drop_objects() {
    for (const auto& [number, object] : std::exchange(objects_, {})) {
        for (const Allocation* view : object.views) memory_.release(*view);
    }
    taken_bytes_ = 0;
}

void Rank::add(Touch touch) {
    touch.rank = membership_.rank;
    touch.before = meetings_ + 1;
    touches_.push_back(touch);
}

void Rank::add(Delivery delivery) {
    for (const Touch& touch : delivery.touches) add(touch);
    deliveries_.push_back(std::move(delivery));
}

void Rank::add_host_access(const Allocation& allocation, ByteRange bytes, bool writes, const Site* site) {
    if (!allocation.share.is_symmetric()) return;
    add(Touch{.bytes = {bytes.begin, bytes.end - bytes.begin},
              .site = site,
              .object = allocation.share.object,
              .owner = allocation.share.rank,
              .after = meetings_,
              .writes = writes});
}

void Rank::note_finding() {
    has_finding_ = true;
    if (joined()) fabric_->note_finding();
}

void Rank::end_launch(double task_us, bool halted) {
    clock_us_ += task_us;
    halted_ |= halted;
}

bool Rank::meet_on_host(const Purpose& purpose) {
    const std::optional<double> wait_us = meet(purpose, 0, meetings_ + 1);
    clock_us_ += wait_us.value_or(0);
    return wait_us.has_value();
}

std::optional<double> Rank::meet(const Purpose& purpose, double at_us, uint64_t oldest) {
    Message mine{{purpose, clock_us_ + at_us, oldest, halted_}};
    std::vector<Touch> touches = std::exchange(touches_, {});
    const std::vector<Delivery> deliveries = std::exchange(deliveries_, {});
    if (out_of_step_) return std::nullopt;
    // Nobody else needs to know what a rank reads of its own memory.
    std::ranges::copy_if(touches, std::back_inserter(mine.touches),
                         [](const Touch& touch) { return touch.writes || touch.owner != touch.rank; });
    std::vector<Message> messages;
    try {
        for (const std::string& text : fabric_->exchange(encode(mine))) messages.push_back(decoder_.decode(text));
        for (const Delivery& delivery : deliveries) delivery.land();
        fabric_->wait();
    } catch (const RankLost& loss) {
        give_up(loss, purpose);
    }
    ++meetings_;
    messages[membership_.rank].touches = std::move(touches);
    out_of_step_ = !in_step(messages);
    if (out_of_step_) return std::nullopt;
    take_in(messages);
    double last_us = 0;
    for (const Message& message : messages) last_us = std::max(last_us, message.head.time_us);
    return last_us - clock_us_;
}

bool Rank::in_step(const std::vector<Message>& messages) {
    if (std::ranges::any_of(messages, [](const Message& message) { return message.head.halted; })) return false;
    const auto key_of = [](const Message& message) {
        return std::pair(message.head.purpose.kind, message.head.purpose.argument);
    };
    const auto [first, last] = std::ranges::minmax_element(messages, {}, key_of);
    if (key_of(*first) == key_of(*last)) return true;
    // One rank speaks for all: one that is in a barrier, if any is.
    if (first - messages.begin() != membership_.rank) return false;
    const Purpose& mine = first->head.purpose;
    const Purpose& theirs = last->head.purpose;
    const ptrdiff_t other = last - messages.begin();
    Finding finding{.where = Location::of(mine.site), .other = Location::of(theirs.site)};
    if (mine.kind == theirs.kind) {
        finding.message = fmt::format("{} is for {} {} on rank {}, but for {} on rank {}", call_of(mine),
                                      mine.kind == Kind::release ? "symmetric buffer" : "a size of", mine.argument,
                                      membership_.rank, theirs.argument, other);
        finding.fix = "make this call with the same arguments on every rank";
    } else {
        finding.kind = FindingKind::deadlock;
        finding.message = fmt::format("{} waits forever on rank {}: rank {} is in {} instead ({})", call_of(mine),
                                      membership_.rank, other, call_of(theirs), brief(theirs.site));
        finding.fix = "make every rank pass the same number of barriers, and make the same host calls in one order";
    }
    report_(finding);
    return false;
}

void Rank::take_in(const std::vector<Message>& messages) {
    uint64_t oldest = meetings_;
    for (const Message& message : messages) {
        oldest = std::min(oldest, message.head.oldest);
        for (const Touch& touch : message.touches) {
            Allocation& allocation = *objects_.at(touch.object).views.at(touch.owner);
            if (touch.writes && touch.rank != membership_.rank) touch.mark(allocation);
            if (touch.owner != membership_.rank) continue;
            if (const auto finding = races_.examine(touch, allocation)) report_(*finding);
        }
    }
    races_.forget(oldest);
}

void Rank::give_up(const RankLost& loss, const Purpose& purpose) {
    const std::string message =
        fmt::format("{} waits forever on rank {}: {}", call_of(purpose), membership_.rank, loss.what());
    if (loss.explained) {
        fmt::print(stderr, "asctune: {}, after a finding\n", message);
    } else {
        report_({.kind = FindingKind::deadlock,
                 .where = Location::of(purpose.site),
                 .message = message,
                 .fix = "see why that rank crashed, returned early or was never started"});
    }
    note_finding();
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
}

}  // namespace asctune::npu
