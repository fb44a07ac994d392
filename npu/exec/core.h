// One virtual core. Instructions compute at once, in program order; the core checks what they touch and records
// when they could have run.
#pragma once

#include "npu/abi/hooks.h"
#include "npu/checks/barrier_review.h"
#include "npu/checks/shadow.h"
#include "npu/exec/core_registers.h"
#include "npu/exec/cube_memory.h"
#include "npu/exec/data_cache.h"
#include "npu/exec/fiber.h"
#include "npu/exec/instrumented.h"
#include "npu/exec/launch_state.h"
#include "npu/exec/nd_cache.h"
#include "npu/exec/pipe_waits.h"
#include "npu/exec/polling.h"
#include "npu/exec/prober.h"
#include "npu/exec/scalar_unit.h"
#include "npu/exec/static_rules.h"
#include "npu/exec/thread_cache.h"
#include "npu/exec/vector_scope.h"

namespace asctune::npu {

class ThreadBlock;

/// Cores are large, so they are kept from launch to launch and bound to a run as it begins.
class Core {
public:
    Core();
    ~Core();
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    static Core& current() {
        if (asctune_running.core == nullptr) refuse_host_call();
        return *asctune_running.core;
    }
    static const Site* site() { return asctune_running.site; }

    void bind(LaunchState& launch, CoreRun& run);
    /// Runs the core's blocks until it gives way or ends.
    void resume();

    [[nodiscard]] LaunchState& launch() const { return *launch_; }
    [[nodiscard]] CoreRun& run() const { return *run_; }
    [[nodiscard]] const Chip& chip() const { return launch_->chip; }
    [[nodiscard]] bool is_3510() const { return chip().arch == Arch::dav3510; }
    [[nodiscard]] bool timing_only() const { return launch_->settings.timing_only; }
    [[nodiscard]] bool is_cube() const { return run_->index >= launch_->vector_cores; }
    [[nodiscard]] uint32_t block() const { return block_; }
    [[nodiscard]] uint32_t sub_block() const;
    [[nodiscard]] Actor actor() const { return actor_; }

    // Memory.
    [[nodiscard]] std::byte* ub(int64_t offset = 0) const { return ub_.data() + offset; }
    [[nodiscard]] LocalBytes unified() { return {ub(), shadow}; }
    /// Made on first use, as most cores never need it.
    [[nodiscard]] CubeMemory& cube() {
        if (cube_ == nullptr) make_cube_memory();
        return *cube_;
    }
    /// Made on first use too.
    [[nodiscard]] ThreadBlock& threads();
    /// The UB offset of a pointer or an offset. Anything else gives a value outside UB.
    [[nodiscard]] int64_t offset_of(uintptr_t address) const {
        const auto base = reinterpret_cast<uintptr_t>(ub());
        return static_cast<int64_t>(address >= base - kWindowAlignment / 2 ? address - base : address);
    }
    [[nodiscard]] Allocation* allocation_at(uintptr_t address) {
        for (Allocation* const recent : recent_allocations_) {
            if (recent != nullptr && address - recent->base() < static_cast<uint64_t>(recent->bytes)) return recent;
        }
        return look_up_allocation(address);
    }
    /// Makes bytes of UB undefined, and blames the present line.
    void undefine(ByteRange bytes, Cause cause);
    /// Blames a store's mask for the bytes from `offset` that it has left out and that nothing has written.
    void blame_mask(int64_t offset, const Bits& left_out, const Site* mask);

    // Order.
    /// Checks an access against earlier ones, first adding any wait that the vendor's compiler would.
    void check(const Access& access, const char* call);
    /// Adds the writes to UB that a vector function would race with.
    void list_unordered_writes(std::vector<Access>& writes) const;
    /// Remembers a checked access. `allocation` is null for UB.
    void remember(const Access& access, const Allocation* allocation, const SharedScatter& scatter = nullptr) {
        remember_on_core(access, allocation);
        if (allocation != nullptr && !allocation->is_constant) log(access, *allocation, scatter);
    }
    /// The same, but the other cores' check is not told.
    void remember_on_core(const Access& access, const Allocation* allocation);
    /// What the other cores' check is told of an access that is made now.
    [[nodiscard]] GlobalLog::Entry log_entry(const Access& access, const Allocation& allocation) const;
    /// Holds back a scalar or register access, so that a loop's accesses are checked as one.
    void defer(const Access& access, const Allocation* allocation = nullptr) {
        for (size_t i = deferred_count_; i-- > 0;) {
            Access& earlier = deferred_[i].first;
            if (earlier.space == access.space && earlier.digest == 0 && earlier.absorb(access)) return;
        }
        if (deferred_count_ == deferred_.size()) check_deferred();
        deferred_[deferred_count_++] = {access, allocation};
    }
    /// Brings checks and events up to date. Every instruction and every synchronisation begins with it.
    void settle() {
        if (deferred_count_ > 0) settle_deferred();
    }

