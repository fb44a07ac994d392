#include "src/optimise/search/holding.h"

#include "src/optimise/equivalence/separation.h"
#include "src/optimise/generate/catalogue.h"
#include "src/optimise/search/card_cores.h"
#include "src/optimise/search/obligations.h"

namespace asctune {
namespace {

using Kind = Variation::Kind;

/// Each turn may narrow the condition, and then looks again inside it.
constexpr int kMostTurns = 32;

Variation variation_of(const Visit& visit) { return visit.input.variation.value_or(Variation()); }

std::vector<Move> moves_of(const Version& version) {
    std::map<std::string, Move> by_name;
    for (const Change& change : version.changes()) {
        if (change.place.file == kDispatchFile) continue;
        const auto divides = [&](const auto& source) {
            return contains(replace_all(source.second, "% ", "%"), "%" + change.name);
        };
        const Move first{.from = change.from, .is_divisor = std::ranges::any_of(version.candidate, divides)};
        by_name.try_emplace(change.name, first).first->second.to = change.to;
    }
    std::vector<Move> moves;
    for (const auto& [name, move] : by_name) moves.push_back(move);
    return moves;
}

/// Tails begin beside a tile, and divisions go wrong beside the share of all cores.
std::set<int64_t> telling_sizes(std::span<const Move> moves) {
    std::set<int64_t> sizes;
    double before = 1;
    double after = 1;
    for (const Move& move : moves) {
        sizes.insert({move.to - 1, move.to, move.to + 1});
        before *= static_cast<double>(move.from);
        after *= static_cast<double>(move.to);
    }
    for (const double product : {3 * before, after, after + before}) {
        if (!moves.empty() && product < INT32_MAX) sizes.insert(static_cast<int64_t>(product));
    }
    return sizes;
}

/// The sizes on both sides of each bound that is made of a changed constant, such as `32 * CORES`.
std::set<int64_t> former_bounds(const Version& version, const Syntax& syntax) {
    Names changed;
    for (const Change& change : version.changes()) changed.insert(change.name);
    std::set<int64_t> sizes;
    for (const Node* comparison : syntax.root().find(Node::Kind::binary, {"<", "<=", ">", ">=", "==", "!="})) {
        for (const Node& side : comparison->children) {
            const std::optional<int64_t> bound = side.value ? side.value : side.bare().value;
            if (bound && mentions(side.text, changed)) sizes.insert({*bound - 1, *bound, *bound + 1});
        }
    }
    return sizes;
}

bool runs_template(const CaseResult& result) {
    return std::ranges::any_of(result.launches, [](const Launch& launch) { return contains(launch.kernel, "shelf_"); });
}

class Holder {
public:
    Holder(const Version& version, Exploration& exploration, Evaluator& evaluator)
        : version_(version),
          exploration_(exploration),
          evaluator_(evaluator),
          cores_(with_card_cores(version, survey_, evaluator)) {
        if (survey_.can_probe()) fork_.emplace(survey_.syntax(), evaluator.syntax(cores_.candidate));
    }

    Holding run() {
        std::vector<Move> moves = moves_of(version_);
        exploration_.aim_at(telling_sizes(moves));
        if (fork_) exploration_.aim_at(former_bounds(version_, survey_.syntax()));
        // Counts of buffers stand in no proportion to a size.
        constexpr int64_t kMostBuffers = 4;
        std::erase_if(moves,
                      [](const Move& move) { return move.from < 1 || std::max(move.from, move.to) <= kMostBuffers; });
        exploration_.aim_beside_new_ways(moves);
        for (int turn = 0; turn < kMostTurns; ++turn) {
            if (!set_conditions()) return {.rejection = rejection_};
            const size_t known = survey_.variants().size();
            if (compare_new()) continue;
            vary_inside();
            if (survey_.variants().size() > known) continue;
            const std::optional<Candidate> candidate = fits_only_cases() ? std::nullopt : guarded_candidate();
            return {candidate, candidate ? comparison() : Comparison(), rejection_};
        }
        const Phrase endless = {"the search for differences did not end", "差异搜索未能收敛"};
        return {.rejection = rejection_.value_or(Rejection{endless, {}, version_.measures()})};
    }

private:
    [[nodiscard]] Evidence evidence() const {
        Evidence evidence{right_, right_, wrong_};
        std::erase_if(evidence.vouched, [&](const Visit* visit) { return !runs_template(results_.at(visit)); });
        std::erase_if(evidence.different, [&](const Visit* visit) {
            const Variation variation = variation_of(*visit);
            return variation.kind != Kind::sizes || variation.has_new_attributes ||
                   results_.at(visit).failure != Failure::precision;
        });
        return evidence;
    }

