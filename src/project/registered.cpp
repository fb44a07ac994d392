#include "src/project/registered.h"

#include "toolkit/driver/tokens.h"

namespace asctune {
namespace {

bool host_mentions(const Snapshot& snapshot, std::string_view word) {
    return std::ranges::any_of(snapshot.sources, [&](const auto& source) {
        if (!source.first.starts_with("op_host/") || !contains(source.second, "OP_ADD")) return false;
        return std::ranges::count(driver::tokenize(source.second), word, &driver::Token::text) > 0;
    });
}

}  // namespace

bool is_registered_operator(const Snapshot& snapshot, const Config& stated) {
    const bool builds_program =
        !stated.build.sources.empty() || !stated.build.command.empty() || !stated.build.target.empty();
    return !builds_program && fs::is_directory(snapshot.root / "op_kernel") && host_mentions(snapshot, "OP_ADD");
}

std::string configured_arch(const Snapshot& snapshot) {
    return host_mentions(snapshot, "\"ascend950\"") || host_mentions(snapshot, "\"ascend910_95\"") ? "dav-3510"
                                                                                                   : "dav-2201";
}

}  // namespace asctune
