// How long a round on a small kernel takes, and the time and memory that `analyze` needs for 1 GB of CAModel dumps.
#include <algorithm>
#include <fstream>

#include "benchmarks/cost.h"

namespace asctune {
namespace {

/// Vector functions of 3,000 instructions, with 500 MB in each of the two files.
void write_dumps(const fs::path& folder) {
    for (const int delay : {0, 10}) {
        std::ofstream file(folder /
                           (delay == 0 ? "core0.veccore0.instr_popped_log.dump" : "core0.veccore0.instr_log.dump"));
        int64_t id = 0;
        const auto add = [&](const char* pipe, const char* text) {
            ++id;
            file << fmt::format("[info] [{:08}] (PC: 0x13b3e200) {:<9}: (Binary: 0x80040055) (ID: {:06}) {}\n",
                                id + delay, pipe, id, text);
        };
        while (file.good() && file.tellp() < 500'000'000) {
            if (delay == 0) add("PUSHQ", "VF  addr: 0x13b3e200,instr_num: 0x27,");
            for (int i = 0; i < 1000; ++i) {
                add("RVECLD", "RV_VLDI  Vd[0], Sn[6]=0x0, Sn2[7]=0x0, #offset=0, #p=0,");
                add("RVECEX", "RV_VEXP Dtype: F32  Vd[1], Vn[0], Pg[1],");
                add("RVECST", "RV_VSTI  Vd[1], Sn[8]=0x0, Sn2[9]=0x0, #offset=0, #p=0,");
            }
            if (delay != 0) add("PUSHQ", "VF  addr: 0x13b3e200,instr_num: 0x27,");
        }
    }
}

void measure() {
    const ScratchFolder scratch;
    const fs::path& folder = scratch.path();
    write_dumps(folder);
    const Cost template_match = cost_of({ASCTUNE_PROGRAM, "analyze", "."}, folder);
    fmt::print("analyze, 1 GB of dumps: {:.2f} s, at most {} MB resident\n", template_match.seconds,
               template_match.peak_mb);

    fs::copy(ASCTUNE_SOURCE_DIR "/examples/softmax_vf", folder / "op");
    const Strings round = {ASCTUNE_PROGRAM, "round", "op", "--on", "virtual", "--hypothesis", "more blocks"};
    fmt::print("The baseline, from empty caches: {:.2f} s\n", cost_of(round, folder).seconds);
    const std::string source = read_file(folder / "op/softmax.asc");
    std::vector<double> seconds;
    for (int blocks = 2; blocks < 9; ++blocks) {
        write_file(folder / "op/softmax.asc", replace_all(source, "BLOCKS = 1", fmt::format("BLOCKS = {}", blocks)));
        seconds.push_back(cost_of(round, folder).seconds);
    }
    std::ranges::sort(seconds);
    fmt::print("A round after an edit (at most 2 s): median {:.2f} s, slowest {:.2f} s\n", seconds[seconds.size() / 2],
               seconds.back());
}

}  // namespace
}  // namespace asctune

int main() { asctune::measure(); }
