// A folder of CAModel dumps, summed up in one pass and in bounded memory.
#pragma once

#include <map>

#include "npu/chips/chip.h"
#include "npu/record/record.h"
#include "src/support/files.h"

namespace asctune {

struct CycleSpan {
    int64_t first = INT64_MAX;
    int64_t last = 0;

    [[nodiscard]] int64_t cycles() const { return std::max<int64_t>(0, last - first); }
};

struct VectorFunctionRun {
    CycleSpan span;
    int64_t instructions = 0;  ///< As executed, where the dump's own instr_num is a static count.
};

struct CoreDump {
    static constexpr size_t kListedFunctions = 256;

    std::string name;  ///< "core0.veccore0"
    CycleSpan all;
    CycleSpan vector_functions;  ///< From the first start to the last end, gaps included.
    int64_t function_count = 0;
    size_t unread_lines = 0;
    std::vector<VectorFunctionRun> first_functions;
    std::map<std::string, int64_t, std::less<>> by_pipe;
    std::map<std::string, int64_t, std::less<>> by_mnemonic;
    npu::VectorDemand demand;
};

struct Dumps {
    std::vector<CoreDump> cores;

    /// The last end minus the first start, over all cores. 0 without vector functions.
    [[nodiscard]] int64_t vf_total_cycles() const;
    /// The same for all instructions.
    [[nodiscard]] int64_t total_cycles() const;
    /// The core whose vector functions take longest.
    [[nodiscard]] const CoreDump& slowest() const;
};

/// Whether `path` is an instruction dump, or a folder with one at any depth.
[[nodiscard]] bool has_dumps(const fs::path& path);
/// So that those of an earlier run cannot pass for the next one's.
void remove_dumps(const fs::path& folder);
/// Throws InputError if there is no dump, if one of a pair is missing, or if starts and ends do not match.
Dumps read_dumps(const fs::path& path, const npu::Chip& chip);

}  // namespace asctune
