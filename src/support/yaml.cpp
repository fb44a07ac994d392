#include "src/support/yaml.h"

#include <yaml-cpp/depthguard.h>

#include <functional>

#include "src/support/error.h"
#include "src/support/input_text.h"

namespace asctune {
namespace {

constexpr int kDeepest = 32;

/// False if it is too deep, or if aliases make more nodes of it than `budget`.
bool visit_bounded(const YAML::Node& node, int depth, int64_t& budget,
                   const std::function<void(const YAML::Node&)>& visit) {
    if (depth > kDeepest || --budget < 0) return false;
    visit(node);
    return std::all_of(node.begin(), node.end(), [&](const auto& item) {
        return visit_bounded(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), depth + 1, budget,
                             visit);
    });
}

std::string too_deep() { return fmt::format("nesting is limited to {} levels", kDeepest); }

}  // namespace

YAML::Node read_yaml(const fs::path& path) {
    try {
        const YAML::Node root = YAML::Load(read_bounded(path, kMostDataBytes));
        // After parsing, as yaml-cpp reads UTF-16 too.
        const auto check = [&](const YAML::Node& node) { require_utf8(node.Scalar(), path, node.Mark().line + 1); };
        if (int64_t budget = 2'000'000; !visit_bounded(root, 0, budget, check))
            throw InputError("{}: too large or too deep once its aliases are written out; {}", path.string(),
                             too_deep());
        return root;
    } catch (const YAML::DeepRecursion& error) {
        throw InputError("{}:{}: {}", path.string(), error.mark.line + 1, too_deep());
    } catch (const YAML::Exception& error) {
        throw InputError("{}:{}: not valid YAML ({}); check the indentation and brackets there", path.string(),
                         error.mark.line + 1, error.msg);
    }
}

YAML::Node parse_yaml_value(const std::string& text) {
    try {
        // As the item of a list, since at the top level yaml-cpp ignores whatever follows a closing bracket.
        const YAML::Node list = YAML::Load("- " + text);
        if (list.size() != 1) throw InputError("expected one value");
        if (int64_t budget = 2 * std::ssize(text) + 1; !visit_bounded(list[0], 0, budget, [](const YAML::Node&) {}))
            throw InputError("{}; write aliases out", too_deep());
        return list[0];
    } catch (const YAML::DeepRecursion&) {
        throw InputError("{}", too_deep());
    } catch (const YAML::Exception& error) {
        throw InputError("not one JSON value ({}); check its brackets and quotes", error.msg);
    }
}

YAML::Node member(const YAML::Node& node, const std::string& key) {
    if (!node.IsMap()) return {};
    if (node[key]) return node[key];
    // yaml-cpp leaves merge keys to its users.
    return node["<<"] ? member(node["<<"], key) : YAML::Node();
}

std::string place_in(const fs::path& path, const YAML::Node& node) {
    return fmt::format("{}:{}", path.string(), std::max(node.Mark().line, 0) + 1);
}

}  // namespace asctune
