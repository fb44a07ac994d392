#include "src/optimise/search/obligations.h"

#include "src/optimise/equivalence/fence.h"
#include "src/optimise/equivalence/overlap.h"
#include "src/optimise/equivalence/pins.h"
#include "src/optimise/generate/catalogue.h"
#include "src/optimise/search/decisions.h"

namespace asctune {
namespace {

std::string place_of(const auto& place) { return fmt::format("{}:{}", place.file, place.line); }

Phrase reason_at(const Gap& gap) {
    return phrase("it can affect a branch at {} that no run reached", "可能影响 {} 处从未运行到的分支",
                  place_of(gap.place));
}

Phrase suspicion_of(const Gap& gap) {
    return phrase("it was wrong wherever the branch at {} went the other way",
                  "{} 处的分支走向另一侧时，其结果均不正确", place_of(gap.place));
}

std::string_view head_of(const Gap& gap) { return gap.code.substr(0, gap.code.size() - gap.body.size()); }

auto taking(const Gap& gap) {
    return [&gap](const Visit* visit) { return gap.is_taken_in(visit->coverage); };
}

class ObligationChecker {
public:
    ObligationChecker(const Version& version, const Fork& fork, const Survey& survey)
        : version_(version), fork_(fork), survey_(survey), gaps_(survey.gaps()) {
        result_.conditions.resize(survey.sites().size());
        for (const PlanStep& step : version.steps) {
            Names measures = step.measures();
            if (step.needs_separate_buffers) reordering_.insert(measures.begin(), measures.end());
            if (step.kind == PlanStep::Kind::shelf) {
                replacing_.merge(measures);
            } else if (step.kind != PlanStep::Kind::rewrite) {
                unargued_.merge(measures);
            } else if (!step.ignores_paths) {
                argued_.merge(measures);
            }
        }
        // The knobs of a template are a part of it.
        for (const Change& change : version.changes()) {
            if (change.place.file == kDispatchFile) unargued_.erase(change.name);
        }
    }

    Obligations run(const Evidence& evidence) {
        refuse_steering_constants(evidence);
        for (const Gap& gap : gaps_) gap.place.on_device ? check_kernel_gap(gap) : check_host_gap(gap);
        if (!replacing_.empty()) fence_template(evidence.vouched);
        if (!evidence.different.empty()) fence_differences(evidence);
        check_unreached_code();
        pin_arguments();
        if (pins_all_) pin_attributes();
        keep_buffers_apart();
        return std::move(result_);
    }

private:
    static Names both(Names one, const Names& other) {
        one.insert(other.begin(), other.end());
        return one;
    }

    /// The first refusal counts, and else the first reason.
    void blame(const Names& culprits, const Phrase& reason, bool refuses) {
        if (culprits.empty() || result_.is_refused) return;
        if (refuses) result_.culprits.clear();
        if (result_.culprits.empty()) result_.reason = reason;
        result_.culprits.insert(culprits.begin(), culprits.end());
        result_.is_refused = refuses;
    }

    /// Calls `add` for each site that some run reached, and that the version changes.
    void for_each_site(const std::function<void(const LaunchScope&, const Launches&, Condition&)>& add) {
        for (size_t site = 0; site < survey_.sites().size(); ++site) {
            const Launches launches = survey_.launches_at(site);
            if (!launches.empty() && fork_.changes(survey_.sites()[site].launch))
                add(survey_.sites()[site], launches, result_.conditions[site]);
        }
    }

    /// A fence follows the original's condition, which holds at other sizes once its constant has changed. So a
    /// constant that chooses between two computations may change only if both have run, and gave the same results.
    void refuse_steering_constants(const Evidence& evidence) {
        const auto& decisions = survey_.syntax().derived<Decisions>();
        for (const std::string& name : unargued_) {
            const auto refuse_for = [&](const Node& decision) {
                blame({name},
                      phrase("{} decides what {} computes", "{} 决定了 {} 处的计算内容", name, place_of(decision)),
                      true);
            };
            if (const Node* choice = decisions.number_chosen_by(name)) refuse_for(*choice);
            for (const Node* decision : decisions.made_by(name)) {
                const auto tests_it = [&](const Gap& gap) { return contains(head_of(gap), (*decision)[0].text); };
                if (!evidence.different.empty() || std::ranges::any_of(gaps_, tests_it)) refuse_for(*decision);
            }
        }
    }

