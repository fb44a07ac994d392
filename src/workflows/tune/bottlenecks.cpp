#include "src/workflows/tune/bottlenecks.h"

#include "src/workflows/tune/wording.h"

namespace asctune {
namespace {

Json span_json(const CycleSpan& span) {
    return span.cycles() > 0 ? Json{{"start", span.first}, {"end", span.last}, {"cycles", span.cycles()}} : Json();
}

Json core_json(const CoreDump& core) {
    Json functions = Json::array();
    for (const VectorFunctionRun& run : core.first_functions) {
        functions.push_back(span_json(run.span));
        functions.back()["instructions"] = run.instructions;
    }
    return {{"name", core.name},
            {"span", span_json(core.all)},
            {"vf_span", span_json(core.vector_functions)},
            {"vf_count", core.function_count},
            {"vector_functions", functions},
            {"unread_lines", core.unread_lines},
            {"by_pipe", core.by_pipe},
            {"by_mnemonic", core.by_mnemonic}};
}

}  // namespace

Json bottlenecks_json(std::span<const Bottleneck> ranked) {
    Json list = Json::array();
    for (const Bottleneck& item : ranked) {
        list.push_back({{"class", item.id},
                        {"share", item.share},
                        {"evidence", item.evidence.en},
                        {"try", bottleneck_class(item.id).structural_change.en}});
    }
    return list;
}

void add_bottlenecks(Document& document, std::span<const Bottleneck> ranked) {
    constexpr size_t kShown = 3;
    std::vector<Strings> rows;
    for (const Bottleneck& item : ranked.first(std::min(kShown, ranked.size())))
        rows.push_back({item.id, document.tr(item.evidence), document.tr(bottleneck_class(item.id).structural_change)});
    document.table({{"Bottleneck class", "瓶颈类别"}, {"Evidence", "证据"}, {"Try", "建议"}}, rows);
}

Json dumps_json(const Dumps& dumps) {
    Json cores = Json::array();
    int64_t functions = 0;
    for (const CoreDump& core : dumps.cores) {
        cores.push_back(core_json(core));
        functions += core.function_count;
    }
    return {{"time_source", name_of(TimeSource::simulator)},
            {"vf_total_cycles", functions > 0 ? Json(dumps.vf_total_cycles()) : Json()},
            {"vf_count", functions},
            {"total_cycles", dumps.total_cycles()},
            {"bottlenecks", bottlenecks_json(rank_bottlenecks(dumps.slowest().demand))},
            {"launches", Json::array()},
            {"cores", cores}};
}

Document dumps_summary(const Dumps& dumps, Language language) {
    Document document(language);
    std::vector<Strings> rows;
    for (const CoreDump& core : dumps.cores) {
        Strings pipes;
        for (const auto& [pipe, count] : core.by_pipe) pipes.push_back(fmt::format("{} {}", pipe, count));
        rows.push_back({core.name, std::to_string(core.all.cycles()), std::to_string(core.function_count),
                        std::to_string(core.vector_functions.cycles()), join(pipes, ", ")});
    }
    document.table(
        {{"Core", "核"}, {"Cycles", "周期"}, {"VFs", "VF 数"}, {"VF cycles", "VF 周期"}, {"Instructions", "指令数"}},
        rows);
    for (const CoreDump& core : dumps.cores) {
        if (core.unread_lines == 0) continue;
        document.field(verbatim(core.name), phrase("lines that are not instructions, and were left out: {}",
                                                   "无法识别而被略过的行：{}", core.unread_lines));
    }
    document.field({"VF total", "VF 总时间"}, dumps.vf_total_cycles() > 0
                                                  ? phrase("{} cycles, from the first start to the last end",
                                                           "{} 周期（最后结束减最早开始）", dumps.vf_total_cycles())
                                                  : Phrase{"these dumps hold no vector function", "dump 中没有 VF"});
    add_bottlenecks(document, rank_bottlenecks(dumps.slowest().demand));
    document.field({"Times", "耗时来源"}, time_source_statement(TimeSource::simulator, {}, {}, {}));
    return document;
}

}  // namespace asctune