    /// Returns false if there can be none.
    bool set_conditions() {
        obligations_ = obligations_of(version_, fork_ ? &*fork_ : nullptr, survey_, evidence());
        conditions_ = obligations_.conditions;
        if (wrong_.empty()) rejection_.reset();
        if (obligations_.is_refused || (wrong_.empty() && !obligations_.culprits.empty()))
            rejection_ = {obligations_.reason, {}, obligations_.culprits};
        if (obligations_.is_refused) return false;
        for (size_t site = 0; site < conditions_.size(); ++site) narrow(site);
        const auto is_in_place = [&](const Visit* visit) {
            return variation_of(*visit).kind == Kind::in_place && is_taken_over(*visit);
        };
        if (std::ranges::any_of(wrong_, is_in_place) && require_separate_buffers(conditions_, survey_)) return false;
        const auto left = std::ranges::find_if(wrong_, [&](const Visit* visit) { return is_taken_over(*visit, true); });
        if (left != wrong_.end()) object_to(**left);
        return left == wrong_.end();
    }

    void narrow(size_t site) {
        // That other attributes were right on some inputs is luck, once they were wrong on one.
        const auto has_new_attributes = [](const Visit* visit) { return variation_of(*visit).has_new_attributes; };
        Visits right = right_;
        if (std::ranges::any_of(wrong_, has_new_attributes)) std::erase_if(right, has_new_attributes);
        Outcomes outcomes{launches_in(survey_.listed(), site), launches_in(right, site)};
        for (const Visit* visit : wrong_) {
            // The host cannot see values, and the small size of such an input is no cause.
            const Variation variation = variation_of(*visit);
            const bool has_visible_cause =
                variation.kind == Kind::sizes || variation.kind == Kind::fewer_cores || variation.has_new_attributes;
            for (const LaunchValues* notes : launches_in({visit}, site)) {
                if (has_visible_cause && holds(conditions_[site], *notes)) outcomes.wrong.push_back(notes);
            }
        }
        if (outcomes.wrong.empty() || outcomes.listed.empty()) return;
        const Separation separation = separate(survey_.sites()[site], outcomes);
        for (const Clause& clause : separation.condition) add_clause(conditions_[site], clause);
        exploration_.aim_at(separation.sizes);
    }

    /// Whether the plan's code runs at some launch, or with `wholly` at all.
    [[nodiscard]] bool is_taken_over(const Visit& visit, bool wholly = false) const {
        const auto admits = [&](const LaunchValues& notes) {
            return is_listed(notes.site) ? holds(conditions_[notes.site], notes) : !keeps_original();
        };
        return visit.launches.empty() ||
               (wholly ? std::ranges::all_of(visit.launches, admits) : std::ranges::any_of(visit.launches, admits));
    }

    [[nodiscard]] bool is_listed(size_t site) const { return !launches_in(survey_.listed(), site).empty(); }

    [[nodiscard]] bool keeps_original() const {
        const auto is_unlisted = [&](const LaunchValues& notes) { return !is_listed(notes.site); };
        return obligations_.needs_original || !std::ranges::all_of(conditions_, &Condition::empty) ||
               std::ranges::any_of(
                   wrong_, [&](const Visit* visit) { return std::ranges::any_of(visit->launches, is_unlisted); });
    }

    /// Compares the version on the variants that it has not met yet. Returns whether there were any.
    bool compare_new() {
        Visits chosen;
        // Sizes outside the condition show how far it can be widened.
        std::ranges::copy_if(survey_.variants(), std::back_inserter(chosen), [&](const Visit* visit) {
            return !results_.contains(visit) && (variation_of(*visit).kind == Kind::sizes || is_taken_over(*visit));
        });
        const CaseResults results = compare(cores_.candidate, chosen);
        const size_t known = wrong_.size();
        for (size_t i = 0; i < chosen.size(); ++i) {
            results_[chosen[i]] = results[i];
            (results[i].ok() ? right_ : wrong_).push_back(chosen[i]);
        }
        if (known == 0 && !wrong_.empty()) object_to(*wrong_.front());
        return !chosen.empty();
    }

    /// A version that is right on no shape but those of the cases has learnt them by heart.
    [[nodiscard]] bool fits_only_cases() const {
        const auto has_other_shape = [](const Visit* visit) { return variation_of(*visit).kind == Kind::sizes; };
        return std::ranges::any_of(wrong_, has_other_shape) && comparison().shapes == 0;
    }

    CaseResults compare(const Candidate& candidate, const Visits& visits) {
        Cases inputs;
        for (const Visit* visit : visits) inputs.push_back(visit->input);
        return evaluator_.compare(candidate, inputs);
    }

