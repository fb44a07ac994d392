#include "src/support/python.h"

#include "src/support/process.h"

namespace asctune {
namespace {

std::optional<std::string> find_python(const std::string& module) {
    const auto has_module = [&](const std::string& python) {
        constexpr auto kTest = "import importlib.util as u, sys; sys.exit(u.find_spec(sys.argv[1]) is None)";
        return run_command({.arguments = {python, "-c", kTest, module}, .folder = "/"}).ok();
    };
    if (auto chosen = environment_variable("ASCTUNE_PYTHON"); !chosen.empty()) {
        if (contains(chosen, "/")) chosen = fs::absolute(chosen);
        return module == "numpy" || has_module(chosen) ? std::optional(chosen) : std::nullopt;
    }
    for (const fs::path folder : split(environment_variable("PATH"), ":")) {
        std::string python = folder / "python3";
        std::error_code unreadable;
        if (fs::exists(python, unreadable) && has_module(python)) return python;
    }
    return std::nullopt;
}

}  // namespace

const std::optional<std::string>& python_with_numpy() {
    static const std::optional<std::string> python = find_python("numpy");
    return python;
}

const std::optional<std::string>& python_with_torch() {
    static const std::optional<std::string> python = find_python("torch");
    return python;
}

}  // namespace asctune
