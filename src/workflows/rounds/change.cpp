#include "src/workflows/rounds/change.h"

#include "src/source/declarations.h"
#include "src/source/file_kinds.h"

namespace asctune {
namespace {

using Words = std::set<std::string>;

struct Place {
    std::string name;
    std::string label;
    std::vector<Strings> statements;
};

/// Overloads are one place, and a place that moves to another file stays the same.
std::map<std::string, Place> places_in(const Sources& sources) {
    std::map<std::string, Place> places;
    for (const auto& [file, text] : sources) {
        for (Declaration& found : declarations_in(text, is_source_file(file))) {
            const Place fresh{found.name, fmt::format("{} ({}:{})", found.name, file, found.line)};
            Place& place = places.try_emplace(found.scope + found.name, fresh).first->second;
            std::ranges::move(found.statements, std::back_inserter(place.statements));
        }
    }
    return places;
}

std::vector<Strings> statements_in(const Sources& sources) {
    std::vector<Strings> all;
    for (auto& [key, place] : places_in(sources)) std::ranges::move(place.statements, std::back_inserter(all));
    return all;
}

template <typename T>
std::vector<T> in_only_one(std::vector<T> a, std::vector<T> b) {
    std::ranges::sort(a);
    std::ranges::sort(b);
    std::vector<T> difference;
    std::ranges::set_symmetric_difference(a, b, std::back_inserter(difference));
    return difference;
}

Strings words_of(const std::vector<Strings>& statements) {
    Strings words;
    for (const Strings& statement : statements) std::ranges::copy(statement, std::back_inserter(words));
    return words;
}

Words set_of(const Strings& words) { return {words.begin(), words.end()}; }

bool is_name(const std::string& word) {
    return std::isalpha(static_cast<unsigned char>(word[0])) != 0 || word[0] == '_';
}

/// In every spelling: CCE, Ascend C, the C API and PTO.
bool synchronises(const std::string& word) {
    std::string plain = lower(word);
    std::erase(plain, '_');
    if (plain.starts_with("asc")) plain.erase(0, 3);
    const auto ends = [&](const char* ending) { return plain.ends_with(ending); };
    const auto starts = [&](const char* start) { return plain.starts_with(start); };
    return std::ranges::any_of(std::array{"membar", "barrier", "setflag", "syncall", "crosscoresync"}, ends) ||
           std::ranges::any_of(std::array{"wait", "sync", "tsync", "crosscorewait", "ibwait", "ibset"}, starts) ||
           word == "get_buf" || word == "rls_buf" || word == "dsb";
}

/// Each call with the constants that say what it orders. Event ids are left out, as they only name a flag.
std::map<std::string, int> synchronisation_in(const Sources& sources) {
    static const std::regex kOrders("PIPE_\\w+|V(ST|LD|EC|V|S)_\\w+|(S|V|M|MTE\\d|FIX)_(S|V|M|MTE\\d|FIX)");
    std::map<std::string, int> calls;
    for (const Strings& words : statements_in(sources)) {
        for (size_t at = 0; at + 1 < words.size(); ++at) {
            if (!synchronises(words[at]) || (words[at + 1] != "(" && words[at + 1] != "<")) continue;
            Strings ordered;
            for (size_t i = at + 2; i < words.size() && words[i] != ")"; ++i) {
                if (std::regex_match(words[i], kOrders)) ordered.push_back(words[i]);
            }
            ++calls[fmt::format("{}({})", words[at], join(ordered, ", "))];
        }
    }
    return calls;
}

struct ChangedPlace {
    std::string name;
    std::string label;
    Words mentions;  ///< In the statements that come or go.
    Words edit;      ///< The tokens that come or go.
    size_t group = 0;
};

}  // namespace

Strings removed_synchronisation(const Sources& before, const Sources& after) {
    std::map<std::string, int> left = synchronisation_in(after);
    Strings removed;
    for (const auto& [call, count] : synchronisation_in(before)) {
        if (left[call] < count) removed.push_back(call);
    }
    return removed;
}

std::vector<Strings> unrelated_places(const Sources& before, const Sources& after) {
    std::map<std::string, Place> old_places = places_in(before);
    std::map<std::string, Place> new_places = places_in(after);
    for (const auto& [key, place] : old_places) new_places.try_emplace(key, Place{place.name, place.label});
    std::vector<ChangedPlace> changed;
    for (const auto& [key, place] : new_places) {
        const std::vector<Strings>& old = old_places[key].statements;
        if (old == place.statements) continue;
        changed.push_back({place.name, place.label, set_of(words_of(in_only_one(old, place.statements))),
                           set_of(in_only_one(words_of(old), words_of(place.statements))), changed.size()});
    }
    const Words old_words = set_of(words_of(statements_in(before)));
    const Words new_words = set_of(words_of(statements_in(after)));
    const auto related = [&](const ChangedPlace& a, const ChangedPlace& b) {
        const auto is_shared_novelty = [&](const std::string& word) {
            return is_name(word) && b.mentions.contains(word) && old_words.contains(word) != new_words.contains(word);
        };
        return a.mentions.contains(b.name) || std::ranges::any_of(a.mentions, is_shared_novelty) ||
               (a.edit == b.edit && std::ranges::any_of(a.edit, is_name));
    };
    for (const ChangedPlace& a : changed) {
        for (const ChangedPlace& b : changed) {
            if (a.group == b.group || !related(a, b)) continue;
            const size_t merged = b.group;
            for (ChangedPlace& place : changed) place.group = place.group == merged ? a.group : place.group;
        }
    }
    std::vector<Strings> groups(changed.size());
    for (const ChangedPlace& place : changed) groups[place.group].push_back(place.label);
    std::erase(groups, Strings{});
    return groups;
}

size_t distance_between(const Sources& a, const Sources& b) {
    return in_only_one(statements_in(a), statements_in(b)).size();
}

}  // namespace asctune