    void check_kernel_gap(const Gap& gap) {
        const Phrase reason = reason_at(gap);
        // A template drops every branch of the kernel, and other changes only meet the calls behind one.
        const Names changing = gap.holds_work ? both(unargued_, argued_) : Names();
        if (gap.follows_data) return blame(both(changing, replacing_), reason, true);
        if (survey_.sites().empty()) return blame(changing, reason, true);
        if (!changing.empty()) {
            pins_all_ = true;
            unreached_ = reason;
        }
        // What stood still under a constant's old value may move under its new one.
        fence(gap, mentions(head_of(gap), unargued_), survey_.variants(), both(changing, unargued_));
        if (!gap.follows_sizes || (!gap.holds_work && !gap.lies_beyond)) return;
        const Names culprits = both(both(unargued_, replacing_), changing);
        if (culprits.empty()) return;
        blame(culprits, reason, false);
        for_each_site([](const LaunchScope& site, const Launches& launches, Condition& condition) {
            for (Clause& clause : bounds_for(site, launches)) add_clause(condition, std::move(clause));
        });
    }

    void fence(const Gap& gap, bool may_move, Visits evidence, const Names& culprits) {
        if (culprits.empty()) return;
        std::ranges::copy(survey_.listed(), std::back_inserter(evidence));
        for_each_site([&](const LaunchScope&, const Launches& launches, Condition& condition) {
            for (Clause& clause : fence_for(gap, may_move, launches.front()->site, evidence, condition, survey_)) {
                add_clause(condition, std::move(clause));
                blame(culprits, reason_at(gap), false);
            }
        });
    }

    /// The ways that neither a listed case nor any of `visits` took. In so few runs, any comparison may stand still by
    /// chance.
    [[nodiscard]] std::vector<Gap> gaps_in(const Visits& visits) const {
        Coverage coverage;
        for (const Visits& some : {survey_.listed(), visits}) {
            for (const Visit* visit : some) coverage.add(visit->coverage);
        }
        std::vector<Gap> gaps = gaps_of(coverage, survey_.syntax());
        // The fence of a comparison also serves what is made of its result.
        std::ranges::stable_partition(gaps, [&](const Gap& gap) { return coverage.places().at(gap.place).compares(); });
        return gaps;
    }

    /// A template has none of the kernel's branches, so it may stand in only for the ways on which it was right.
    void fence_template(const Visits& vouched) {
        for (const Gap& gap : gaps_in(vouched)) {
            if (gap.place.on_device && !gap.follows_data) fence(gap, true, vouched, replacing_);
        }
    }

    /// A bound around the sizes that went wrong may still let in others that take the same way. A way is to blame if
    /// only wrong runs took it, or if all of them did and no listed case.
    void fence_differences(const Evidence& evidence) {
        const auto shut = [&](const Gap& gap) {
            if (gap.follows_data) blame(replacing_, suspicion_of(gap), true);
            Visits clear = evidence.right;
            std::erase_if(clear, taking(gap));
            fence(gap, true, clear, both(both(unargued_, argued_), replacing_));
        };
        for (const Gap& gap : gaps_in(evidence.right)) {
            if (std::ranges::any_of(evidence.different, taking(gap))) shut(gap);
        }
        for (const Gap& gap : gaps_in({})) {
            if (std::ranges::all_of(evidence.different, taking(gap))) shut(gap);
        }
    }

    void keep_original(const Names& culprits, const std::string& place) {
        if (culprits.empty()) return;
        result_.needs_original = true;
        blame(culprits, phrase("it can affect code at {} that no run reached", "可能影响 {} 处从未运行到的代码", place),
              survey_.sites().empty());
    }

    void check_host_gap(const Gap& gap) {
        if (mentions(gap.body, affected_)) keep_original(unargued_, place_of(gap.place));
    }

    void check_unreached_code() {
        for (size_t site = 0; site < survey_.sites().size(); ++site) {
            const LaunchSite& launch = survey_.sites()[site].launch;
            if (survey_.launches_at(site).empty() && fork_.changes(launch))
                keep_original(both(unargued_, argued_), place_of(*launch.call));
        }
        for (const auto& [where, seen] : survey_.coverage().places()) {
            if (where.kind != CodePlace::Kind::kernel || seen.taken != 0) continue;
            pins_all_ = true;
            unreached_ = phrase("no run reached an instance of the kernel at {}", "{} 处 kernel 的某个实例从未运行",
                                place_of(where));
        }
        // In a program, what was never compiled cannot run. A registered operator is compiled for each key and type.
        for (const Node* function : functions_never_run(survey_.coverage(), survey_.syntax())) {
            const auto has_places = [&](const auto& entry) {
                return entry.first.file == function->file && entry.first.line >= function->line &&
                       !entry.first.on_device &&
                       entry.first.line <= function->line + std::ranges::count(function->text, '\n');
            };
            if (survey_.project().traits.has_program && std::ranges::none_of(survey_.coverage().places(), has_places))
                continue;
            Names culprits;
            std::ranges::copy_if(unargued_, std::inserter(culprits, culprits.end()),
                                 [&](const std::string& name) { return mentions(function->text, {name}); });
            const auto file = version_.candidate.find(function->file);
            if (file != version_.candidate.end() && !contains(file->second, function->text))
                culprits = both(unargued_, argued_);
            keep_original(culprits, place_of(*function));
        }
    }

