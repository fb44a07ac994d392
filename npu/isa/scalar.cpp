// Scalar loads, stores and atomics, system values, and refusals.
#include "npu/abi/scalar.h"

#include <fmt/core.h>

#include "npu/isa/stream.h"

namespace asctune::npu {

void* scalar_access(Space space, const Ref& at, DType type, uint32_t bytes, Direction direction) {
    ScalarUnit& unit = Core::current().scalar;
    if (direction == Direction::either) return unit.reference(space, at, bytes);
    const ScalarUnit::Request request{at, type, bytes, direction == Direction::store};
    return space == Space::gm ? unit.global(request) : unit.local(request);
}

void* uncached_access(const Ref& at, DType type, Direction direction) {
    ScalarUnit& unit = Core::current().scalar;
    unit.end_streak();
    return unit.global({at, type, size_of(type), direction == Direction::store, false});
}

namespace {

uint64_t update_atomically(AtomicOp op, const Ref& at, DType type, uint64_t value, uint64_t expected, bool any_type) {
    constexpr const char* kName = "a scalar atomic";
    Instruction instruction(kName, Pipe::scalar);
    Core& core = instruction.core;
    core.enter_serial_phase();
    const uint32_t size = size_of(type);
    if (!any_type) instruction.require(check_type(core, kName, type, {0, kWords | kLongs | types(DType::f32)}));
    const GlobalPlace place = instruction.global(at, Footprint::run(size), {"address", true, 1, true});
    if (!instruction.allowed()) return 0;
    Allocation& allocation = *place.allocation;
    if (allocation.holds_skipped_results || !allocation.written.contains(place.offset, size))
        core.report_undefined("the target of an atomic",
                              provenance(Core::site(), Cause::fresh_memory, allocation.site));
    core.polling.acquire(allocation, at.address, size);
    auto flag_write = core.polling.before_write(allocation, at.address, size);

    const AtomicTurn turn(allocation);
    const uint64_t old = load_bits(place.data(), size);
    if (op <= AtomicOp::min) {
        std::array<Lanes, 2> lanes;
        splat(lanes[0].data(), old, size);
        splat(lanes[1].data(), value, size);
        const Op function = op == AtomicOp::add ? Op::add : op == AtomicOp::max ? Op::max : Op::min;
        compute(core, row_of(function), type, false, lanes[0].data(), {lanes[0].data(), lanes[1].data()});
        value = load_bits(lanes[0].data(), size);
    }
    if (op != AtomicOp::compare_exchange || old == expected) store_bits(place.data(), size, value);
    allocation.written.add(place.offset, size);
    allocation.stored_type = type;
    core.spend(core.chip().scalar_gm_cycles);
    instruction.issue(Event{});
    if (flag_write) core.polling.post(std::move(*flag_write), Pipe::scalar);
    return old;
}

}  // namespace

uint64_t scalar_atomic(AtomicOp op, const Ref& at, DType type, uint64_t value, uint64_t expected) {
    return update_atomically(op, at, type, value, expected, false);
}

void accumulating_store(const Ref& at, DType type, uint64_t value) {
    update_atomically(AtomicOp::add, at, type, value, 0, true);
}

int64_t system_value(SystemValue which) {
    const Core& core = Core::current();
    const Launch& launch = core.launch().launch;
    switch (which) {
        case SystemValue::block_index: return core.block();
        case SystemValue::block_count: return launch.blocks;
        case SystemValue::sub_block_index: return core.sub_block();
        case SystemValue::sub_block_count: return core.is_cube() ? 1 : launch.kernel->vector_cores_per_block;
        case SystemValue::core_index: return core.run().index;
        case SystemValue::ub_bytes: return core.chip().ub_bytes;
        default:
            return static_cast<int64_t>(core.elapsed_cycles() * core.chip().system_counter_mhz / core.chip().clock_mhz);
    }
}

uintptr_t& system_workspace() { return Core::current().registers.system_workspace; }

void set_up_pipe(bool is_member) {
    Core& core = Core::current();
    core.static_rules.note_pipe();
    core.spend(core.chip().cycles_of_ns(core.chip().pipe_setup_ns + (is_member ? core.chip().pipe_in_object_ns : 0)));
}

void*& current_pipe() { return Core::current().registers.current_pipe; }

Space space_at(const volatile void* pointer) {
    return Core::current().allocation_at(reinterpret_cast<uintptr_t>(pointer)) != nullptr ? Space::gm : Space::ub;
}

void clean_data_cache(CacheReach reach, uintptr_t address) {
    Core& core = Core::current();
    const Allocation* const allocation = reach == CacheReach::one_line ? core.allocation_at(address) : nullptr;
    if (core.runs_threads) {
        if (reach == CacheReach::all_lines) core.thread_cache.drop_all();
        if (allocation != nullptr)
            core.thread_cache.drop_line(*allocation, static_cast<int64_t>(address - allocation->base()));
        return;
    }
    core.spend(core.chip().scalar_call_cycles);
    core.scalar.reset();
    if (reach == CacheReach::all_lines) core.data_cache.clean_all();
    if (allocation != nullptr) core.data_cache.clean(*allocation, static_cast<int64_t>(address - allocation->base()));
}

uint64_t control_bits() {
    const CoreRegisters& registers = Core::current().registers;
    return registers.control | (registers.cube.hf32 ? control::kHf32 : 0) |
           (registers.cube.hf32_ties_to_zero ? control::kHf32TiesToZero : 0);
}

void set_control_bits(uint64_t mask, uint64_t bits) {
    Core& core = Core::current();
    if ((mask & control::kHf32) != 0) {
        core.lasting.may_change(Lasting::hf32);
        core.registers.cube.hf32 = (bits & control::kHf32) != 0;
    }
    if ((mask & control::kHf32TiesToZero) != 0)
        core.registers.cube.hf32_ties_to_zero = (bits & control::kHf32TiesToZero) != 0;
    mask &= ~(control::kHf32 | control::kHf32TiesToZero);
    core.lasting.set_control_bits(mask);
    core.registers.control ^= (core.registers.control ^ bits) & mask;
}

void rest_control_bits(uint64_t mask) { Core::current().lasting.rest_control_bits(mask); }

void reset_core_state() {
    Core& core = Core::current();
    core.lasting.initialise();
    CoreRegisters& registers = core.registers;
    registers = {.control = (registers.control & control::kKeepInfinities) | control::kGlobalSaturation,
                 .system_workspace = registers.system_workspace,
                 .current_pipe = registers.current_pipe};
}

void spend_cycles(uint32_t cycles) {
    Core& core = Core::current();
    core.spend(cycles);
    core.scalar.end_streak();
}

uint64_t convert_scalar(uint64_t bits, DType from, DType to, Rounding rounding) {
    return convert_element(bits, from, to, {rounding, is_integer(to)});
}

bool check_range(const char* name, const char* parameter, int64_t value, int64_t least, int64_t most) {
    if (value >= least && value <= most) return true;
    Core::current().fault(
        FindingKind::api_misuse,
        fmt::format("the {} of {} is {}; it must be from {} to {}", parameter, name, value, least, most),
        "check how it is computed, or split the call");
    return false;
}

void report_misuse(const char* message, const char* fix) {
    Core::current().fault(FindingKind::api_misuse, message, fix);
}

void report_unsized_tensor() {
    Core::current().report(FindingKind::api_misuse,
                           "GetSize is called on a global tensor that was given no size; it is not the tensor's length",
                           "pass the element count to SetGlobalBuffer, or take the length from the tiling");
}

bool require_arch(const char* name, Arch arch) {
    Core& core = Core::current();
    if (core.chip().arch == arch) return true;
    core.fault(FindingKind::api_misuse, fmt::format("{} does not exist on {}", name, core.chip().name),
               fmt::format("guard it with __NPU_ARCH__ == {}", static_cast<int>(arch)));
    return false;
}

bool refuse_value(const char* name, const ParameterRange& range, int64_t value) {
    Core& core = Core::current();
    if (!range.holds_on(core.chip().arch)) return true;
    if (!range.is_harmless) return check_range(name, range.parameter, value, range.least, range.most);
    core.warn(FindingKind::api_misuse,
              fmt::format("the {} of {} is {}, but the vendor's debug build takes only {} to {}", range.parameter, name,
                          value, range.least, range.most),
              "split the call");
    return true;
}

bool refuse_remainder(const char* name, const char* parameter, int64_t value, int64_t unit) {
    Core::current().fault(FindingKind::api_misuse,
                          fmt::format("the {} of {} is {}; it must be a multiple of {}", parameter, name, value, unit),
                          "check its unit, or round it up");
    return false;
}

bool require_type(const char* name, DType type, uint32_t on_2201, uint32_t on_3510) {
    return check_type(Core::current(), name, type, {on_2201, on_3510});
}

void report_unsupported(const char* name) {
    Core& core = Core::current();
    core.fault(FindingKind::unsupported,
               fmt::format("the virtual NPU does not implement {}; this is not a fault of the kernel", name),
               "run this kernel on a card, with --on board");
    core.halt();
}

void trap(const char* reason) {
    // An assertion in host code of the same file ends the program, as the C library's does.
    if (asctune_running.core == nullptr) {
        std::fflush(nullptr);
        std::abort();
    }
    Core& core = Core::current();
    core.fault(FindingKind::api_misuse, fmt::format("the kernel stopped itself: {}", reason), "");
    core.halt();
}

}  // namespace asctune::npu

void* asctune_split_workspace(void* workspace) {
    asctune::npu::system_workspace() = reinterpret_cast<uintptr_t>(workspace);
    return workspace == nullptr ? nullptr : static_cast<std::byte*>(workspace) + asctune::npu::kSystemWorkspaceBytes;
}
