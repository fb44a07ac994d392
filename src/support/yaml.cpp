#include "src/support/yaml.h"

#include "src/support/error.h"

namespace asctune {
namespace {

bool is_bounded(const YAML::Node& node, int depth, int& budget) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest || --budget < 0) return false;
    return std::all_of(node.begin(), node.end(), [&](const auto& item) {
        return is_bounded(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), depth + 1, budget);
    });
}

}  // namespace

YAML::Node read_yaml(const fs::path& path) {
    try {
        const YAML::Node root = YAML::Load(read_file(path));
        if (int budget = 2'000'000; !is_bounded(root, 0, budget))
            throw InputError("{}: too large or too deep once its aliases are written out", path.string());
        return root;
    } catch (const YAML::Exception& error) {
        throw InputError("{}:{}: not valid YAML ({}); check the indentation and brackets there", path.string(),
                         error.mark.line + 1, error.msg);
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