    /// A rewrite's argument holds for all values. A constant's is the search, which covers only what it could vary.
    void pin_arguments() {
        const Names culprits = pins_all_ ? both(unargued_, argued_) : unargued_;
        if (culprits.empty()) return;
        for_each_site([&](const LaunchScope& site, const Launches& launches, Condition& condition) {
            std::string opaque;
            const std::optional<Condition> found =
                pins_for(site, launches, {.keeps_code = true, .pins_all = pins_all_}, survey_.syntax(), opaque);
            if (!found) {
                return blame(culprits,
                             {fmt::format("{}, and no condition can pin `{}`", unreached_.en, opaque),
                              fmt::format("{}，且无法用条件固定 `{}`", unreached_.zh, opaque)},
                             true);
            }
            const Condition& pins = *found;
            for (const Clause& clause : pins) add_clause(condition, clause);
            if (pins.empty()) return;
            blame(culprits,
                  pins_all_
                      ? unreached_
                      : phrase("it was compared only where {}", "仅在 {} 时做过比对", text_at(site, pins, launches)),
                  false);
        });
    }

    /// Sizes are many, and get bounds. An attribute may take a value that no run had, and so keeps to those that they
    /// had.
    void pin_attributes() {
        std::map<std::string, Visits> by_attributes;
        for (const Visits& visits : {survey_.listed(), survey_.variants()}) {
            for (const Visit* visit : visits) {
                std::string attributes;
                for (const auto& [name, value] : visit->input.attributes) attributes += value.json + " ";
                by_attributes[attributes].push_back(visit);
            }
        }
        for_each_site([&](const LaunchScope& site, const Launches& launches, Condition& condition) {
            for (const size_t id : arguments_of(site, launches)) {
                const auto follows_attributes = [&](const auto& group) {
                    return values_of(id, launches_in(group.second, launches.front()->site)).size() <= 1;
                };
                const LaunchValue::Kind kind = is_always(id, LaunchValue::Kind::real, launches)
                                                   ? LaunchValue::Kind::real
                                                   : LaunchValue::Kind::integer;
                const bool may_steer =
                    is_always(id, kind, launches) && (kind == LaunchValue::Kind::integer || site.compares_floats);
                if (!may_steer || values_of(id, launches).size() == 1 ||
                    !std::ranges::all_of(by_attributes, follows_attributes))
                    continue;
                add_clause(condition, one_of(id, kind, values_of(id, launches)));
                blame(both(unargued_, argued_), unreached_, false);
            }
        });
    }

    void keep_buffers_apart() {
        // One core takes its tiles in order, which code for overlapping buffers may count on.
        const auto has_one_block = [](const Visit* visit) { return main_launch(visit->result.launches).blocks == 1; };
        const Names culprits =
            std::ranges::all_of(survey_.listed(), has_one_block) ? both(reordering_, unargued_) : reordering_;
        if (culprits.empty() || survey_.sites().empty()) return;
        if (const std::optional<Phrase> problem = require_separate_buffers(result_.conditions, survey_))
            return blame(culprits, *problem, true);
        blame(culprits, {"it needs buffers that do not overlap", "要求各 buffer 互不重叠"}, false);
    }

    const Version& version_;
    const Fork& fork_;
    const Survey& survey_;
    std::vector<Gap> gaps_;
    Names affected_ = fork_.affected_names();
    Names unargued_;    ///< Constants, and what an agent wrote.
    Names argued_;      ///< Rewrites that depend on what the code does.
    Names replacing_;   ///< A template.
    Names reordering_;  ///< Those that need separate buffers.
    bool pins_all_ = false;
    Phrase unreached_;
    Obligations result_;
};

}  // namespace

Obligations obligations_of(const Version& version, const Fork* fork, const Survey& survey, const Evidence& evidence) {
    return fork == nullptr ? Obligations() : ObligationChecker(version, *fork, survey).run(evidence);
}

std::optional<Phrase> require_separate_buffers(std::vector<Condition>& conditions, const Survey& survey) {
    for (size_t site = 0; site < conditions.size(); ++site) {
        if (survey.launches_at(site).empty()) continue;
        std::string unsized;
        const std::optional<Condition> clauses = separate_buffers(site, survey, unsized);
        if (!clauses) {
            return phrase("it needs buffers that do not overlap, and nothing at the launch gives the size of `{}`",
                          "要求各 buffer 互不重叠，但启动处找不到 `{}` 的大小", unsized);
        }
        for (const Clause& clause : *clauses) add_clause(conditions[site], clause);
    }
    return std::nullopt;
}

}  // namespace asctune
