#include "src/project/cases/cases_yaml.h"

#include "src/project/cases/case_fields.h"
#include "src/project/cases/field_names.h"
#include "src/support/error.h"
#include "src/support/yaml.h"

namespace asctune {
namespace {

class EntryReader final : public CaseFields {
public:
    EntryReader(const fs::path& path, const YAML::Node& entry) : path_(path), entry_(entry) {}

    [[nodiscard]] std::string text(const Strings& names) const override { return trim(field(names).Scalar()); }

    void parse(const Strings& names, const std::function<void(const YAML::Node&)>& use) const override {
        const YAML::Node node = field(names);
        try {
            use(node);
        } catch (const InputError& error) {
            throw InputError("{}: {}: {}", place_in(path_, node.IsNull() ? entry_ : node), names.front(), error.what());
        }
    }

private:
    [[nodiscard]] YAML::Node field(const Strings& names) const {
        const auto found =
            std::ranges::find_if(names, [&](const auto& name) { return !member(entry_, name).IsNull(); });
        return found == names.end() ? YAML::Node() : member(entry_, *found);
    }

    const fs::path& path_;
    YAML::Node entry_;
};

}  // namespace

std::vector<Case> read_cases_yaml(const fs::path& path, const Strings& input_names) {
    const YAML::Node entries = member(read_yaml(path), "cases");
    if (!entries.IsSequence() || entries.size() == 0 || entries.size() > kMostCases)
        throw InputError("{}: expected a list of 1 to {} cases under `cases:`", place_in(path, entries), kMostCases);
    CaseList list;
    std::set<Strings> checked;
    for (const YAML::Node& entry : entries) {
        Strings keys;
        for (const auto& field : entry.IsMap() ? entry : YAML::Node()) keys.push_back(field.first.Scalar());
        std::erase(keys, "<<");
        if (checked.insert(keys).second) check_field_names(keys, trim, place_in(path, entry));
        if (!list.add(parse_case(EntryReader(path, entry), input_names))) {
            throw InputError("{}: case_id `{}` is already taken; give each case its own id", place_in(path, entry),
                             list.cases.back().id);
        }
    }
    return std::move(list.cases);
}

}  // namespace asctune
