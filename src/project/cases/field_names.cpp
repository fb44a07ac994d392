#include "src/project/cases/field_names.h"

#include <llvm/ADT/StringRef.h>

#include "src/support/csv.h"
#include "src/support/error.h"

namespace asctune {
namespace {

constexpr std::array kFields = {Field::id, Field::shape, Field::dtype, Field::range, Field::attributes, Field::note};

/// A slip of the hand, or a longer name around the same word. Very short names resemble too much.
bool resembles(const std::string& given, const std::string& name) {
    if (name.size() < 5) return false;
    const bool has_same_word =
        (name == "range" && contains(given, name)) || (name == "attrs" && contains(given, "attr"));
    return has_same_word || std::ranges::is_permutation(given, name) ||
           llvm::StringRef(given).edit_distance(name) <= (name.size() < 8 ? 1U : 2U);
}

}  // namespace

const Strings& names_of(Field field) {
    static const std::array<Strings, kFields.size()> kNames = {{{"case_id", "id", "case"},
                                                                {"input_shape", "input_shapes", "shape", "shapes"},
                                                                {"dtype", "dtypes"},
                                                                {"value_range", "value_ranges", "range"},
                                                                {"attrs", "attributes"},
                                                                {"note", "notes"}}};
    return kNames.at(static_cast<size_t>(field));
}

void check_field_names(const Strings& given, std::string (*key)(std::string_view), const std::string& place) {
    Strings unknown = given;
    std::erase_if(unknown, [&](const std::string& name) { return name.empty() || key(name) == "operator"; });
    Strings defaulted;
    std::vector<Field> missing;
    for (const Field field : kFields) {
        const auto is_its_name = [&](const std::string& name) {
            return std::ranges::count(names_of(field), key(name), key) > 0;
        };
        if (std::erase_if(unknown, is_its_name) == 0 && field != Field::note) missing.push_back(field);
    }
    for (const Field field : missing) {
        for (const std::string& name : unknown) {
            const auto is_like = [&](const std::string& known) { return resembles(column_key(name), known); };
            if (std::ranges::none_of(names_of(field), is_like, column_key)) continue;
            throw InputError("{}: `{:.60}` is not a field of a case; rename it to {}, or remove it", place, name,
                             names_of(field).front());
        }
        if (field == Field::range || field == Field::attributes) defaulted.push_back(names_of(field).front());
    }
    if (unknown.empty() || defaulted.empty()) return;
    fmt::print(stderr, "asctune: warning: {}: ignoring `{:.200}`, and there is no {}\n", place, join(unknown, "`, `"),
               join(defaulted, " or "));
}

}  // namespace asctune
