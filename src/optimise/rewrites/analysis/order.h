// Which of a kernel's calls surely follow which, on every path and in every iteration, as its waits are changed.
#pragma once

#include "src/optimise/rewrites/analysis/profile.h"

namespace asctune {

/// What follows on `to` waits for what `from` has been given so far. For one pipe, that is its barrier.
struct Event {
    npu::Pipe from = npu::Pipe::all;
    npu::Pipe to = npu::Pipe::all;

    auto operator<=>(const Event&) const = default;
    /// "MTE2_V", or "PIPE_V".
    [[nodiscard]] std::string name() const;
    static std::optional<Event> named(const std::string& name);
};

/// Two calls share a memory, and one of them writes it.
struct Hazard {
    const Operation* earlier = nullptr;
    const Operation* later = nullptr;
    const Loop* around = nullptr;  ///< If `later` runs in a later iteration of it.
    Memory memory;

    [[nodiscard]] Event event() const { return {earlier->pipe, later->pipe}; }
};

class Ordering {
public:
    Ordering(const Subject& subject, const Trace& trace);

    /// The flag, barrier or call of a queue no longer orders anything but that queue's own tensors.
    void drop(const Operation& operation);
    /// The call no longer runs where it stands, and has waits of its own where it does.
    void take_out(const Operation& operation);
    /// An event where `operation` stands, or just before it.
    void add(const Operation& operation, Event event, bool before = false);
    /// An event that may have stood just before `operation`, unseen, and does so no longer.
    void had(const Operation& operation, Event event);
    /// Nothing is then asked about the reuse of this buffer by later iterations of `loop`.
    void ignore_reuse(const Node& buffer, const Loop& loop);

    /// Replaces a full barrier, on all `ways` to it, by `events` and those that the hazards across it need besides.
    std::set<Event> narrow(const Operations& ways, std::set<Event> events);
    /// Refuses if the waits as they were may have ordered a hazard that they now leave open.
    void need_nothing_lost() const;

private:
    struct Wait {
        enum class Kind : uint8_t { sets, awaits, both };

        Kind kind = Kind::both;
        Event event;
        std::string token;  ///< What joins a set to its wait.
        bool outlasts_iteration = true;
        const Node* queue = nullptr;  ///< For this queue's own tensors it always counts,
        bool counts = true;           ///< and for other memories only then.
        bool before = false;
    };
    using Waits = std::vector<std::vector<Wait>>;

    void note_flag(const Operation& flag);
    void note_queue_call(const Operation& call);
    void find_hazards(const Subject& subject);
    [[nodiscard]] size_t index_of(const Operation& operation) const { return &operation - trace_.operations.data(); }
    [[nodiscard]] bool surely_runs(const Operation& wait, const Hazard& hazard, bool is_in_later_iteration) const;
    /// `runs` tells which waits to count.
    [[nodiscard]] bool is_chained(const Hazard& hazard, const Waits& waits,
                                  const std::function<bool(const Operation&, bool)>& runs) const;
    [[nodiscard]] bool is_safe(const Hazard& hazard, const Operation* running = nullptr) const;

    const Trace& trace_;
    Waits waits_;  ///< For each operation.
    Waits original_;
    std::vector<Hazard> hazards_;  ///< Near ones first, as their events often order the far ones too.
};

}  // namespace asctune
