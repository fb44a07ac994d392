// `init`: write a project's asctune.toml.
#include "src/cli/commands.h"
#include "src/project/file_kinds.h"
#include "src/project/inference.h"
#include "src/report/json.h"
#include "src/support/error.h"

namespace asctune {

int command_init(const Options& options, Json& json) {
    const Snapshot snapshot = take_snapshot(options.path);
    const fs::path file = snapshot.root / kConfigFile;
    if (fs::exists(file) && !options.force) throw InputError("{} exists; pass --force to replace it", file.string());
    if (std::ranges::none_of(snapshot.files, is_translation_unit)) {
        throw InputError("{}: no .asc or .cpp file in it; give the operator's project folder", options.path);
    }
    const InferredConfig config = infer_config(snapshot, options.cases);
    std::string text;
    for (const std::string& point : config.open_points) text += "# " + replace_all(point, "\n", " ") + "\n";
    write_file(file, text + (text.empty() ? "" : "\n") + config.text);
    fmt::print("Wrote {}:\n\n{}\n", file.string(), config.text);
    for (const std::string& point : config.open_points) fmt::print("To check: {}\n", point);
    json = {{"file", file.string()}, {"open_points", config.open_points}};
    return kExitFine;
}

}  // namespace asctune
