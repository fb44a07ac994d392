// Removes each flag, barrier and queue operation from the examples in turn, and lists the removals that go unnoticed.
// It builds for dav-2201 without the compiler's own synchronisation, where the source has to order everything.
#include <regex>

#include "npu/record/recorder.h"
#include "src/support/process.h"

namespace asctune {
namespace {

struct Example {
    std::string name;
    std::string arguments;  ///< For several tiles on each core, and a tail. `{}` is the data type.
};

struct Mutant {
    size_t line = 0;  ///< From 1.
    std::string removed;
    std::string source;
};

Strings lines_of(const std::string& text) {
    Strings lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

/// A call that gives a tensor leaves the declaration behind, if there is one.
std::string without_call(const std::string& line) {
    static const std::regex kDeclaration(R"((.*LocalTensor<\w+> \w+) =.*)");
    std::smatch match;
    return std::regex_match(line, match, kDeclaration) ? match.str(1) + ";" : "";
}

std::vector<Mutant> mutants_of(const std::string& source) {
    static const std::regex kOperation(
        R"(\b(SetFlag|WaitFlag|Handshake|PipeBarrier|AllocTensor|EnQue|DeQue|FreeTensor)[<(].*;$)");
    const Strings lines = lines_of(source);
    std::vector<Mutant> mutants;
    for (size_t i = 0; i < lines.size(); ++i) {
        std::smatch match;
        if (!std::regex_search(lines[i], match, kOperation)) continue;
        Strings edited = lines;
        edited[i] = without_call(lines[i]);
        mutants.push_back({i + 1, match.str(), join(edited, "\n")});
        // Half of a pair is easy to notice. With both halves gone, only the race check can tell.
        const char* const partner = match[1] == "SetFlag" ? "WaitFlag" : match[1] == "EnQue" ? "DeQue" : nullptr;
        for (size_t next = i + 1; partner != nullptr && next < std::min(i + 3, lines.size()); ++next) {
            if (lines[next].find(partner) == std::string::npos) continue;
            edited[next] = without_call(lines[next]);
            mutants.push_back({i + 1, match.str() + " and its " + partner, join(edited, "\n")});
        }
    }
    return mutants;
}

bool gives_a_finding(const Example& example, const std::string& source, const fs::path& folder) {
    write_file(folder / "mutant.asc", source);
    const Exit built = run_command(
        {.arguments = {toolkit_folder() / "bin/bisheng", "mutant.asc", "-o", "mutant", "--npu-arch=dav-2201",
                       "--cce-auto-sync=off", "-I" ASCTUNE_SOURCE_DIR "/examples/" + example.name},
         .folder = folder});
    if (!built.ok()) throw std::runtime_error("the compiler " + built.describe());
    fs::remove(folder / "record");
    for (const char* type : {"float32", "float16"}) {
        run_command({.arguments = split(folder.string() + "/mutant " + replace_all(example.arguments, "{}", type), " "),
                     .folder = folder,
                     .environment = {{"ASCTUNE_RECORD", "record"}}});
    }
    return !npu::read_record(folder / "record").findings.empty();
}

void measure() {
    const ScratchFolder scratch;
    write_file(scratch.path() / "x", std::string(size_t{1} << 20, '\0'));
    size_t total = 0;
    size_t caught = 0;
    for (const Example& example : {Example{"exp_draft", "30000 {} 2 1 0 x y"}, Example{"softmax", "200 100 {} x y"},
                                   Example{"rms_norm", "30 100 {} 1e-6 x x y"}}) {
        const std::string source = read_file(fmt::format(ASCTUNE_SOURCE_DIR "/examples/{}/{}.asc", example.name,
                                                         replace_all(example.name, "_draft", "")));
        if (gives_a_finding(example, source, scratch.path()))
            throw std::runtime_error(example.name + " has a finding as it is");
        for (const Mutant& mutant : mutants_of(source)) {
            ++total;
            if (gives_a_finding(example, mutant.source, scratch.path())) {
                ++caught;
            } else {
                fmt::print("silent: {}:{} without {}\n", example.name, mutant.line, mutant.removed);
            }
        }
    }
    fmt::print("{} of {} removals give a finding\n", caught, total);
}

}  // namespace
}  // namespace asctune

int main() { asctune::measure(); }
