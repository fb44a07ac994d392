#include "src/cli/api/lookup.h"

#include "src/evaluate/targets/target.h"
#include "src/source/declarations.h"
#include "src/support/embedded.h"
#include "src/support/error.h"

namespace asctune {
namespace {

/// Most calls come from macros, so the headers are read as the compiler sees them, less the standard library.
std::string preprocessed_headers(npu::Arch arch) {
    const ScratchFolder scratch;
    write_file(scratch.path() / "all.asc", embedded::kAllHeaders);
    const Exit exit =
        run_command({.arguments = {"bisheng", "-E", fmt::format("--npu-arch=dav-{}", static_cast<int>(arch)), "all.asc",
                                   "-o", "all.txt"},
                     .folder = scratch.path(),
                     .environment = make_virtual_target({})->environment()});
    if (!exit.ok()) throw InputError("cannot read the toolkit's headers: bisheng {}", exit.describe());
    std::string text;
    bool is_ours = false;
    for (const std::string& line : split(read_file(scratch.path() / "all.txt"), "\n")) {
        if (line.starts_with("# ")) is_ours = contains(line, toolkit_folder().string());
        if (is_ours && !line.starts_with('#')) text += line + "\n";
    }
    return text;
}

/// The word after each `Op::` in the declarations.
Strings operations_in(const Declaration& declaration) {
    Strings found;
    for (const Strings& words : declaration.statements) {
        for (size_t at = 2; at < words.size(); ++at) {
            if (words[at - 2] == "Op" && words[at - 1] == "::") found.push_back(words[at]);
        }
    }
    return found;
}

/// The coverage page is the instruction table in print, and a test keeps it so. Reading it spares the workbench
/// from linking the device.
std::vector<Strings> table_under(std::string_view heading) {
    std::string_view page = embedded::kCoveragePage;
    page.remove_prefix(page.find("---|\n", page.find(heading)) + 5);
    std::vector<Strings> rows;
    for (const std::string& line : split(page.substr(0, page.find("\n\n")), "\n")) {
        Strings& cells = rows.emplace_back(words_in(line, "|"));
        std::ranges::transform(cells, cells.begin(), trim);
    }
    return rows;
}

void add_rows(const std::set<std::string>& operations, const Strings& order, const npu::Chip& chip, ApiEntry& entry) {
    const size_t column = chip.arch == npu::Arch::dav2201 ? 1 : 2;
    const std::vector<Strings> table = table_under("## Element functions");
    for (size_t i = 0; i < std::min(order.size(), table.size()); ++i) {
        if (operations.contains(order[i]))
            entry.rows.push_back({chip.name, table[i][0], table[i][column], "", table[i][3]});
    }
}

void add_conversions(const npu::Chip& chip, ApiEntry& entry) {
    for (const Strings& cells : table_under("## Conversions")) {
        const std::string& modes = cells[chip.arch == npu::Arch::dav2201 ? 2 : 3];
        if (modes != "none") entry.rows.push_back({chip.name, cells[0], cells[1], modes});
    }
}

}  // namespace

ApiEntry look_up_api(const std::string& name, const std::vector<npu::Chip>& chips) {
    const size_t colons = name.rfind("::");
    const std::string bare = colons == std::string::npos ? name : name.substr(colons + 2);
    const std::string scope = replace_all(name.substr(0, name.size() - bare.size()), "MicroAPI", "Reg");
    const std::string headers = preprocessed_headers(chips.front().arch);
    ApiEntry entry;
    std::map<npu::Arch, std::set<std::string>> operations;
    std::set<std::string> similar;
    Strings order;
    for (const Declaration& declaration : declarations_in(headers)) {
        if (declaration.name == "Op" && declaration.scope.ends_with("npu::") && order.empty()) {
            order = declaration.statements.at(1);
            std::erase(order, ",");
        }
        // The CCE names are the only part of our own namespace that users see.
        const bool is_cce = declaration.scope.ends_with("cce::names::");
        if (!is_cce && (declaration.scope.starts_with("asctune") || contains(declaration.scope, "detail"))) continue;
        if (declaration.name != bare && contains(lower(declaration.name), lower(bare)))
            similar.insert(declaration.name);
        const bool is_member = declaration.scope.ends_with("::" + bare + "::") && !declaration.name.ends_with('_');
        if (!is_member && (declaration.name != bare || !declaration.scope.ends_with(scope))) continue;
        std::string text = declaration.signature;
        for (const Strings& words : text.empty() ? declaration.statements : std::vector<Strings>())
            text += join(words, " ") + " ";
        entry.signatures.push_back(fmt::format(
            "{}{:.600}", is_cce || declaration.scope.empty() ? "" : "[" + declaration.scope + "] ", trim(text)));
        const bool takes_registers = contains(declaration.scope, "Reg::") || contains(text, "Vector<");
        for (const std::string& operation : operations_in(declaration)) {
            operations[npu::Arch::dav3510].insert(operation);
            if (!takes_registers) operations[npu::Arch::dav2201].insert(operation);
        }
    }
    for (const npu::Chip& chip : chips) {
        add_rows(operations[chip.arch], order, chip, entry);
        if (bare == "Cast" || (bare == "vcvt" && chip.arch == npu::Arch::dav3510)) add_conversions(chip, entry);
    }
    const Strings documented = words_in(read_file(toolkit_folder() / "share/documented_names.txt"), " \n");
    entry.status = !entry.signatures.empty()                  ? "supported"
                   : std::ranges::count(documented, bare) > 0 ? "unsupported"
                                                              : "unknown";
    constexpr size_t kMostSimilar = 20;
    std::ranges::copy_n(similar.begin(), std::min(kMostSimilar, similar.size()), std::back_inserter(entry.similar));
    return entry;
}

}  // namespace asctune
