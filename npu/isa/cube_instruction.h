// What the cube core's instructions share.
#pragma once

#include "npu/isa/instruction_table.h"
#include "npu/isa/runs.h"

namespace asctune::npu {

/// Whether this core is of the kind that a call is for. The other kind passes over it, if the kernel has both.
bool runs_here(const char* name, bool on_cube);

/// An operand's offset over that of its MX scales, and over that of its sparse indices.
inline constexpr int64_t kScaleRatio = 16;
inline constexpr int64_t kIndexRatio = 4;

/// Runs of `length` bytes, repeated along two axes.
struct Lattice {
    struct Axis {
        int64_t count = 1;
        int64_t step = 0;
    };
    int64_t length = 0;
    Axis inner;
    Axis outer;

    /// Describes it exactly, with one footprint if that is possible.
    template <class Visit>
    void for_each_footprint(Visit visit) const {
        const auto along = [](int64_t begin, int64_t bytes, Axis axis) {
            return Footprint::bursts(begin, bytes, axis.step, axis.count);
        };
        const Footprint first = along(0, length, inner);
        const Footprint second = along(0, length, outer);
        if (first.count == 1) return visit(along(first.begin, first.length, outer));
        if (second.count == 1) return visit(along(second.begin, second.length, inner));
        for (int64_t i = 0; i < outer.count; ++i) visit(first.shifted(i * outer.step));
    }
};

class CubeInstruction : public Instruction {
public:
    CubeInstruction(const char* name, Pipe pipe) : Instruction(name, pipe), memory(core.cube()) {}

    /// These check an operand and return its index in `memory`. An alignment of 0 is that of the memory.
    int64_t reads(Space space, const Ref& at, const Lattice& bytes, const char* role = "source",
                  uint32_t alignment = 0);
    int64_t writes(Space space, const Ref& at, const Lattice& bytes, uint32_t digest = 0);
    /// For the race check: the MX scales or sparse indices of an operand in L0, counted from their first.
    void touch_companion(const Ref& operand, int64_t ratio, const Footprint& bytes, bool writes);

    /// Whether data is to be moved: a timing-only run keeps none in the cube core.
    [[nodiscard]] bool computes() const { return allowed() && !core.timing_only(); }
    void issue_move(int64_t bytes, double bytes_per_cycle);

    /// Rows that touch in global memory still count as bursts, if they land apart.
    void issue_fetch(const GlobalPlace& place, const Footprint& bytes, const Ref& from, int64_t bursts);

    /// Waits for the fractals of L0C to be full, for a reader, or empty. Call it before naming them as an operand.
    void await_units(const Ref& at, const Footprint& bytes, bool full, double cycles);
    /// Hands them to the other pipe. Call it after the issue.
    void pass_units(const Ref& at, const Footprint& bytes, bool full, double cycles);

    CubeMemory& memory;

private:
    int64_t claim(const Ref& at, const Lattice& bytes, Use use);
    template <class Visit>
    void for_each_unit(const Ref& at, const Footprint& bytes, Visit visit);
};

/// Where `copy_in`, `copy_out` and `copy_within` lead for the cube core's memories.
void copy_to_l1(const char* name, const Transfer& transfer, const Padding& padding);
void copy_from_l1(const char* name, const Transfer& transfer);
void copy_between_memories(const char* name, const Transfer& transfer);

/// Writes runs of `length` bytes from the cube core to global memory, and issues the copy.
void store_runs(CubeInstruction& instruction, const Ref& dst, DType type, int64_t from, int64_t length,
                const Repeat& runs, double least_cycles = 0);

}  // namespace asctune::npu
