// On dav-3510 a wait for other cores may hold only one pipe. The others go on, and learn of it only through events.
#pragma once

#include <deque>

#include "npu/checks/hazards.h"
#include "npu/exec/cross_core.h"

namespace asctune::npu {

class PipeWaits {
public:
    /// A write of another core into this one's memory, which has landed at such a wait.
    struct Landing {
        Access write;
        Actor sender = 0;
    };

    explicit PipeWaits(const Hazards& hazards) : hazards_(hazards) {}
    [[nodiscard]] bool empty() const { return waits_.empty(); }
    /// For a wait that holds every pipe.
    void clear();
    void add(Pipe pipe, const Knowledge& before, const Knowledge& after);
    void add(const Landing& landing);

    /// What the next instruction of a pipe knows of other cores. Only if this is not empty.
    [[nodiscard]] const Knowledge& known_to(Pipe pipe) const;
    /// A landing on the bytes of a local access, which its pipe has not waited for.
    [[nodiscard]] const Landing* racing_with(const Access& access) const;

private:
    struct Wait {
        Pipe pipe = Pipe::scalar;
        uint32_t tick = 0;
        Knowledge knowledge;
    };
    /// A missing event shows at the first access after its wait.
    static constexpr size_t kMostKept = 16;

    const Hazards& hazards_;
    Knowledge known_to_all_;
    std::deque<Wait> waits_;
    std::deque<Landing> landings_;
};

}  // namespace asctune::npu
