#include "npu/isa/cube_instruction.h"

#include <fmt/core.h>

namespace asctune::npu {
namespace {

constexpr int64_t kUnitBytes = kFractalRows * kResultRowBytes;
constexpr std::array<uint32_t, kSpaceCount> kAlignments{
    1, kBlockBytes, kBlockBytes, kFractalBytes, kFractalBytes, kUnitBytes, 64, 128};

}  // namespace

bool runs_here(const char* name, bool on_cube) {
    Core& core = Core::current();
    if (core.is_cube() == on_cube) return true;
    if ((on_cube ? core.launch().cube_cores : core.launch().vector_cores) == 0) {
        core.fault(FindingKind::api_misuse,
                   fmt::format("this {} needs a {} core, and the kernel has none", name, on_cube ? "cube" : "vector"),
                   fmt::format("declare the kernel as {} or __mix__(1, 2)", on_cube ? "__cube__" : "__vector__"));
    }
    return false;
}

CubeRegisters& cube_registers() {
    Core& core = Core::current();
    core.lasting.may_change(Lasting::hf32);
    return core.registers.cube;
}

int64_t CubeInstruction::claim(const Ref& at, const Lattice& bytes, Use use) {
    const auto space = static_cast<size_t>(use.space);
    if (core.chip().bytes_of(use.space) > CubeMemory::kRoom[space]) report_unsupported("a cube memory of this size");
    if (use.alignment == 0) use.alignment = kAlignments[space];
    const int64_t offset = core.offset_of(at.address);
    bytes.for_each_footprint([&](const Footprint& part) {
        if (allowed()) local(at, part, use);
        if (allowed() && use.writes) memory.note_written(offset + part.end());
    });
    return CubeMemory::index_of(offset);
}

int64_t CubeInstruction::reads(Space space, const Ref& at, const Lattice& bytes, const char* role, uint32_t alignment) {
    return claim(at, bytes, {.role = role, .alignment = alignment, .space = space});
}

int64_t CubeInstruction::writes(Space space, const Ref& at, const Lattice& bytes, uint32_t digest) {
    return claim(at, bytes, {.role = "destination", .writes = true, .alignment = 0, .digest = digest, .space = space});
}

void CubeInstruction::touch_companion(const Ref& operand, int64_t ratio, const Footprint& bytes, bool writes) {
    // In the offsets of the operand's memory, far behind its end.
    constexpr int64_t kDistance = int64_t{1} << (kSpaceShift - 1);
    const int64_t offset = core.offset_of(operand.address);
    const Space space = local_space(offset);
    touch(bytes.shifted(base_of(space) + kDistance + (offset - base_of(space)) / ratio),
          {.writes = writes, .space = space});
}

void CubeInstruction::issue_move(int64_t bytes, double bytes_per_cycle) {
    issue(
        Event{.busy = static_cast<float>(core.chip().cube.load_cycles + static_cast<double>(bytes) / bytes_per_cycle)});
}

void CubeInstruction::issue_fetch(const GlobalPlace& place, const Footprint& bytes, const Ref& from, int64_t bursts) {
    issue_copy(*this, place, bytes, from, false, core.chip().cube.copy_in.burst_cycles * static_cast<double>(bursts));
}

template <class Visit>
void CubeInstruction::for_each_unit(const Ref& at, const Footprint& bytes, Visit visit) {
    const Footprint placed = bytes.shifted(core.offset_of(at.address) - base_of(Space::l0c));
    // The operand's own check reports this.
    if (placed.begin < 0 || placed.end() > core.chip().l0c_bytes) return;
    memory.units.resize(ceil_div<int64_t>(core.chip().l0c_bytes, kUnitBytes));
    for (int64_t i = 0, begin = placed.begin; i < placed.count; ++i, begin += placed.step) {
        for (int64_t unit = begin / kUnitBytes; unit * kUnitBytes < begin + placed.length; ++unit)
            visit(memory.units[unit]);
    }
}

void CubeInstruction::await_units(const Ref& at, const Footprint& bytes, bool full, double cycles) {
    const CubeMemory::Unit* latest = nullptr;
    for_each_unit(at, bytes, [&](const CubeMemory::Unit& unit) {
        if (unit.full != full) {
            core.fault(FindingKind::deadlock,
                       fmt::format("{} waits forever for a unit flag: {}", name,
                                   full ? "no Mmad has handed over this part of L0C"
                                        : "no Fixpipe has taken the last result from this part of L0C"),
                       "give unitFlag 3 to the last Mmad and the last Fixpipe of each result and 2 to those before, "
                       "over the same m and n")
                .other = Location::of(unit.signal.site);
            core.halt();
        }
        if (latest == nullptr || unit.signal.events > latest->signal.events) latest = &unit;
    });
    // The two run side by side, one fractal apart.
    if (latest != nullptr && latest->signal.site != nullptr)
        core.wait(full ? Pipe::fixpipe : Pipe::cube, latest->signal, "unit flag", std::min(cycles, latest->cycles));
}

void CubeInstruction::pass_units(const Ref& at, const Footprint& bytes, bool full, double cycles) {
    const CubeMemory::Unit passed{full, core.signal(full ? Pipe::cube : Pipe::fixpipe), cycles};
    for_each_unit(at, bytes, [&](CubeMemory::Unit& unit) { unit = passed; });
}

void clear_unit_flags() {
    if (!runs_here("SetFixPipeConfig", true)) return;
    Core& core = Core::current();
    for (CubeMemory::Unit& unit : core.cube().units) {
        if (unit.full) unit = {.signal = core.signal(Pipe::fixpipe)};
    }
}

void store_runs(CubeInstruction& instruction, const Ref& dst, DType type, int64_t from, int64_t length,
                const Repeat& runs, double least_cycles) {
    Core& core = instruction.core;
    const DType atomic = atomic_type(core);
    const Footprint target = Footprint::bursts(0, length, runs.dst_step, runs.count);
    const GlobalPlace place = instruction.global(dst, target, {"destination", true, 1, atomic != DType::other});
    if (!instruction.allowed()) return;
    // Floating-point sums depend on their order.
    if (atomic != DType::other) core.enter_serial_phase();
    place.allocation->stored_type.store(type, std::memory_order_relaxed);
    if (core.timing_only()) place.allocation->holds_skipped_results = true;
    uint64_t digest = 0;
    for (int64_t i = 0; i < runs.count && instruction.computes(); ++i) {
        digest += write_run(core, *place.allocation, place.offset + i * runs.dst_step, instruction.memory.bytes(),
                            from + i * runs.src_step, length, atomic);
    }
    if (target.bytes() == length * runs.count) instruction.set_digest(digest);
    issue_copy(instruction, place, target, dst, true, least_cycles);
}

}  // namespace asctune::npu
