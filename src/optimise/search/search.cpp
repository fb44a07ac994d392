#include "src/optimise/search/search.h"

#include <algorithm>
#include <bit>

namespace asctune {
namespace {

class Search {
public:
    explicit Search(const SearchProblem& problem) : problem_(problem), knobs_(problem.knobs) {
        for (const Knob& knob : knobs_) best_.push_back(knob.original);
        scores_[best_] = {1, problem.ub_bytes};
    }

    Setting run() {
        if (is_small_declared_space()) {
            try_settings(every_setting());
            return best_;
        }
        for (size_t knob = 0; knob < knobs_.size(); ++knob) jump(knob);
        while (climb()) {
        }
        return best_;
    }

private:
    [[nodiscard]] bool is_small_declared_space() const {
        double size = 1;
        for (const Knob& knob : knobs_) size *= static_cast<double>(knob.values.size());
        return size <= static_cast<double>(problem_.budget) &&
               std::ranges::all_of(knobs_, [](const Knob& knob) { return knob.role == Role::declared; });
    }

    [[nodiscard]] std::vector<Setting> every_setting() const {
        std::vector<Setting> settings = {{}};
        for (const Knob& knob : knobs_) {
            for (const Setting& start : std::exchange(settings, {})) {
                for (size_t value = 0; value < knob.values.size(); ++value)
                    settings.emplace_back(start).push_back(value);
            }
        }
        return settings;
    }

    [[nodiscard]] bool fits(const Setting& setting) const {
        constexpr double kDoubt = 1.03;
        double bytes = scores_.at(best_).ub_bytes;
        for (size_t i = 0; i < knobs_.size(); ++i) bytes *= knobs_[i].ub_use[setting[i]] / knobs_[i].ub_use[best_[i]];
        return bytes <= problem_.ub_capacity * kDoubt;
    }

    [[nodiscard]] double speedup(const Setting& setting) const {
        const auto found = scores_.find(setting);
        return found == scores_.end() ? 0 : found->second.speedup;
    }

    /// Returns whether one of them is the new best.
    bool try_settings(std::vector<Setting> settings) {
        std::ranges::sort(settings);
        settings.erase(std::ranges::unique(settings).begin(), settings.end());
        std::vector<Setting> fresh = settings;
        std::erase_if(fresh, [&](const Setting& setting) { return scores_.contains(setting) || !fits(setting); });
        const std::vector<Score> scores = problem_.score(fresh);
        for (size_t i = 0; i < fresh.size(); ++i) scores_[fresh[i]] = scores[i];
        const auto top =
            std::ranges::max_element(settings, {}, [&](const Setting& setting) { return speedup(setting); });
        if (top == settings.end() || speedup(*top) <= speedup(best_) * (1 + problem_.least_gain)) return false;
        best_ = *top;
        return true;
    }

    /// `from`, with one knob moved by `steps` as far as it goes.
    [[nodiscard]] Setting moved(Setting from, size_t knob, ptrdiff_t steps) const {
        from[knob] =
            std::clamp<ptrdiff_t>(static_cast<ptrdiff_t>(from[knob]) + steps, 0, std::ssize(knobs_[knob].values) - 1);
        return from;
    }

    /// Tiles and block counts take long steps by whole doublings, which keep whatever divides and aligns.
    [[nodiscard]] bool is_long_step(size_t knob, size_t from, size_t to) const {
        if (knobs_[knob].role != Role::tile && knobs_[knob].role != Role::blocks) return true;
        const auto [low, high] = std::minmax(knobs_[knob].values[from], knobs_[knob].values[to]);
        return high % low == 0 && std::has_single_bit(static_cast<uint64_t>(high / low));
    }

    [[nodiscard]] Setting long_step(const Setting& from, size_t knob, ptrdiff_t way) const {
        const size_t next = moved(from, knob, way)[knob];
        return moved(from, knob, is_long_step(knob, from[knob], next) ? way : 2 * way);
    }

    /// Goes from the suggested value back towards the present one, two at a time, until the gain has peaked.
    void jump(size_t knob) {
        const Setting start = best_;
        std::vector<Setting> line;
        Setting setting = start;
        for (setting[knob] = knobs_[knob].suggested; setting != start;
             setting = moved(setting, knob, setting > start ? -1 : 1)) {
            const bool fills_the_chip = knobs_[knob].role == Role::blocks && line.empty();
            if (fits(setting) && (fills_the_chip || is_long_step(knob, start[knob], setting[knob])))
                line.push_back(setting);
        }
        for (size_t next = 0; next < line.size(); next += 2) {
            const Setting& nearer = line[std::min(next + 1, line.size() - 1)];
            try_settings({line[next], nearer});
            if (best_ != start && best_ != nearer) return;
        }
    }

    /// Moves to a better neighbour, trying the likelier kinds of move first. Returns whether there was one.
    bool climb() {
        const Setting start = best_;
        std::vector<Setting> coarse;
        std::vector<Setting> fine;
        for (size_t knob = 0; knob < knobs_.size(); ++knob) {
            for (const ptrdiff_t way : {-1, 1}) {
                coarse.push_back(long_step(start, knob, way));
                fine.push_back(moved(start, knob, knobs_[knob].role == Role::declared ? 2 * way : way));
            }
        }
        if (!try_settings(coarse)) return try_settings(trades()) || try_settings(fine);
        combine_gains(start, coarse);
        return true;
    }

    /// A step that did not fit, or did not divide, may do so when another knob gives way.
    [[nodiscard]] std::vector<Setting> trades() const {
        std::vector<Setting> settings;
        for (size_t knob = 0; knob < knobs_.size(); ++knob) {
            const Setting raised = long_step(best_, knob, 1);
            for (size_t other = 0; other < knobs_.size() && speedup(raised) == 0; ++other) {
                const Role role = knobs_[other].role;
                const bool makes_room = role == Role::tile || role == Role::declared ||
                                        (role == Role::buffers && knobs_[knob].role == Role::tile);
                if (other != knob && makes_room) settings.push_back(long_step(raised, other, -1));
            }
        }
        return settings;
    }

    void combine_gains(const Setting& start, const std::vector<Setting>& steps) {
        Setting combined = best_;
        for (const Setting& step : steps) {
            const size_t knob = std::ranges::mismatch(start, step).in1 - start.begin();
            if (speedup(step) > speedup(start) && combined[knob] == start[knob]) combined[knob] = step[knob];
        }
        try_settings({combined});
    }

    const SearchProblem& problem_;
    const std::vector<Knob>& knobs_;
    Setting best_;
    std::map<Setting, Score> scores_;
};

}  // namespace

Setting search(const SearchProblem& problem) { return Search(problem).run(); }

}  // namespace asctune
