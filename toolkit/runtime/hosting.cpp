#include "framework/hosting.h"

#include <algorithm>

#include "npu/numerics/matrix.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/graphs.h"
#include "toolkit/runtime/pinned_memory.h"
#include "toolkit/runtime/process.h"

namespace asctune::framework {
namespace {

using npu::AddressUse;

constexpr npu::Site kTensor{"the storage of a tensor", 0};

std::vector<npu::Footprint> footprints(const std::vector<Runs>& all, int64_t offset) {
    std::vector<npu::Footprint> result;
    for (const Runs& runs : all)
        result.push_back(npu::Footprint::bursts(offset + runs.begin, runs.length, runs.step, runs.count));
    return result;
}

/// The same bytes, counted from the start of their allocation. Nothing if some lie outside it.
std::optional<npu::HostUse> within_allocation(const npu::Device* card, const MemoryUse& use) {
    const AddressUse pinned = runtime::pinned_around(use.memory);
    const int64_t offset = card != nullptr
                               ? card->place_of(use.memory).offset
                               : static_cast<int64_t>(reinterpret_cast<uintptr_t>(use.memory) - pinned.begin);
    npu::HostUse bytes{static_cast<char*>(use.memory) - offset, footprints(use.read, offset),
                       footprints(use.picked, offset), footprints(use.written, offset)};
    const AddressUse whole = card == nullptr ? pinned : card->allocation_at(bytes.allocation);
    const auto is_outside = [&](const npu::Footprint& part) {
        return part.begin < 0 || std::cmp_greater(part.end(), whole.end - whole.begin);
    };
    for (const auto* list : {&bytes.read, &bytes.picked, &bytes.written}) {
        if (std::ranges::any_of(*list, is_outside)) return std::nullopt;
    }
    return bytes;
}

/// Many short runs count as one long one, which can only matter to another stream that uses the bytes between them.
void add_touches(std::vector<AddressUse>& touches, const void* memory, const std::vector<npu::Footprint>& all,
                 AddressUse::Kind use) {
    constexpr int64_t kMostRuns = 256;
    const auto base = reinterpret_cast<uintptr_t>(memory);
    std::vector<AddressUse> found;
    for (const npu::Footprint& bytes : all) {
        const bool is_exact = bytes.count * std::ssize(all) <= kMostRuns;
        for (int64_t i = 0, at = bytes.begin; i < (is_exact ? bytes.count : 1); ++i, at += bytes.step)
            found.push_back({base + at, base + (is_exact ? at + bytes.length : bytes.end()), use});
    }
    std::ranges::sort(found, {}, &AddressUse::begin);
    const size_t first = touches.size();
    for (const AddressUse& touch : found) {
        if (touches.size() > first && touch.begin <= touches.back().end) {
            touches.back().end = std::max(touches.back().end, touch.end);
        } else {
            touches.push_back(touch);
        }
    }
}

/// Device memory is open to the host while this lives.
class Loans {
public:
    Loans() = default;
    Loans(const Loans&) = delete;
    Loans& operator=(const Loans&) = delete;
    ~Loans() {
        for (const auto& [card, use] : loans_) card->take_back(use);
        runtime::seal_cards();
    }

    void add(npu::Device& card, npu::HostUse use) {
        card.lend(use);
        loans_.emplace_back(&card, std::move(use));
    }

private:
    std::vector<std::pair<npu::Device*, npu::HostUse>> loans_;
};

/// The numbers that stand for the origins of undefined bytes.
class Causes {
public:
    /// Never destroyed, as the program's static objects may hold tensors.
    static Causes& all() {
        static auto* const kAll = new Causes;
        return *kAll;
    }

