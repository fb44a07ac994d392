// How much a search may try.
#pragma once

#include <chrono>
#include <set>

#include "src/tuning/space.h"

namespace asctune {

class Budget {
public:
    Budget(size_t candidates, double seconds) : candidates_(candidates), seconds_(seconds) {}

    /// Whether the candidate may be evaluated. One that was paid for before is free, as its results are kept.
    bool spend(const Assignment& candidate) {
        if (!paid_.contains(candidate) && left() == 0) {
            ran_out_ = true;
            return false;
        }
        paid_.insert(candidate);
        return true;
    }

    [[nodiscard]] size_t left() const {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
        return seconds_ > 0 && elapsed.count() > seconds_ ? 0 : candidates_ - paid_.size();
    }
    [[nodiscard]] bool ran_out() const { return ran_out_; }

private:
    size_t candidates_;
    double seconds_;  ///< 0: no limit.
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::set<Assignment> paid_;
    bool ran_out_ = false;
};

}  // namespace asctune
