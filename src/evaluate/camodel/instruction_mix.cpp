#include "src/evaluate/camodel/instruction_mix.h"

#include <charconv>

namespace asctune {
namespace {

using npu::CostClass;

/// By the start of the mnemonic. The first match counts, and what is not listed costs as an addition.
CostClass class_of(const DumpRecord& record) {
    using enum CostClass;
    static constexpr auto kStarts = std::to_array<std::pair<std::string_view, CostClass>>({
        {"RV_VEXP", exp},
        {"RV_VLN", ln},
        {"RV_VSQRT", sqrt},
        {"RV_VDIV", div},
        {"RV_VREC", estimate},
        {"RV_VRSQRT", estimate},
        {"RV_VCADD", reduce_sum},
        {"RV_VCGADD", reduce_sum},
        {"RV_VCPADD", reduce_sum},
        {"RV_VCMAX", reduce_extreme},
        {"RV_VCMIN", reduce_extreme},
        {"RV_VCGM", reduce_extreme},
        {"RV_VDUPS", move},
        {"RV_VDUP", shuffle},
        {"RV_VINTLV", shuffle},
        {"RV_VDINTLV", shuffle},
        {"RV_VCVT", cast},
        {"RV_VMUL", mul},
        {"RV_VMADD", fma},
        {"RV_VAXPY", fma},
        {"RV_VMAX", compare},
        {"RV_VMIN", compare},
        {"RV_VCMP", compare},
        {"RV_VSEL", compare},
        {"RV_VMOV", move},
        {"RV_VABS", move},
        {"RV_VGATHER", gather},
        {"RV_P", predicate},
    });
    if (contains(record.mnemonic, "MEM_BAR") || contains(record.mnemonic, "MEMBAR")) return memory_barrier;
    for (const auto& [start, of] : kStarts) {
        if (record.mnemonic.starts_with(start)) return of;
    }
    return record.pipe == "RVECLD" ? load : record.pipe == "RVECST" ? store : add;
}

}  // namespace

void InstructionMix::add(const DumpRecord& record) {
    constexpr size_t kWindow = 512;
    if (record.is_vector_function()) return end_function();
    if (!record.pipe.starts_with("RVEC") || record.mnemonic == "RV_SEND") return;
    if (record.mnemonic.starts_with("RV_VLOOP")) meter_.demand.loops += chip_.pipeline.loop_cycles;
    const std::string_view text = record.operands;
    Instruction instruction{record.id.value_or(0), class_of(record), contains(text, "F16")};
    if ((record.pipe == "RVECLP" || record.pipe == "RVECSU") && instruction.of != CostClass::memory_barrier) return;
    // Vd[N] is the result, except in a store. Any other V?[N] is read, and so is Vd by a multiply-add.
    const bool accumulates = instruction.of == CostClass::fma || record.mnemonic == "RV_VMULA";
    size_t sources = 0;
    for (size_t at = text.find('[', 2); at != std::string_view::npos; at = text.find('[', at + 1)) {
        uint8_t index = 0;
        if (text[at - 2] != 'V' || std::from_chars(text.begin() + at + 1, text.end(), index).ec != std::errc())
            continue;
        const bool writes = text[at - 1] == 'd' && instruction.of != CostClass::store;
        if (writes) instruction.target = index;
        if ((!writes || accumulates) && sources < instruction.sources.size()) instruction.sources[sources++] = index;
    }
    window_.push(instruction);
    if (window_.size() > kWindow) retire_oldest();
}

void InstructionMix::retire_oldest() {
    const Instruction& instruction = window_.top();
    npu::Depth sources;
    for (const int16_t source : instruction.sources) {
        if (source >= 0) sources.follow(registers_[source]);
    }
    const npu::Depth result = meter_.add(instruction.of, chip_.cost(instruction.of, instruction.is_half), 1, sources);
    if (instruction.target >= 0) registers_[instruction.target] = result;
    window_.pop();
}

void InstructionMix::end_function() {
    while (!window_.empty()) retire_oldest();
    total_ += meter_.demand;
    meter_ = {};
    registers_ = {};
}

npu::VectorDemand InstructionMix::finish() {
    end_function();
    return total_;
}

}  // namespace asctune
