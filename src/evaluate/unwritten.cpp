#include "src/evaluate/unwritten.h"

#include <cstring>

#include "npu/record/recorder.h"
#include "npu/record/settings.h"
#include "src/project/cases/elements.h"

namespace asctune {
namespace {

Mismatches changed_elements(const TensorFile& output, const fs::path& other) {
    const size_t size = npu::size_of(output.dtype);
    Mismatches changed{.row_length = output.shape.size() > 1 ? output.shape.back() : 0};
    TensorReader ours(output.path, output.dtype);
    TensorReader theirs(other, output.dtype);
    int64_t index = 0;
    for (auto block = ours.next_block(); !block.empty(); block = ours.next_block()) {
        const auto twin = theirs.next_block();
        for (size_t at = 0; at + size <= block.size(); at += size, ++index) {
            if (at + size > twin.size() || std::memcmp(&block[at], &twin[at], size) != 0) changed.add(index, 0, 0);
        }
    }
    return changed;
}

/// What differs between two runs, or nothing.
std::string difference(const Outcome& first, const Outcome& second) {
    if (first.has_outputs != second.has_outputs) return "the program's exit status depends on";
    if (!first.has_output_files) return first.printed == second.printed ? "" : "what the program prints depends on";
    for (size_t i = 0; i < std::min(first.outputs.size(), second.outputs.size()); ++i) {
        const TensorFile& output = first.outputs[i];
        if (digest_of_file(output.path) == digest_of_file(second.outputs[i].path)) continue;
        const Mismatches changed = changed_elements(output, second.outputs[i].path);
        const auto elements = static_cast<int64_t>(fs::file_size(output.path) / npu::size_of(output.dtype));
        return fmt::format("output {}: {} of {} elements ({}) come from", i, changed.count, elements,
                           place_of(changed, elements, main_launch(first.result.launches).blocks).en);
    }
    return "";
}

}  // namespace

bool holds_fresh_bytes(const Outcome& outcome) {
    return std::ranges::any_of(outcome.outputs, [](const TensorFile& output) {
        const size_t size = npu::size_of(output.dtype);
        const std::vector<std::byte> fresh(size, std::byte{npu::kFreshByte});
        TensorReader reader(output.path, output.dtype);
        for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
            for (size_t at = 0; at + size <= block.size(); at += size) {
                if (block[at] == fresh[0] && std::memcmp(&block[at], fresh.data(), size) == 0) return true;
            }
        }
        return false;
    });
}

void check_unwritten(Outcome& outcome, const std::function<Outcome(bool)>& run_again) {
    const std::string changed = difference(outcome, run_again(true));
    // Unseeded data or a printed time differ between any two runs.
    if (changed.empty() || !difference(outcome, run_again(false)).empty()) return;
    CaseResult& result = outcome.result;
    npu::Finding finding = outcome.unwritten.front();
    finding.message = fmt::format("{} device memory that no kernel or host call wrote", changed);
    finding.if_used = false;
    result.failure = Failure::none;
    result.fail(Failure::finding, trim(npu::describe(finding)));
    result.precision = Precision::fail;
    result.findings.push_back(std::move(finding));
}

}  // namespace asctune
