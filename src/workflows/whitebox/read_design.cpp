#include "src/support/error.h"
#include "src/workflows/whitebox/design.h"
#include "src/workflows/whitebox/guess_mapping.h"
#include "src/workflows/whitebox/parameters.h"

namespace asctune::whitebox {

std::span<const std::pair<const char*, Json Design::*>> design_files() {
    static constexpr auto kFiles = std::to_array<std::pair<const char*, Json Design::*>>({
        {"S2P0_file_manifest.json", &Design::manifest},
        {kModelFile, &Design::model},
        {"S2P1_path_list.json", &Design::paths},
        {"S2P1_low_configs.json", &Design::networks},
        {"S2P2_param_def.json", &Design::parameters},
        {kCasesJson, &Design::cases},
    });
    return kFiles;
}

bool has_design(const fs::path& folder) { return fs::exists(folder / kModelFile); }

Design read_design(const fs::path& folder) {
    constexpr size_t kMostCases = 10000;
    Design design;
    for (const auto& [name, part] : design_files()) {
        if (fs::exists(folder / name)) design.*part = read_json(folder / name);
    }
    const std::string model = folder / kModelFile;
    if (design.model.is_null()) throw InputError("{} is missing or empty; give the folder with the S2 files", model);
    if (design.model.is_object() && !design.model.contains("op_name")) design.model["op_name"] = "operator";
    if (design.model.is_object() && !design.model["op_name"].is_string())
        throw InputError("{}: `op_name` must be text", model);
    for (const char* side : {"inputs", "outputs"}) {
        const auto is_named = [](const Json& tensor) { return field(tensor, "name").is_string(); };
        if (!field(design.model, side).is_array() || !std::ranges::all_of(design.model[side], is_named)) {
            throw InputError("{}: `{}` must be a list of tensors, each with its `name`", model, side);
        }
    }
    if (design.cases.is_null() && !field(design.parameters, "groups").is_array()) {
        throw InputError("{}: there is no {}, and no S2P2_param_def.json with `groups` to sample from", folder.string(),
                         kCasesJson);
    }
    try {
        if (design.cases.is_null()) design.cases = sample_cases(design.parameters);
        if (!design.cases.is_array() || design.cases.empty() || design.cases.size() > kMostCases ||
            !std::ranges::all_of(design.cases, &Json::is_object)) {
            throw InputError("{}: expected a list of 1 to {} objects", (folder / kCasesJson).string(), kMostCases);
        }
        if (field(design.model, "shape_mapping").is_null()) design.model["shape_mapping"] = guess_mapping(design);
        if (field(design.model["shape_mapping"], "inputs").empty())
            throw InputError("{}: `shape_mapping` needs a rule for each input, under `inputs`", model);
        for (const Json& item : design.cases) {
            if (item.contains("_group") && !item["_group"].is_string())
                throw InputError("{}: `_group` must be text in {}", (folder / kCasesJson).string(), to_text(item));
        }
    } catch (const Json::exception& error) {
        throw InputError("{}: the S2 files do not have the expected fields: {}", folder.string(), error.what());
    }
    return design;
}

}  // namespace asctune::whitebox
