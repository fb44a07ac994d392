#include "toolkit/operator/explorer.h"

namespace asctune::runner {
namespace {

constexpr size_t kMostPaths = 20000;
constexpr uint64_t kMostSteps = 1'000'000'000;
/// The search ends this many calls after the last one that found something new.
constexpr size_t kPatience = 30000;

class Explorer {
public:
    Explorer(Host& host, Mutator& mutator) : host_(host), mutator_(mutator) {}

    Exploration run(size_t most_calls) {
        for (Call& seed : mutator_.seeds()) weigh(std::move(seed));
        while (calls_ < std::min(most_calls, last_news_ + kPatience) && host_.steps() < kMostSteps) {
            // The latest finds are the likeliest to lead further.
            const size_t recent = mutator_.below(2) == 0 ? parents_.size() : std::min<size_t>(parents_.size(), 16);
            const Sample& parent = parents_[parents_.size() - 1 - mutator_.below(recent)];
            if (weigh(mutator_.mutate(parent.call, parent.plan.trace))) try_other_types(parents_.back().call);
        }
        Exploration found{.calls = calls_};
        for (auto& [path, sample] : paths_) found.paths.push_back(std::move(sample));
        for (auto& [place, sample] : refusals_) found.refusals.push_back(std::move(sample));
        for (const auto& [feature, parent] : holders_) found.edges.insert(std::get<Edge>(feature));
        return found;
    }

private:
    using Path = std::tuple<size_t, uint64_t, std::vector<Edge>>;
    /// An edge on the way to a key, or to a refusal.
    using Feature = std::tuple<Status, uint64_t, Edge>;

    template <typename Key>
    static void keep_plainest(std::map<Key, Sample>& kept, Key key, const Sample& sample) {
        const auto known = kept.find(key);
        if (known != kept.end() && sample.cost < known->second.cost) known->second = sample;
        if (known == kept.end() && kept.size() < kMostPaths) kept.emplace(std::move(key), sample);
    }

    void try_other_types(Call call) {
        for (call.combination = 0; call.combination < host_.definition().combinations.size(); ++call.combination) {
            weigh(mutator_.settled(call));
        }
    }

    /// Returns whether the call has shown something new.
    bool weigh(Call call) {
        ++calls_;
        const Sample sample = sample_of(host_, std::move(call));
        const Trace& trace = sample.plan.trace;
        const uint64_t key = sample.plan.accepted() ? sample.plan.key : 0;
        if (sample.plan.accepted()) {
            keep_plainest(paths_, Path{sample.call.combination, key, trace.edges}, sample);
        } else {
            keep_plainest(refusals_, std::tuple(trace.status, trace.complaint.file, trace.complaint.line), sample);
        }
        bool is_new = holders_.try_emplace({trace.status, key, {}}, parents_.size()).second;
        for (const Edge& edge : trace.edges) {
            const auto [holder, added] = holders_.try_emplace({trace.status, key, edge}, parents_.size());
            is_new |= added;
            if (holder->second == parents_.size()) continue;
            Sample& parent = parents_[holder->second];
            if (sample.cost < parent.cost && sample.shares_path(parent)) parent = sample;
        }
        if (!is_new) return false;
        parents_.push_back(sample);
        last_news_ = calls_;
        return true;
    }

    Host& host_;
    Mutator& mutator_;
    std::deque<Sample> parents_;
    std::map<Feature, size_t> holders_;
    std::map<Path, Sample> paths_;
    std::map<std::tuple<Status, std::string, uint32_t>, Sample> refusals_;
    size_t calls_ = 0;
    size_t last_news_ = 0;
};

}  // namespace

bool Sample::shares_path(const Sample& other) const {
    return call.combination == other.call.combination && plan.trace.status == other.plan.trace.status &&
           plan.key == other.plan.key && plan.trace.edges == other.plan.trace.edges;
}

Sample sample_of(Host& host, Call call, double most_elements) {
    Plan plan = host.plan(call, most_elements);
    const Cost cost = cost_of(host.definition(), call, plan);
    return {std::move(call), std::move(plan), cost};
}

std::vector<Sample> plainest_first(std::vector<Sample> samples) {
    std::ranges::stable_sort(samples, {},
                             [](const Sample& sample) { return std::pair(sample.call.combination, sample.cost); });
    return samples;
}

std::optional<Sample> grown(Host& host, Mutator& mutator, const Sample& base, double elements, size_t rank) {
    const Definition& definition = host.definition();
    const std::vector<Axis> axes = axes_of(definition, base.call);
    if (axes.empty()) return std::nullopt;
    Call call = base.call;
    if (rank > 0) {
        call = reshaped(definition, call, mutator.draw_shape(rank, elements));
    } else {
        const Numbers sizes = mutator.draw_shape(axes.size(), elements);
        for (size_t axis = 0; axis < axes.size(); ++axis) {
            if (sizes[axis] > 1) call = resized(definition, call, axes[axis], sizes[axis]);
        }
    }
    Sample sample = sample_of(host, call, 2 * kMostGrownElements);
    return sample.plan.accepted() && sample.cost.first <= base.cost.first ? std::optional(sample) : std::nullopt;
}

Exploration explore(Host& host, Mutator& mutator, size_t most_calls) { return Explorer(host, mutator).run(most_calls); }

Sample shrunk(Host& host, Sample start, const std::function<bool(const Sample&)>& keeps) {
    constexpr int kMostRounds = 64;
    const Mutator rules(host.definition(), 0);
    for (int round = 0; round < kMostRounds; ++round) {
        const Cost before = start.cost;
        for (Call& call : simplifications(host.definition(), start.call)) {
            Sample plainer = sample_of(host, rules.settled(std::move(call)));
            if (plainer.cost >= before || !keeps(plainer)) continue;
            start = std::move(plainer);
            break;
        }
        if (start.cost == before) break;
    }
    return start;
}

}  // namespace asctune::runner
