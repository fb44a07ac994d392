#include "src/optimise/generate/binding.h"

#include "src/optimise/generate/binder.h"

namespace asctune {
namespace {

using Group = std::vector<Readings>;

/// The observations that have readings with this key, with only those readings.
Group group_of(const Group& all, const std::function<std::string(const TemplateMatch&)>& key_of,
               const std::string& key) {
    Group group = all;
    for (Readings& evidence : group)
        std::erase_if(evidence.template_matches,
                      [&](const TemplateMatch& template_match) { return key_of(template_match) != key; });
    std::erase_if(group, [](const Readings& evidence) { return evidence.template_matches.empty(); });
    return group;
}

/// The group that explains most. Tiny tensors fit many readings, so they alone make none.
Group likeliest(const Group& all, const std::function<std::string(const TemplateMatch&)>& key_of) {
    constexpr uint64_t kLeastElements = 16;
    const auto merit = [](const Group& group) {
        double misfit = 0;
        for (const Readings& evidence : group)
            misfit += std::ranges::min(evidence.template_matches, {}, &TemplateMatch::misfit).misfit;
        return std::tuple(group.size(), !group.empty() && group.front().template_matches.front().is_lifted, -misfit);
    };
    Group best;
    std::set<std::string> seen;
    for (const Readings& evidence : all) {
        for (const TemplateMatch& template_match : evidence.template_matches) {
            if (template_match.largest_tensor() < kLeastElements || !seen.insert(key_of(template_match)).second)
                continue;
            if (Group group = group_of(all, key_of, key_of(template_match)); merit(group) > merit(best))
                best = std::move(group);
        }
    }
    return best;
}

std::string with_types(const TemplateMatch& template_match) {
    std::string key = template_match.signature();
    for (const auto& [name, tensor] : template_match.tensors) key += " " + type_name(tensor.type);
    return key;
}

std::string with_scalars(const TemplateMatch& template_match) {
    std::string key = with_types(template_match);
    for (const auto& [name, value] : template_match.scalars) key += fmt::format(" {}", value);
    return key;
}

}  // namespace

Dispatch bind_branches(const BindingContext& context, std::vector<Readings> evidence) {
    constexpr size_t kMostBranches = 8;
    Dispatch dispatch{.why_not = {"it computes nothing that a template does", "其计算不属于任何模板"}};
    const std::array<std::function<std::string(const TemplateMatch&)>, 3> keys = {&TemplateMatch::signature, with_types,
                                                                                  with_scalars};
    // Where one branch cannot serve all types, or all values of a scalar, each gets its own.
    for (size_t key = 0; key < keys.size() && dispatch.branches.size() < kMostBranches;) {
        const Group group = likeliest(evidence, keys.at(key));
        if (group.empty()) break;
        const auto is_in_group = [&](const Readings& each) {
            return std::ranges::count(group, each.observation, &Readings::observation) > 0;
        };
        Binder binder(context, group);
        const bool is_bound = binder.bind();
        const bool takes_others = is_bound && std::ranges::any_of(evidence, [&](const Readings& each) {
                                      return !is_in_group(each) && !each.template_matches.empty() &&
                                             holds(binder.branch().condition, each.observation->notes);
                                  });
        if (!is_bound || takes_others) {
            if (key++ > 0) continue;
            dispatch.why_not = is_bound ? Phrase{"no launch argument tells apart what it computes in different cases",
                                                 "无法由启动参数区分各 case 的计算"}
                                        : binder.problem();
            continue;
        }
        dispatch.branches.push_back(binder.branch());
        std::erase_if(evidence, is_in_group);
        key = 0;
    }
    return dispatch;
}

}  // namespace asctune