    /// Nothing if the host code cannot take the conditions.
    std::optional<Candidate> guarded_candidate() {
        if (!fork_ || !keeps_original()) return cores_.candidate;
        for (size_t site = 0; site < conditions_.size(); ++site) {
            const LaunchScope& place = survey_.sites()[site];
            if (is_listed(site) && fork_->changes(place.launch))
                texts_[place.launch.call] = text_at(place, conditions_[site], survey_.launches_at(site));
        }
        std::optional<Candidate> candidate = fork_->write(texts_);
        if (!candidate) return std::nullopt;
        candidate->insert(cores_.candidate.begin(), cores_.candidate.end());
        include_host_headers(*candidate);
        // Only host code is new, and it does not see the values. The quickest inputs of each side try it.
        constexpr size_t kMostOfSide = 12;
        Visits visits = survey_.variants();
        std::ranges::stable_sort(visits, {}, [](const Visit* visit) { return visit->result.time_us; });
        std::map<std::pair<bool, bool>, size_t> counts;
        Visits chosen;
        std::ranges::copy_if(visits, std::back_inserter(chosen), [&](const Visit* visit) {
            const bool was_wrong = std::ranges::count(wrong_, visit) > 0;
            const bool is_of_interest = was_wrong || variation_of(*visit).kind != Kind::values;
            return is_of_interest && ++counts[{is_taken_over(*visit), was_wrong}] <= kMostOfSide;
        });
        const bool is_whole =
            evaluator_.build_error(*candidate).empty() && first_failure(compare(*candidate, chosen)) == nullptr;
        return is_whole ? candidate : std::nullopt;
    }

    void object_to(const Visit& visit) {
        rejection_ = {
            phrase("on {}, {}", "输入 {} 时：{}", describe_variant(visit.input), first_line(results_.at(&visit).cause)),
            visit.input};
    }

    void vary_inside() {
        const auto within = [&](bool template_runs) {
            exploration_.vary_within([&](const Visit& visit) {
                if (!is_taken_over(visit)) return false;
                if (version_.shelf_step() == nullptr) return true;
                const bool is_known = results_.contains(&visit) || !visit.input.variation;
                return is_known && template_runs == runs_template(results_.contains(&visit) ? results_.at(&visit)
                                                                                            : timed(visit.input));
            });
        };
        within(true);
        if (version_.shelf_step() != nullptr && &version_.steps.front() != version_.shelf_step()) within(false);
    }

    CaseResult timed(const Case& listed) {
        return evaluator_.evaluate({&cores_.candidate, 1}, runs_of({&listed, 1}, Mode::timing)).front().front();
    }

    [[nodiscard]] Comparison comparison() const {
        Visits visits = right_;
        const bool is_template_alone = &version_.steps.front() == version_.shelf_step();
        std::erase_if(visits, [&](const Visit* visit) {
            return !is_taken_over(*visit) || (is_template_alone && !runs_template(results_.at(visit)));
        });
        Comparison result = comparison_on(visits, exploration_);
        for (const auto& [call, text] : texts_) {
            if (!text.empty() && std::ranges::count(result.conditions, text) == 0) result.conditions.push_back(text);
        }
        std::ranges::sort(result.conditions);
        if (rejection_ && !texts_.empty())
            result.remarks.push_back(
                {"why the original stays: " + rejection_->reason.en, "保留原 kernel，原因：" + rejection_->reason.zh});
        if (!cores_.asked.empty())
            result.remarks.push_back(
                phrase("{} is asked of the card", "{} 在运行时向卡查询", join(cores_.asked, ", ")));
        if (!cores_.literal.empty()) {
            result.remarks.push_back(
                phrase("other code depends on the number in {}, so tune again for a card with other cores",
                       "其他代码依赖 {} 的数值，换用核数不同的卡时请重新调优", join(cores_.literal, ", ")));
        }
        return result;
    }

    const Version& version_;
    Exploration& exploration_;
    Survey& survey_ = exploration_.survey;
    Evaluator& evaluator_;
    CardCores cores_;
    std::optional<Fork> fork_;
    Obligations obligations_;
    std::vector<Condition> conditions_;
    Fork::Conditions texts_;
    Visits right_;
    Visits wrong_;
    std::map<const Visit*, CaseResult> results_;
    std::optional<Rejection> rejection_;
};

}  // namespace

Holding hold_to_original(const Version& version, Exploration& exploration, Evaluator& evaluator) {
    return Holder(version, exploration, evaluator).run();
}

}  // namespace asctune
