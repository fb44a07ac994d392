// How long a user waits: from a saved edit to the verdict of `run`, and for the demo. A plain compile is the yardstick.
#include <algorithm>
#include <functional>

#include "src/support/process.h"

namespace asctune {
namespace {

double seconds_for(const Strings& arguments, const fs::path& folder) {
    const Exit exit = run_command(
        {.arguments = arguments, .folder = folder, .environment = {{"ASCTUNE_CACHE_DIR", folder / "cache"}}});
    if (!exit.ok()) throw std::runtime_error(arguments.front() + " " + exit.describe());
    return exit.seconds;
}

double median_of(const std::function<double(size_t)>& measure) {
    std::vector<double> seconds(5);
    for (size_t i = 0; i < seconds.size(); ++i) seconds[i] = measure(i);
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

void measure() {
    const ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    fs::copy(ASCTUNE_SOURCE_DIR "/examples/exp_draft", folder / "exp");
    write_file(folder / "plain.cpp",
               "#include <cmath>\n#include <fstream>\nint main() { std::ofstream(\"e\") << std::exp(1); }\n");
    write_file(folder / "x.bin", std::string(size_t{4} << 14, '\0'));
    const double plain = median_of([&](size_t) { return seconds_for({ASCTUNE_COMPILER, "-O2", "plain.cpp"}, folder); });
    const auto report = [&](const char* what, double seconds) {
        fmt::print("{:<44} {:6.2f} s  {:6.1f}x a plain compile\n", what, seconds, seconds / plain);
    };

    const Strings demo = {ASCTUNE_PROGRAM, "tune", "exp", "--on", "virtual"};
    report("The demo, from empty caches (at most 60 s)", seconds_for(demo, folder));
    report("The demo again", seconds_for(demo, folder));
    const std::string source = read_file(folder / "exp/exp.asc");
    report("From an edit to the verdict (at most 1.5 s)", median_of([&](size_t edit) {
               write_file(folder / "exp/exp.asc",
                          replace_all(source, "CORE_NUM = 8", fmt::format("CORE_NUM = {}", 9 + edit)));
               return seconds_for({ASCTUNE_PROGRAM, "run", "exp/exp.asc", "--on", "virtual", "--", "16384", "float32",
                                   "2", "1", "0", "x.bin", "y.bin"},
                                  folder);
           }));
}

}  // namespace
}  // namespace asctune

int main() { asctune::measure(); }
