#include "npu/exec/experimenter.h"

#include <algorithm>
#include <fstream>
#include <utility>

namespace asctune::npu {
namespace {

Allocation* numbered(const GlobalMemory& memory, uint32_t index) {
    const auto found = std::ranges::find(memory.allocations(), index, &Allocation::index);
    return found == memory.allocations().end() ? nullptr : found->get();
}

}  // namespace

Allocation* Experimenter::shared_allocation(const GlobalMemory& memory, uint64_t bytes) {
    if (experiment_.shared.empty() || allocations_++ != experiment_.shared.back()) return nullptr;
    Allocation* const first = numbered(memory, experiment_.shared.front());
    if (first == nullptr || std::cmp_less(first->bytes, bytes)) return nullptr;
    twice_owned_ = first;
    return first;
}

bool Experimenter::keeps(const Allocation& allocation) {
    return &allocation == twice_owned_ && std::exchange(twice_owned_, nullptr) != nullptr;
}

std::vector<std::pair<Allocation*, std::string>> Experimenter::next_fills(const GlobalMemory& memory) {
    std::vector<std::pair<Allocation*, std::string>> fills;
    for (const Experiment::Fill& fill : experiment_.fills) {
        Allocation* const allocation = fill.launch == launches_ ? numbered(memory, fill.buffer) : nullptr;
        if (allocation == nullptr) continue;
        std::string bytes(allocation->bytes, '\0');
        bytes.resize(std::ifstream(fill.file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
        fills.emplace_back(allocation, std::move(bytes));
    }
    ++launches_;
    return fills;
}

}  // namespace asctune::npu
