// How long a user waits: from a saved edit to the verdict of `run`, and for the demo. A plain compile is the yardstick.
#include <algorithm>
#include <functional>

#include "benchmarks/cost.h"

namespace asctune {
namespace {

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
    const double plain =
        median_of([&](size_t) { return cost_of({ASCTUNE_COMPILER, "-O2", "plain.cpp"}, folder).seconds; });
    const auto report = [&](const char* what, double seconds) {
        fmt::print("{:<44} {:6.2f} s  {:6.1f}x a plain compile\n", what, seconds, seconds / plain);
    };

    const Strings demo = {ASCTUNE_PROGRAM, "tune", "exp", "--on", "virtual"};
    report("The demo, from empty caches (at most 60 s)", cost_of(demo, folder).seconds);
    report("The demo again", cost_of(demo, folder).seconds);
    const std::string source = read_file(folder / "exp/exp.asc");
    report("From an edit to the verdict (at most 1.5 s)", median_of([&](size_t edit) {
               write_file(folder / "exp/exp.asc",
                          replace_all(source, "CORE_NUM = 8", fmt::format("CORE_NUM = {}", 9 + edit)));
               return cost_of({ASCTUNE_PROGRAM, "run", "exp/exp.asc", "--on", "virtual", "--", "16384", "float32", "2",
                               "1", "0", "x.bin", "y.bin"},
                              folder)
                   .seconds;
           }));
}

}  // namespace
}  // namespace asctune

int main() { asctune::measure(); }
