// How much a search may try.
#pragma once

#include <chrono>
#include <set>

#include "src/evaluate/workspace.h"

namespace asctune {

class Budget {
public:
    Budget(size_t candidates, double seconds) : candidates_(candidates), seconds_(seconds) {}

    /// Whether the candidate may be evaluated, leaving `reserve`.
    /// One that was paid for before is free, as its results are kept.
    bool spend(const Candidate& candidate, size_t reserve = 0) {
        const std::string key = key_of(candidate);
        if (!paid_.contains(key) && left() <= reserve) {
            ran_out_ |= reserve == 0;
            return false;
        }
        paid_.insert(key);
        return true;
    }

    /// A new round may try as many candidates again. The time limit is for all rounds.
    void renew() { paid_.clear(); }

    /// Keeps that many candidates for later, until it is called again.
    void hold_back(size_t candidates) { held_ = candidates; }

    [[nodiscard]] size_t left() const {
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
        return seconds_ > 0 && elapsed.count() > seconds_ ? 0 : candidates_ - paid_.size() - held_;
    }
    [[nodiscard]] bool ran_out() const { return ran_out_; }

private:
    size_t candidates_;
    double seconds_;  ///< 0: no limit.
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::set<std::string> paid_;
    size_t held_ = 0;
    bool ran_out_ = false;
};

}  // namespace asctune
