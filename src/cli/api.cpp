// `api`: looking up one call.
#include "src/cli/api/lookup.h"
#include "src/cli/commands.h"
#include "src/cli/setup.h"
#include "src/support/error.h"
#include "src/workflows/tune/json.h"

namespace asctune {
namespace {

Json limits_json(const npu::Chip& chip) {
    return {{"chip", chip.name},
            {"vector_cores", chip.vector_cores},
            {"ub_bytes", chip.ub_bytes},
            {"block_bytes", npu::kBlockBytes},
            {"vector_bytes", npu::kVectorBytes},
            {"has_vector_functions", chip.arch == npu::Arch::dav3510}};
}

Json row_json(const ApiRow& row, const npu::Chip& chip) {
    if (row.cost_class.empty())
        return {{"chip", row.chip}, {"from", row.function}, {"to", row.types}, {"rounding", row.rounding}};
    const auto of = static_cast<npu::CostClass>(std::ranges::find(npu::kCostClassNames, row.cost_class) -
                                                npu::kCostClassNames.begin());
    return {{"chip", row.chip},
            {"function", row.function},
            {"types", row.types},
            {"model_latency_cycles", chip.cost(of, false).latency},
            {"model_interval_cycles", chip.cost(of, false).interval}};
}

void add_table(Document& document, const Json& objects) {
    if (objects.empty()) return;
    Table table;
    for (const auto& [key, value] : objects.front().items()) table.header.push_back(key);
    for (const Json& object : objects) {
        Strings& row = table.rows.emplace_back();
        for (const std::string& key : table.header) {
            const Json value = object.value(key, Json("-"));
            row.push_back(value.is_string() ? value.get<std::string>() : value.dump());
        }
    }
    document.add(std::move(table));
}

}  // namespace

int command_api(const Options& options, Json& json) {
    std::vector<npu::Chip> chips = {choose_chip(options.soc, "")};
    if (options.soc.empty()) chips.push_back(choose_chip("", "dav-2201"));
    const ApiEntry entry = look_up_api(options.path, chips);
    json = {{"name", options.path},          {"support", entry.status}, {"signatures", entry.signatures},
            {"instructions", Json::array()}, {"limits", Json::array()}, {"similar", entry.similar}};
    if (entry.status == "unknown") {
        throw InputError("`{}` is not a call that asctune knows{}", options.path,
                         entry.similar.empty() ? "" : "; similar: " + join(entry.similar, ", "));
    }
    for (const ApiRow& row : entry.rows)
        json["instructions"].push_back(row_json(row, *std::ranges::find(chips, row.chip, &npu::Chip::name)));
    for (const npu::Chip& chip : chips) json["limits"].push_back(limits_json(chip));
    Document document(options.language);
    if (entry.signatures.empty())
        document.paragraph({"The vendor documents this name, but the virtual NPU does not implement it.",
                            "厂商文档中有此名称，但虚拟 NPU 尚未实现。"});
    for (const std::string& signature : entry.signatures) document.add(Code{"cpp", signature});
    add_table(document, json["instructions"]);
    add_table(document, json["limits"]);
    print(document);
    return kExitFine;
}

}  // namespace asctune
