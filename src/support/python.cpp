#include "src/support/python.h"

#include "src/support/process.h"

namespace asctune {
namespace {

std::optional<std::string> find_python() {
    if (auto chosen = environment_variable("ASCTUNE_PYTHON"); !chosen.empty()) return chosen;
    constexpr auto kHasNumpy = "import importlib.util as u, sys; sys.exit(u.find_spec('numpy') is None)";
    for (const fs::path folder : split(environment_variable("PATH"), ":")) {
        std::string python = folder / "python3";
        if (fs::exists(python) && run_command({.arguments = {python, "-c", kHasNumpy}, .folder = "/"}).ok()) {
            return python;
        }
    }
    return std::nullopt;
}

}  // namespace

const std::optional<std::string>& python_with_numpy() {
    static const std::optional<std::string> python = find_python();
    return python;
}

}  // namespace asctune