    Signal signal(Pipe pipe);
    /// The waiting pipe may go on `overlap` cycles before the other has finished.
    void wait(Pipe pipe, const Signal& signal, const char* name, double overlap = 0);
    void drain(const char* name);
    /// Takes the time of `drain`, so that waits for what came before take none, but orders nothing.
    void stall(const char* name);
    /// An event that a call contains. It orders, but its time is part of the call's.
    void imply(Pipe from, Pipe to);
    [[nodiscard]] uint32_t tick(Pipe pipe) const { return hazards_.tick(pipe); }
    [[nodiscard]] uint32_t scalar_tick() const { return tick(Pipe::scalar); }
    Release release_to_cores(Pipe pipe);
    /// It orders only `pipe`, though for timing it holds the scalar unit.
    void acquire_from_cores(std::span<const Release> releases, Knowledge knowledge, const char* name,
                            Pipe pipe = Pipe::scalar);
    /// Writes into the memory of another core of this block: the cube core's L1, or the UB of vector core `sub_block`.
    /// The runs of `to` come from `source`, `from_step` apart.
    void send(Pipe pipe, uint32_t sub_block, const Footprint& to, LocalBytes source, int64_t from, int64_t from_step);
    [[nodiscard]] const Knowledge& knowledge() const { return knowledge_; }

    // Time.
    void spend(double scalar_cycles) { scalar_cycles_ += scalar_cycles; }
    /// Inlined, so that the event is built where it stays: a copy of fields that were just stored stalls the processor.
    [[gnu::always_inline]] void emit(const Event& event) { finish(run_->events.emplace_back() = event); }
    [[nodiscard]] double elapsed_cycles() const { return elapsed_cycles_ + scalar_cycles_; }

    // Scheduling.
    void give_way(CoreRun::State state = CoreRun::State::ready);
    void enter_serial_phase();
    [[noreturn]] void halt();

    // Findings. Only the first of a kind at a site is kept.
    Finding& report(FindingKind kind, std::string message, std::string fix, const Site* at = site());
    /// As `report`, for what stops a kernel on a card.
    Finding& fault(FindingKind kind, std::string message, std::string fix, const Site* at = site());
    /// For what is untidy, but cannot go wrong on a card.
    Finding& warn(FindingKind kind, std::string message, std::string fix, const Site* at = site());
    void place_in_ub(Finding& finding, ByteRange bytes) const;
    /// Reports that uninitialised data steers the kernel, or asks for a full run if it was only skipped.
    Finding& report_undefined(const char* use, const Site* first_read);
    /// Warns, and ends the trace.
    void note_non_finite(std::string message);

    bool traces_non_finite = false;
    bool is_watched = false;    ///< By that trace or by a probe, so no instruction may take its short way.
    bool runs_threads = false;  ///< It is inside SIMT code.
    Prober* prober = nullptr;   ///< Only on the first core of a launch that is probed.
    Shadow shadow;
    CoreRegisters registers;
    CoreFlags flags;
    LocalBuffers buffers;
    ScalarUnit scalar{*this};
    DataCache data_cache{*this};
    NdCache nd_cache{*this};
    ThreadCache thread_cache{*this};
    LastingState lasting{*this};
    StaticRules static_rules{*this};
    VectorScope vector_scope{*this};
    Polling polling{*this};
    BarrierReview barrier_review;
    FusedChain fusion;
    CutStrides cut_strides;
    /// What a block keeps for the library that multiplies matrices.
    struct Service {
        bool is_client = false;
        bool stays = false;
        std::shared_ptr<void> state;
    } service;

private:
    /// UB lies at a multiple of this, so a pointer cut to 32 bits is the offset that a card would give.
    static constexpr size_t kWindowAlignment = size_t{1} << 32;

    [[noreturn]] static void refuse_host_call();
    void run_blocks();
    void begin_block();
    void end_block();
    void make_cube_memory();
    void trace_origins();
    void log(const Access& access, const Allocation& allocation, const SharedScatter& scatter);
    void digest_deferred();
    Allocation* look_up_allocation(uintptr_t address);
    void receive_peer_writes();
    void report_peer_write(const Access& own, const Access& write, Actor sender, ByteRange bytes);
    void unpack(const PeerWrite& peer_write);
    void finish(Event& event);
    void check_deferred();
    void settle_deferred();
    [[nodiscard]] bool compiler_orders(const Access& earlier, const Access& later) const;
    void report_race(const Access& access, const Conflict& conflict, const char* call);

    Mapping ub_{kLocalWindowBytes, Mapping::Pages::small, kWindowAlignment};
    std::unique_ptr<CubeMemory> cube_;
    std::unique_ptr<ThreadBlock> threads_;
    Fiber fiber_;
    Running suspended_{};
    LaunchState* launch_ = nullptr;
    CoreRun* run_ = nullptr;
    uint32_t block_ = 0;
    Actor actor_ = 0;
    int64_t ub_written_ = 0;

    Hazards hazards_;
    PipeWaits pipe_waits_{hazards_};
    Clock block_start_{};
    Knowledge knowledge_;
    std::array<std::pair<Access, const Allocation*>, 16> deferred_;
    size_t deferred_count_ = 0;
    std::array<Allocation*, 4> recent_allocations_{};

    double scalar_cycles_ = 0;
    double elapsed_cycles_ = 0;
    std::array<uint64_t, kPipeCount> emitted_{};
    std::array<std::array<uint64_t, kPipeCount>, kPipeCount> waited_{};
    uint64_t signals_ = 0;
    size_t reports_ = 0;
    Finding repeated_;
};

}  // namespace asctune::npu
