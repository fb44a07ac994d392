// What the register instructions of a dump ask of the vector unit.
#pragma once

#include <queue>

#include "npu/chips/chip.h"
#include "npu/timing/demand_meter.h"
#include "src/evaluate/camodel/record.h"
#include "src/support/text.h"

namespace asctune {

class InstructionMix {
public:
    explicit InstructionMix(const npu::Chip& chip) : chip_(chip) {}

    /// Takes the lines of the completion dump. The end of a vector function ends its chains.
    void add(const DumpRecord& record);
    /// Without the functions' count and times.
    npu::VectorDemand finish();

private:
    static constexpr size_t kRegisters = 256;

    struct Instruction {
        int64_t id = 0;
        npu::CostClass of = npu::CostClass::move;
        bool is_half = false;
        int16_t target = -1;
        std::array<int16_t, 4> sources{-1, -1, -1, -1};

        bool operator>(const Instruction& other) const { return id > other.id; }
    };

    void retire_oldest();
    void end_function();

    const npu::Chip& chip_;
    /// Instructions end out of order, but not far out, so a window restores the program's order.
    std::priority_queue<Instruction, std::vector<Instruction>, std::greater<>> window_;
    std::array<npu::Depth, kRegisters> registers_{};
    npu::DemandMeter meter_;
    npu::VectorDemand total_;
};

}  // namespace asctune
