#include "src/workflows/rounds/report.h"

#include "src/support/document/svg.h"
#include "src/workflows/rounds/advice.h"
#include "src/workflows/tune/bottlenecks.h"
#include "src/workflows/tune/wording.h"

namespace asctune {
namespace {

Phrase decision_of(const Round& round) {
    if (!round.valid()) return {"invalid", "无效"};
    if (round.number == 0) return {"baseline", "基线"};
    return round.is_new_best ? Phrase{"keep", "保留"} : Phrase{"reject", "放弃"};
}

std::string ratio(double value) { return value > 0 ? fmt::format("{:.3f}x", value) : "-"; }
Json or_null(double value) { return value > 0 ? Json(value) : Json(); }

void add_source_of_times(Document& document, const Series& series) {
    document.field(
        {"Times", "耗时来源"},
        join({series.time_statement, series.is_final ? Phrase{"final under the contract", "按契约为最终性能"}
                                                     : Phrase{"evidence only, not final", "仅作证据，非最终性能"}}));
}

void add_contract(Document& document, const Series& series) {
    std::vector<Strings> rows;
    for (const auto& [name, value] : series.contract) {
        if (!value.empty()) rows.push_back({name, value});
    }
    document.table({{"Contract", "测量契约"}, {"Value", "取值"}}, rows);
    document.field({"Reference", "参考输出"}, series.reference);
}

void add_claim(Document& document, const Round& round) {
    const Claim& claim = round.claim;
    const std::vector<std::pair<Phrase, std::string>> fields = {
        {{"Time", "时间"}, round.time},
        {{"Hypothesis", "假设"}, claim.hypothesis},
        {{"Bottleneck", "针对的瓶颈"}, claim.bottleneck},
        {{"Expected", "预期"}, claim.expected},
        {{"Risk", "风险"}, claim.risk},
        {{"Scan", "扫描"}, claim.scan},
        {phrase("Changed since round {}", "相对第 {} 轮改动的文件", round.base), join(round.changed_files, ", ")},
        {{"Why the changes belong together", "多处改动的关联"}, claim.related},
        {{"Synchronisation removed", "删除的同步"}, join(round.removed_synchronisation, ", ")},
        {{"Ordering proof", "顺序证明"}, claim.ordering_proof}};
    for (const auto& [label, text] : fields) {
        if (!text.empty()) document.field(label, verbatim(text));
    }
}

void add_figures(Document& document, const Round& round) {
    std::vector<Strings> rows;
    for (const ScanPoint& point : round.scan)
        rows.push_back({std::to_string(point.value), ratio(point.speedup), point.failure});
    document.table({{"Value", "取值"}, {"Over the baseline", "相对基线"}, {"Failure", "失败原因"}}, rows);
    rows.clear();
    for (const CaseFigures& figures : round.cases) {
        std::string time = figures.time_us > 0 ? fmt::format("{:.3f}", figures.time_us) : "-";
        if (figures.cycles > 0) time += document.tr(phrase(" ({} cycles)", "（{} 周期）", figures.cycles));
        if (figures.noise > 0) time += fmt::format(" ±{:.1f}%", 100 * figures.noise);
        rows.push_back({figures.id, figures.precision, std::to_string(figures.mismatches),
                        fmt::format("{:.2g}", figures.max_absolute_error),
                        fmt::format("{:.2g}", figures.max_relative_error), time});
    }
    document.table({{"Case", "Case"},
                    {"Precision", "精度"},
                    verbatim("mismatches"),
                    verbatim("max_abs_err"),
                    verbatim("max_rel_err"),
                    {"Time (us)", "耗时 (us)"}},
                   rows);
}

void add_gains(Document& document, const Round& round) {
    if (round.number > 0) {
        document.field({"Speed-up", "加速比"},
                       phrase("{} over the previous valid round, {} over the best so far, {} over the baseline",
                              "相对上一有效轮 {}，相对此前最优 {}，相对基线 {}", ratio(round.vs_previous),
                              ratio(round.vs_best), ratio(round.speedup)));
    }
    if (round.is_uncertain) document.paragraph({"The gain is within the model's error.", "该收益在模型误差之内。"});
    Strings effects;
    for (const auto& [name, value] : round.side_effects) effects.push_back(fmt::format("{} {:.0f}", name, value));
    if (!effects.empty()) document.field({"Side effects", "资源用量"}, verbatim(join(effects, ", ")));
    add_bottlenecks(document, round.bottlenecks);
}

Advice advice_after(const Series& series, size_t number) {
    if (!series.rounds.empty()) return advise(series, number);
    return {.steps = {{"There are no rounds without a passing baseline, and nothing was logged. Write the plainest "
                       "kernel that is right, repair it until `asctune verify` passes, and run this again.",
                       "没有通过校验的基线就不能开始轮次，本次未记录。请先写出最简单的正确 kernel，修改到 "
                       "`asctune verify` 通过后再运行本命令。"}}};
}

void add_advice(Document& document, const Advice& advice) {
    for (const Phrase& step : advice.steps) document.field({"Next", "下一步"}, step);
    if (!advice.shows_rules) return;
    document.heading(3, {"The rules", "规则"});
    for (const Phrase& rule : round_rules()) document.paragraph(rule);
}

Json advice_json(const Advice& advice) {
    Strings steps;
    for (const Phrase& step : advice.steps) steps.push_back(step.en);
    Json json = {{"plateau", advice.plateau}, {"next_bottleneck", advice.next_bottleneck}, {"advice", steps}};
    for (const Phrase& rule : advice.shows_rules ? round_rules() : std::vector<Phrase>())
        json["rules"].push_back(rule.en);
    return json;
}

Json verdict_json(const Round& round) {
    Strings reasons;
    for (const Reason& reason : round.reasons) reasons.push_back(reason.in(Language::en));
    return {{"round", round.number},
            {"valid", round.valid()},
            {"reasons", reasons},
            {"vs_previous", or_null(round.vs_previous)},
            {"vs_best", or_null(round.vs_best)},
            {"vs_baseline", or_null(round.speedup)},
            {"uncertain", round.is_uncertain},
            {"decision", decision_of(round).en},
            {"hypothesis", round.claim.hypothesis}};
}

Json series_json(const Series& series) {
    if (series.rounds.empty()) return Json::object();
    return {{"best_round", series.best().number}, {"time_source", series.time_source}, {"final", series.is_final}};
}

/// A bar for each round, and a line for the best so far.
Figure progress_chart(const Series& series) {
    constexpr double kHeight = 220;
    constexpr double kMargin = 24;
    constexpr double kWidthOfLabel = 44;
    const double step = std::min(90.0, Svg::kWidth / static_cast<double>(series.rounds.size()));
    const double unit = kHeight / std::ranges::max(series.rounds, {}, &Round::speedup).speedup;
    const auto labelled = static_cast<size_t>(std::ceil(kWidthOfLabel / step));
    Svg svg;
    double best = 0;
    for (const Round& round : series.rounds) {
        const double x = step * static_cast<double>(round.number);
        const double height = round.valid() ? round.speedup * unit : 4;
        if (round.is_new_best) best = height;
        svg.bar(x + step / 8, kMargin + kHeight - height, step * 3 / 4, height,
                !round.valid()      ? "slower"
                : round.is_new_best ? "tuned"
                                    : "baseline",
                round.claim.hypothesis);
        svg.line(x, kMargin + kHeight - best, x + step, kMargin + kHeight - best, "roof");
        if (round.number % labelled != 0) continue;
        if (round.valid()) svg.text(x + step / 2, kMargin + kHeight - best - 6, format_ratio(round.speedup), "middle");
        svg.text(x + step / 2, kMargin + kHeight + 16, std::to_string(round.number), "middle");
    }
    return svg.finish(kHeight + 2 * kMargin);
}

}  // namespace

Document round_report(const Series& series, const Round& round, Language language) {
    Document document(language);
    document.heading(2, phrase("Round {}", "第 {} 轮", round.number));
    add_claim(document, round);
    add_figures(document, round);
    document.field({"Decision", "结论"}, decision_of(round));
    for (const Reason& reason : round.reasons) document.add(Code{"", reason.in(language)});
    if (round.valid()) {
        add_source_of_times(document, series);
        add_gains(document, round);
        if (round.number == 0) add_contract(document, series);
    }
    if (!series.rounds.empty()) document.field({"Source", "源码"}, verbatim(round_folder(round.number)));
    add_advice(document, advice_after(series, round.number));
    return document;
}

Json round_json(const Series& series, const Round& round) {
    Json json = verdict_json(round);
    json.update(series_json(series));
    json["cases"] = Json::array();
    for (const CaseFigures& figures : round.cases) {
        json["cases"].push_back(
            {{"id", figures.id}, {"precision", figures.precision}, {"time_us", or_null(figures.time_us)}});
        if (figures.cycles > 0) json["cases"].back()["cycles"] = figures.cycles;
    }
    for (const ScanPoint& point : round.scan)
        json["scan"].push_back(
            {{"value", point.value}, {"vs_baseline", or_null(point.speedup)}, {"failure", point.failure}});
    json["bottlenecks"] = bottlenecks_json(round.bottlenecks);
    json.update(advice_json(advice_after(series, round.number)));
    return json;
}

Document status_report(const Series& series, Language language) {
    constexpr double kLongestBar = 24;
    Document document(language);
    document.heading(1, phrase("Rounds of {}", "{} 的优化轮次", series.name));
    document.add(progress_chart(series));
    const double most = std::ranges::max(series.rounds, {}, &Round::speedup).speedup;
    std::vector<Strings> rows;
    for (const Round& round : series.rounds) {
        rows.push_back({std::to_string(round.number), document.tr(decision_of(round)), ratio(round.speedup),
                        round.valid() ? std::string(std::lround(kLongestBar * round.speedup / most), '#')
                                      : round.reasons.front().kind,
                        first_line(round.claim.hypothesis)});
    }
    document.table(
        {{"Round", "轮次"}, {"Decision", "结论"}, {"Over the baseline", "相对基线"}, {}, {"Hypothesis", "假设"}}, rows);
    document.field({"Best", "最优"},
                   phrase("round {}, {}", "第 {} 轮，{}", series.best().number, ratio(series.best().speedup)));
    add_source_of_times(document, series);
    add_advice(document, advise(series, series.rounds.size() - 1));
    return document;
}

Json status_json(const Series& series) {
    Json json = series_json(series);
    json["contract"] = series.contract;
    for (const Round& round : series.rounds) json["rounds"].push_back(verdict_json(round));
    json.update(advice_json(advise(series, series.rounds.size() - 1)));
    return json;
}

fs::path publish_rounds(const RoundLog& log, Language language) {
    const fs::path file = log.out() / kPerfLog;
    const std::string old_text = fs::exists(file) ? read_file(file) : "";
    std::string text = old_text;
    for (const Round& round : log.series.rounds) {
        const std::string mark = fmt::format("<!-- round {} of {} -->", round.number, round.time);
        if (!contains(old_text, mark))
            text += fmt::format("{}\n{}\n", mark, to_markdown(round_report(log.series, round, language)));
    }
    if (text != old_text) write_file(file, text);
    fs::path page = log.out() / "rounds.html";
    write_file(page, to_html(status_report(log.series, language)));
    return page;
}

}  // namespace asctune
