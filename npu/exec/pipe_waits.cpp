#include "npu/exec/pipe_waits.h"

namespace asctune::npu {

void PipeWaits::clear() {
    waits_.clear();
    landings_.clear();
}

void PipeWaits::add(Pipe pipe, const Knowledge& before, const Knowledge& after) {
    if (waits_.empty()) known_to_all_ = before;
    if (waits_.size() == kMostKept) {
        known_to_all_ = std::move(waits_.front().knowledge);
        waits_.pop_front();
    }
    waits_.push_back({pipe, hazards_.tick(pipe), after});
}

void PipeWaits::add(const Landing& landing) {
    if (landings_.size() == kMostKept) landings_.pop_front();
    landings_.push_back(landing);
}

const Knowledge& PipeWaits::known_to(Pipe pipe) const {
    const auto newest = std::find_if(waits_.rbegin(), waits_.rend(), [&](const Wait& wait) {
        return wait.pipe == pipe || hazards_.has_waited(pipe, wait.pipe, wait.tick);
    });
    return newest == waits_.rend() ? known_to_all_ : newest->knowledge;
}

const PipeWaits::Landing* PipeWaits::racing_with(const Access& access) const {
    for (const Landing& landing : landings_) {
        const Access& write = landing.write;
        if (write.bytes.overlap(access.bytes) && !knows(known_to(access.pipe), landing.sender, write.pipe, write.tick))
            return &landing;
    }
    return nullptr;
}

}  // namespace asctune::npu