    uint32_t number_of(const npu::Taint& taint) {
        const std::scoped_lock lock(mutex_);
        const auto origin = [](const npu::Taint& each) { return std::tuple(each.store, each.first_read, each.kernel); };
        const auto number = static_cast<size_t>(std::ranges::find(known_, origin(taint), origin) - known_.begin());
        if (number == known_.size()) known_.push_back(taint);
        return number;
    }
    npu::Taint at(uint32_t number) {
        const std::scoped_lock lock(mutex_);
        return known_.at(number);
    }

private:
    std::mutex mutex_;
    std::vector<npu::Taint> known_{npu::Taint{}};
};

std::optional<runtime::Task> user_beside(aclrtStream stream, const void* memory) {
    std::optional<runtime::Task> user;
    if (const npu::Device* const card = runtime::owner_of(memory)) {
        runtime::acl_call([&](auto) {
            user = runtime::StreamOrder::all().rival_of(runtime::id_of(stream), card->allocation_at(memory));
        });
    }
    return user;
}

}  // namespace

void* allocate(size_t bytes) {
    void* memory = nullptr;
    runtime::acl_call([&](auto) {
        npu::Device& card = runtime::card(runtime::current_context()->card);
        memory = card.allocate(bytes, &kTensor);
        if (memory != nullptr) card.leave_to_framework(memory);
        runtime::seal_cards();
    });
    return memory;
}

void release(void* memory) {
    // A forked child has none of its parent's memory.
    npu::Device* const card = runtime::owner_of(memory);
    if (card == nullptr) return;
    runtime::StreamOrder::all().forget(card->allocation_at(memory));
    card->release(memory, nullptr);
}

void release_pinned(void* memory, const char* copies) {
    runtime::StreamOrder::all().forget(runtime::pinned_around(memory), copies);
    aclrtFreeHost(memory);
}

bool is_used_beside(aclrtStream stream, const void* memory) { return user_beside(stream, memory).has_value(); }

void report_reuse(aclrtStream stream, const void* memory) {
    const std::optional<runtime::Task> user = user_beside(stream, memory);
    if (!user) return;
    runtime::report(
        npu::FindingKind::race, user->site,
        user->name +
            " may still use a tensor that has been freed, when the stream that made it gives its memory to another",
        "call record_stream on the tensor, or keep it until its own stream has waited for this one");
}

bool run_on_host(aclrtStream stream, const char* name, const std::vector<MemoryUse>& uses,
                 const std::function<void()>& work) {
    runtime::Task task{name};
    {
        Loans loans;
        for (const MemoryUse& use : uses) {
            npu::Device* const card = runtime::owner_of(use.memory);
            const std::optional<npu::HostUse> found = within_allocation(card, use);
            if (!found) {
                runtime::report(npu::FindingKind::out_of_bounds, nullptr,
                                std::string(name) + " is given a tensor that does not lie inside one allocation",
                                "check its address, its shape and its strides");
                return false;
            }
            const npu::HostUse& bytes = *found;
            std::vector<npu::Footprint> inputs = bytes.read;
            inputs.insert(inputs.end(), bytes.picked.begin(), bytes.picked.end());
            add_touches(task.use.touches, bytes.allocation, inputs, AddressUse::Kind::read);
            add_touches(task.use.touches, bytes.allocation, bytes.written, AddressUse::Kind::write);
            if (card != nullptr) loans.add(*card, bytes);
        }
        runtime::open_pinned(task.use.touches);
        work();
    }
    runtime::acl_call([&](auto) { runtime::StreamOrder::all().submit(runtime::id_of(stream), std::move(task)); });
    return true;
}

std::vector<Undefined> undefined_in(const void* memory, int64_t begin, int64_t end) {
    std::vector<Undefined> parts;
    if (const npu::Device* const card = runtime::owner_of(memory)) {
        for (const npu::Taint& part : card->undefined_in(memory, {begin, end}))
            parts.push_back({part.bytes.begin, part.bytes.end, Causes::all().number_of(part)});
    }
    return parts;
}

void mark_undefined(const void* memory, const std::vector<Undefined>& parts) {
    npu::Device* const card = runtime::owner_of(memory);
    if (card == nullptr) return;
    std::vector<npu::Taint> taints;
    for (const Undefined& part : parts)
        taints.emplace_back(Causes::all().at(part.cause)).bytes = {part.begin, part.end};
    card->undefine(memory, taints);
    runtime::seal_cards();
}

bool capture(aclrtStream stream, const char* name, std::function<void(aclrtStream)> task) {
    return runtime::capture(stream, name, std::move(task));
}

void add_product(float* sums, float* left, float* right, int64_t rows, int64_t columns, int64_t depth) {
    npu::add_product(reinterpret_cast<std::byte*>(sums), false, {left, rows, depth}, {right, columns, depth}, depth);
}

void report_misuse(const char* message, const char* fix) {
    runtime::report(npu::FindingKind::api_misuse, nullptr, message, fix);
}

void report_uninitialized(const char* message, const char* fix) {
    runtime::report(npu::FindingKind::uninitialized, nullptr, message, fix);
}

}  // namespace asctune::framework
