#include "src/optimise/equivalence/separation.h"

#include <numeric>

#include "src/optimise/equivalence/pins.h"

namespace asctune {
namespace {

using Kind = LaunchValue::Kind;

struct Option {
    Clause clause;
    std::set<int64_t> sizes;
};

Clause relation(const char* pattern, size_t one, size_t other, const std::function<bool(double, double)>& test) {
    return {{pattern, {one, other}},
            [=](const LaunchValues& notes) { return test(notes.value_of(one), notes.value_of(other)); }};
}

class Options {
public:
    Options(const LaunchScope& site, const Outcomes& outcomes) : outcomes_(outcomes) {
        constexpr size_t kMostVariables = 12;
        std::vector<size_t> ids = arguments_of(site, outcomes.listed);
        for (size_t id = 0, more = 0; id < site.quantities.size() && more < kMostVariables; ++id) {
            if (std::ranges::count(ids, id) == 0 && is_always(id, Kind::integer, outcomes.listed))
                ids.push_back(id), ++more;
        }
        std::erase_if(ids, [&](size_t id) { return site.quantities[id].source == Quantity::Source::blocks; });
        std::vector<size_t> integers;
        std::ranges::copy_if(ids, std::back_inserter(integers),
                             [&](size_t id) { return is_always(id, Kind::integer, outcomes.listed); });
        // Of clauses that do equally well, the first is taken, so the narrowest come first.
        for (const size_t id : ids) add_pin(id);
        for (const size_t id : integers) add_bounds(id);
        for (const size_t id : integers) add_divisors(id);
        for (const size_t id : integers) {
            for (const size_t other : integers) add_relations(id, other);
        }
        const uint32_t cores = outcomes.listed.front()->vector_cores;
        add({{fmt::format("asctune_shelf::VectorCores() == {}", cores)},
             [=](const LaunchValues& notes) { return notes.vector_cores == cores; }});
    }

    std::vector<Option> all;

private:
    void add(Clause clause, std::set<int64_t> sizes = {}) {
        if (std::ranges::all_of(outcomes_.listed, [&](const LaunchValues* notes) { return clause.holds(*notes); }))
            all.push_back({std::move(clause), std::move(sizes)});
    }

    void add_bounds(size_t id) {
        const std::set<double> listed = values_of(id, outcomes_.listed);
        const std::set<double> wrong = values_of(id, outcomes_.wrong);
        std::set<double> right = values_of(id, outcomes_.right);
        right.insert(listed.begin(), listed.end());
        if (const auto above = wrong.upper_bound(*listed.rbegin()); above != wrong.end()) {
            const auto bound = static_cast<int64_t>(*std::prev(right.lower_bound(*above)));
            // The next turn halves what is not known yet.
            const auto middle = static_cast<int64_t>(std::sqrt(static_cast<double>(bound) * *above));
            const bool is_close = *above < 1.15 * static_cast<double>(bound);
            add(at_most({id}, bound), {is_close ? bound * 3 / 4 : middle});
        }
        if (const auto below = wrong.lower_bound(*listed.begin()); below != wrong.begin()) {
            const double bound = *right.upper_bound(*std::prev(below));
            const auto whole = static_cast<int64_t>(bound);
            // What went wrong at one size may do so at its multiples.
            const auto failed = static_cast<int64_t>(*std::prev(below));
            add({{fmt::format("{{}} >= {}", whole), {id}},
                 [=](const LaunchValues& notes) { return notes.value_of(id) >= bound; }},
                {whole + 1, whole * 3 / 2, 2 * whole + 1, 2 * failed, 3 * failed});
        }
    }

    /// The larger divisor is the safer, and so comes first.
    void add_divisors(size_t id) {
        int64_t common = 0;
        for (const double value : values_of(id, outcomes_.listed))
            common = std::gcd(common, static_cast<int64_t>(value));
        std::set<int64_t, std::greater<>> divisors;
        for (int64_t low = 1; low * low <= std::min<int64_t>(common, INT32_MAX); ++low) {
            if (common % low == 0) divisors.insert({low, common / low});
        }
        for (const int64_t divisor : divisors) {
            add({{fmt::format("{{}} % {} == 0", divisor), {id}},
                 [=](const LaunchValues& notes) { return std::fmod(notes.value_of(id), divisor) == 0; }},
                {divisor, 2 * divisor, 3 * divisor, 5 * divisor});
        }
    }

    void add_relations(size_t one, size_t other) {
        if (one == other) return;
        add(relation("static_cast<int64_t>({}) <= static_cast<int64_t>({})", one, other, std::less_equal()));
        if (!values_of(one, outcomes_.listed).contains(0))
            add(relation("{1} != 0 && {0} % {1} == 0", one, other,
                         [](double a, double b) { return std::fmod(a, b) == 0; }));
        if (one < other) add(equal(one, other));
    }

    void add_pin(size_t id) {
        if (is_always(id, Kind::real, outcomes_.listed))
            add({{"{} > 0", {id}}, [=](const LaunchValues& notes) { return notes.value_of(id) > 0; }});
        for (const Kind kind : {Kind::integer, Kind::real, Kind::type}) {
            if (is_always(id, kind, outcomes_.listed)) add(one_of(id, kind, values_of(id, outcomes_.listed)));
        }
        if (!is_always(id, Kind::buffer, outcomes_.listed)) return;
        for (const bool is_null : {false, true}) add(null_or_not(id, is_null));
    }

    const Outcomes& outcomes_;
};

ptrdiff_t count_refused(const Clause& clause, const Launches& launches) {
    return std::ranges::count_if(launches, [&](const LaunchValues* notes) { return !clause.holds(*notes); });
}

Launches admitted_by(const std::vector<const Option*>& chosen, Launches launches) {
    for (const Option* option : chosen)
        std::erase_if(launches, [&](const LaunchValues* notes) { return !option->clause.holds(*notes); });
    return launches;
}

}  // namespace

Separation separate(const LaunchScope& site, const Outcomes& outcomes) {
    const std::vector<Option> options = Options(site, outcomes).all;
    std::vector<const Option*> chosen;
    Launches left = outcomes.wrong;
    while (!left.empty()) {
        const Launches right = admitted_by(chosen, outcomes.right);
        const auto merit = [&](const Option& option) {
            return static_cast<double>(count_refused(option.clause, left)) /
                   static_cast<double>(count_refused(option.clause, right) + 1);
        };
        const Option& best = *std::ranges::max_element(options, {}, merit);
        if (merit(best) == 0) break;
        chosen.push_back(&best);
        left = admitted_by(chosen, left);
    }
    // A later clause may do the work of an earlier one.
    for (size_t i = 0; i < chosen.size();) {
        std::vector<const Option*> others = chosen;
        others.erase(others.begin() + static_cast<ptrdiff_t>(i));
        if (admitted_by(others, outcomes.wrong).size() == left.size()) {
            chosen = others;
        } else {
            ++i;
        }
    }
    Separation separation{.left = left};
    for (const Option* option : chosen) {
        separation.condition.push_back(option->clause);
        separation.sizes.insert(option->sizes.begin(), option->sizes.end());
    }
    return separation;
}

}  // namespace asctune
