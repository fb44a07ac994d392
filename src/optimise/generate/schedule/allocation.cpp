#include "src/optimise/generate/schedule/allocation.h"

namespace asctune::generator {
namespace {

using Role = Buffer::Role;

std::vector<size_t> buffers_of(const Step& step) {
    std::vector<size_t> buffers;
    for (const auto* side : {&step.inputs, &step.outputs}) {
        for (const Held& held : *side) buffers.push_back(held.buffer);
    }
    if (step.scratch) buffers.push_back(*step.scratch);
    return buffers;
}

void mark_kept(TileProgram& program) {
    std::map<size_t, const Pass*> first_users;
    for (const Pass& pass : program.passes) {
        std::vector<size_t> used = pass.copies_in;
        for (const Step& step : pass.steps) std::ranges::copy(buffers_of(step), std::back_inserter(used));
        for (const size_t index : used) {
            Buffer& buffer = program.buffers[index];
            const bool is_older = first_users.try_emplace(index, &pass).first->second != &pass;
            if (buffer.role == Role::work && is_older) buffer.role = Role::kept;
        }
    }
    // What the start needs for a moment borrows the buffers of the tiles.
    for (const auto& [index, pass] : first_users) {
        Buffer& buffer = program.buffers[index];
        if (pass->when == Pass::When::at_start && buffer.role == Role::work) buffer.domain = Domain::full;
    }
}

/// Whether the step's result and scratch may lie where one of its inputs does.
bool works_in_place(const Step& step, const Held& input, const TileProgram& program, npu::Arch arch) {
    // A vector function's store may overtake a load that its value does not depend on.
    if (arch == npu::Arch::dav3510 || !program.buffers[input.buffer].tensor.empty()) return false;
    if (step.kind == Step::Kind::fold) return true;
    return step.kind == Step::Kind::map && program.layout.domains.at(input.value) == step.domain &&
           (input.value->type == Type::truth) == (step.nodes.front()->type == Type::truth);
}

}  // namespace

size_t Pool::take() { return free_.empty() ? size_++ : free_.extract(free_.begin()).value(); }

void allocate_buffers(TileProgram& program, npu::Arch arch) {
    mark_kept(program);
    std::map<std::pair<Role, Domain>, Pool> pools;
    std::set<size_t> numbered;
    const auto number = [&](size_t index) {
        Buffer& buffer = program.buffers[index];
        if (numbered.insert(index).second) buffer.number = pools[{buffer.role, buffer.domain}].take();
    };
    for (const Pass& pass : program.passes) {
        std::map<size_t, const Step*> last_users;
        for (const Step& step : pass.steps) {
            for (const size_t index : buffers_of(step)) last_users[index] = &step;
        }
        std::ranges::for_each(pass.copies_in, number);
        for (const Step& step : pass.steps) {
            const auto release = [&](size_t index) {
                const Buffer& buffer = program.buffers[index];
                if (buffer.role != Role::work || last_users[index] != &step) return;
                pools[{buffer.role, buffer.domain}].give_back(buffer.number);
                last_users[index] = nullptr;
            };
            for (const Held& input : step.inputs) {
                if (works_in_place(step, input, program, arch)) release(input.buffer);
            }
            std::ranges::for_each(buffers_of(step), number);
            std::ranges::for_each(buffers_of(step), release);
        }
    }
}

uint32_t reserved_bytes(const TileProgram& program, npu::Arch arch) {
    constexpr uint32_t kScratchOfSelect = 8192;
    return arch == npu::Arch::dav2201 && program.has_node(Op::select) ? kScratchOfSelect : 0;
}

int64_t most_elements(const TileProgram& program, const Graph& graph, const npu::Chip& chip) {
    // These follow templates/shelf: the rounding of each slot, the records and indices of a sort, and the ramp.
    constexpr int64_t kSlotSlack = 576;
    constexpr int64_t kWidestStep = 8;
    const TileLayout& layout = program.layout;
    const Domain small = layout.fold == Fold::lines ? Domain::lane : Domain::line;
    int64_t element_bytes = layout.rank ? 24 : 0;
    int64_t fixed = reserved_bytes(program, chip.arch) + 4 * kSlotSlack;
    bool has_ramp = program.has_node(Op::axis);
    std::set<std::tuple<Role, Domain, size_t>> counted;
    for (const Buffer& buffer : program.buffers) {
        if (!counted.emplace(buffer.role, buffer.domain, buffer.number).second) continue;
        const bool is_copied = buffer.role == Role::in || buffer.role == Role::out;
        const int64_t slots = buffer.role == Role::in ? 2 : 1;
        int64_t bytes = slots * (is_copied ? npu::size_of(graph.tensor(buffer.tensor).dtype) : 4);
        if (buffer.access.is_staged()) {
            // A lone line that is turned has a block for each element.
            const bool is_alone = buffer.domain != Domain::full || layout.fold == Fold::lanes;
            const bool is_stepped = buffer.access.kind == Access::Kind::stepped;
            bytes = (bytes + 6) * (is_stepped ? kWidestStep : is_alone ? 32 : 2);
            has_ramp = true;
        }
        fixed += (slots + (buffer.access.is_staged() ? 2 : 0)) * kSlotSlack + (buffer.domain == small ? 64 * bytes : 0);
        element_bytes += buffer.domain == small ? 0 : bytes;
    }
    if (has_ramp && chip.arch == npu::Arch::dav2201) element_bytes += 8;
    return (static_cast<int64_t>(chip.ub_bytes) - fixed) / std::max<int64_t>(element_bytes, 1);
}

}  // namespace asctune::generator
