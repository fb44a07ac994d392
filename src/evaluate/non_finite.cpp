#include "src/evaluate/non_finite.h"

#include "src/project/cases/elements.h"

namespace asctune {

bool holds_non_finite(std::span<const TensorFile> outputs) {
    return std::ranges::any_of(outputs, [](const TensorFile& output) {
        const DType type = part_of(output.dtype);
        TensorReader reader(output.path, type);
        std::vector<double> values;
        for (auto block = reader.next_block(); is_float(type) && !block.empty(); block = reader.next_block()) {
            values.resize(block.size() / npu::size_of(type));
            widen(type, block.data(), values);
            if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return true;
        }
        return false;
    });
}

void blame_non_finite(const CaseResult& traced, CaseResult& failed) {
    const auto source = std::ranges::find_if(traced.warnings, [&](const npu::Finding& warning) {
        return std::ranges::count(failed.warnings, warning.message, &npu::Finding::message) == 0;
    });
    if (source != traced.warnings.end())
        failed.cause += fmt::format("\n{}:{}: {}", source->where.file, source->where.line, source->message);
}

}  // namespace asctune
