#include "src/optimise/equivalence/launch_values.h"

namespace asctune {

double LaunchValues::value_of(size_t quantity) const {
    return values.contains(quantity) ? values.at(quantity).value : std::nan("");
}

bool LaunchValues::has(size_t quantity, LaunchValue::Kind kind) const {
    return values.contains(quantity) && values.at(quantity).kind == kind;
}

std::vector<LaunchValues> read_notes(const std::string& text) {
    std::vector<LaunchValues> launches;
    for (const std::string& line : words_in(text, "\n")) {
        const Strings words = words_in(line);
        LaunchValues& notes = launches.emplace_back(LaunchValues{std::stoul(words.front())});
        for (size_t at = 1; at + 4 < words.size(); at += 5) {
            notes.values[std::stoul(words[at])] = {static_cast<LaunchValue::Kind>(std::stoi(words[at + 1])),
                                                   parse_number(words[at + 2]).value_or(std::nan("")),
                                                   std::stoll(words[at + 3]), std::stoll(words[at + 4])};
        }
    }
    return launches;
}

std::set<double> values_of(size_t quantity, const Launches& launches) {
    std::set<double> values;
    for (const LaunchValues* notes : launches) {
        const double value = notes->value_of(quantity);
        values.insert(std::isnan(value) ? std::numeric_limits<double>::max() : value);
    }
    return values;
}

bool is_always(size_t quantity, LaunchValue::Kind kind, const Launches& launches) {
    return std::ranges::all_of(launches, [&](const LaunchValues* notes) { return notes->has(quantity, kind); });
}

bool are_always_equal(size_t one, size_t other, const Launches& launches) {
    return std::ranges::all_of(launches, [&](const LaunchValues* notes) {
        return notes->values.contains(one) && notes->values.contains(other) &&
               notes->values.at(one) == notes->values.at(other);
    });
}

}  // namespace asctune
