#include "src/optimise/generate/repairs.h"

#include "src/optimise/generate/catalogue.h"
#include "src/source/file_kinds.h"
#include "src/support/files.h"

namespace asctune {
namespace {

/// Older toolkits know the same things by other names. The macros end with the dispatch file.
void rename(Sources& files, const std::map<std::string, std::string>& older_names) {
    std::string& text = files.at(kDispatchFile);
    std::string macros = contains(text, "kernel_operator.h") ? "" : "#include \"kernel_operator.h\"\n";
    for (const auto& [name, older] : older_names) {
        macros += fmt::format("#define {} {}\n", name, older);
        text += fmt::format("#undef {}\n", name);
    }
    text.insert(text.find("#include \"shelf/"), macros);
}

void alias_namespace(Sources& files) { rename(files, {{"Reg", "MicroAPI"}}); }

void adapt_signatures(Sources& files) {
    rename(files, {{"LoadAlign", "DataCopy"},
                   {"StoreAlign", "DataCopy"},
                   {"Compares", "CompareScalar"},
                   {"DisableDmaAtomic", "SetAtomicNone"}});
    if (!files.contains(fs::path(kShelfFolder) / "registers.h")) return;
    rename(files, {{"Gather", "DataCopyGather"}, {"Scatter", "DataCopyScatter"}});
}

/// The project's own headers may set up what the toolkit needs, so ours goes after the last of them.
void move_include(Sources& files) {
    for (auto& [file, text] : files) {
        const size_t name = text.find(fs::path(kDispatchFile).filename().string() + "\"");
        const size_t call = text.find("asctune_shelf::Launch");
        if (name == std::string::npos || call == std::string::npos) continue;
        const size_t begin = text.rfind('\n', name) + 1;
        const std::string line = text.substr(begin, text.find('\n', name) + 1 - begin);
        text.insert(text.find('\n', text.rfind("#include", call)) + 1, line);
        text.erase(begin, line.size());
    }
}

}  // namespace

const std::vector<Repair>& repairs() {
    static const std::vector<Repair> kRepairs = {{"with a namespace alias", alias_namespace},
                                                 {"with older signatures", adapt_signatures},
                                                 {"included after the project's own headers", move_include}};
    return kRepairs;
}

}  // namespace asctune
