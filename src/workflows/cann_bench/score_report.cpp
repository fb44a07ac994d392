#include "src/workflows/cann_bench/score_report.h"

#include <cmath>

#include "src/workflows/tune/wording.h"

namespace asctune {
namespace {

bool is_pair(const Scoring& scoring) { return scoring.cards.size() > 1; }
std::string decimal(double value) { return fmt::format("{:.2f}", value); }

Phrase version_name(const Scoring& scoring, const Scorecard& card) {
    if (!is_pair(scoring)) return verbatim(card.project.filename());
    return &card == &scoring.cards.front() ? Phrase{"original", "原始基线"} : Phrase{"tuned", "优化后"};
}

Phrase summary(const Scoring& scoring) {
    const Scorecard& card = scoring.cards.back();
    const Phrase kind = card.is_estimate() ? Phrase{"Estimated score", "估算得分"} : Phrase{"Score", "得分"};
    const std::string score =
        (is_pair(scoring) ? decimal(scoring.cards.front().score()) + " -> " : "") + decimal(card.score());
    return {fmt::format("{} {} on the {}, where 75 equals the vendor's baseline; {} of {} cases pass.", kind.en, score,
                        scoring.hardware, card.passed(), card.cases.size()),
            fmt::format("{} 上{} {}（75 分与官方基线持平）；{} 个 case 中 {} 个通过。", scoring.hardware, kind.zh,
                        score, card.cases.size(), card.passed())};
}

std::optional<double> net_gain(const Scoring& scoring, size_t index) {
    const double before = scoring.cards.front().cases[index].elapsed_us;
    const double after = scoring.cards.back().cases[index].elapsed_us;
    return before > 0 && after > 0 ? std::optional(before / after) : std::nullopt;
}

Phrase verdict(const CaseScore& entry) {
    if (entry.passes_only_officially())
        return {"pass; fails asctune's stricter rule", "通过；未通过 asctune 更严的判据"};
    return entry.passed ? Phrase{"pass", "通过"} : phrase("fail ({})", "失败（{}）", name_of(entry.result.failure));
}

void add_cases(Document& document, const Scoring& scoring) {
    std::vector<Phrase> header = {verbatim("Case"),
                                  verbatim("Shape"),
                                  verbatim("dtype"),
                                  {"Vendor (us)", "官方基线 (us)"},
                                  {"Floor (us)", "硬件下界 (us)"}};
    const std::vector<Phrase> of_one = {{"Elapsed (us)", "elapsed (us)"}, {"vs vendor", "vs 官方"}};
    const std::vector<Phrase> of_two = {{"Original (us)", "原始基线 (us)"},
                                        {"Original vs vendor", "原始基线 vs 官方"},
                                        {"Tuned (us)", "优化后 (us)"},
                                        {"Tuned vs vendor", "优化后 vs 官方"},
                                        {"Tuned vs original", "优化后 vs 原始基线"}};
    std::ranges::copy(is_pair(scoring) ? of_two : of_one, std::back_inserter(header));
    header.insert(header.end(), {verbatim("HAP (perf_score)"), {"Verdict", "结论"}});
    std::vector<Strings> rows;
    const std::vector<CaseScore>& last = scoring.cards.back().cases;
    for (size_t i = 0; i < last.size(); ++i) {
        const auto& [test_case, baseline] = std::tie(last[i].test_case, last[i].baseline);
        Strings& row = rows.emplace_back(Strings{test_case.id, test_case.shapes(), test_case.dtype(),
                                                 format_us(baseline.vendor_us) + (baseline.is_stand_in ? " †" : ""),
                                                 format_us(baseline.floor_us)});
        for (const Scorecard& card : scoring.cards)
            row.insert(row.end(), {format_us(card.cases[i].elapsed_us), format_ratio(card.cases[i].speedup())});
        if (is_pair(scoring)) row.push_back(format_ratio(net_gain(scoring, i)));
        const auto perf_score = last[i].perf_score();
        row.insert(row.end(), {perf_score ? fmt::format("{:.3f}", *perf_score) : "-", document.tr(verdict(last[i]))});
    }
    document.table(header, std::move(rows));
    if (std::ranges::any_of(last, [](const CaseScore& entry) { return entry.baseline.is_stand_in; })) {
        document.paragraph({"† Only a stand-in: ten times the floor, and at least 10 us. It is not the vendor's time.",
                            "† 仅为替代值：硬件下界的 10 倍且不低于 10 us，并非官方实测耗时。"});
    }
}

void add_failures(Document& document, const Scoring& scoring) {
    for (const Scorecard& card : scoring.cards) {
        const Phrase name = version_name(scoring, card);
        if (!card.voided.empty())
            document.field(
                name, phrase("the benchmark's evaluator voids the score: {}", "评测框架判为 0 分：{}", card.voided));
        std::map<std::string, Strings> by_cause;
        for (const CaseScore& entry : card.cases) {
            if (!entry.result.ok()) by_cause[entry.result.cause].push_back(entry.test_case.id);
        }
        for (const auto& [cause, ids] : by_cause) {
            document.field(name, verbatim("case " + join(ids, ", ")));
            document.add(Code{"", cause});
        }
    }
}

void add_totals(Document& document, const Scoring& scoring) {
    std::vector<Strings> rows;
    for (const Scorecard& card : scoring.cards) {
        rows.push_back({document.tr(version_name(scoring, card)),
                        fmt::format("{}/{}", card.passed(), card.cases.size()), decimal(card.compilation_score()),
                        decimal(card.function_score()), decimal(card.performance_score()), decimal(card.score())});
    }
    document.table(
        {{"Version", "版本"},
         {"Passed", "通过"},
         {"Runs (20)", "编译运行 (20)"},
         {"Precision (30)", "精度 (30)"},
         {"Performance (50 x HAP)", "性能 (50 x HAP)"},
         scoring.cards.back().is_estimate() ? Phrase{"Estimated score", "估算总分"} : Phrase{"Score", "总分"}},
        std::move(rows));
}

std::string geometric_mean(size_t count, const std::function<std::optional<double>(size_t)>& ratio) {
    double logarithms = 0;
    double known = 0;
    for (size_t i = 0; i < count; ++i) {
        logarithms += std::log(ratio(i).value_or(1));
        known += ratio(i) ? 1 : 0;
    }
    return format_ratio(known > 0 ? std::optional(std::exp(logarithms / known)) : std::nullopt);
}

void add_gain(Document& document, const Scoring& scoring) {
    const size_t count = scoring.cards.back().cases.size();
    const auto against_vendor = [&](const Scorecard& card) {
        return geometric_mean(count, [&](size_t i) { return card.cases[i].speedup(); });
    };
    document.heading(2, {"The plan and its net gain", "方案对照与优化净收益"});
    document.field({"Plan", "方案"}, scoring.plan.empty() ? Phrase{"none gained, so the original stands",
                                                                   "没有方案带来收益，保留原始基线"}
                                                          : verbatim(scoring.plan));
    document.paragraph(phrase(
        "As geometric means, the original runs at {} of the vendor's speed and the tuned version at {}: a net gain of "
        "{}.",
        "按几何平均，原始基线相对官方为 {}，优化后为 {}，净收益 {}。", against_vendor(scoring.cards.front()),
        against_vendor(scoring.cards.back()), geometric_mean(count, [&](size_t i) { return net_gain(scoring, i); })));
}

void add_method(Document& document, const Scoring& scoring) {
    document.field({"Times", "耗时"}, scoring.cards.back().timing);
    document.field({"Reference", "精度参考"}, scoring.cards.back().reference);
    for (const Phrase& note : scoring.notes) document.field({"Note", "说明"}, note);
}

}  // namespace

std::string score_report_name(Language language) {
    return Phrase{"cann_bench_report.md", "CANN-Bench评测报告.md"}.in(language);
}

Document score_report(const Scoring& scoring, Language language) {
    Document document(language);
    document.open({"CANN-Bench report", "CANN-Bench 评测报告"}, scoring.task.name,
                  std::ranges::all_of(scoring.cards, &Scorecard::ok), {"CANN-Bench evaluation", "CANN-Bench 评测接入"},
                  summary(scoring));
    document.heading(2, {"Cases", "逐 case 加速比"});
    add_cases(document, scoring);
    add_failures(document, scoring);
    document.heading(2, {"Score", "评分汇总"});
    add_totals(document, scoring);
    document.paragraph({"HAP = (vendor - floor) / ((elapsed - floor) + (vendor - floor)).",
                        "HAP = (官方基线 - 下界) / ((elapsed - 下界) + (官方基线 - 下界))。"});
    if (is_pair(scoring)) add_gain(document, scoring);
    document.heading(2, {"Sources", "数据来源"});
    add_method(document, scoring);
    document.field({"Task", "任务"}, verbatim(scoring.task.folder));
    document.field({"Vendor's baselines", "官方基线"}, verbatim(scoring.baselines));
    for (const Scorecard& card : scoring.cards)
        document.field(version_name(scoring, card), verbatim(card.project.string() + "; " + card.result_file.string()));
    return document;
}

Document score_digest(const Scoring& scoring, Language language) {
    Document document(language);
    add_cases(document, scoring);
    add_failures(document, scoring);
    add_method(document, scoring);
    document.paragraph(summary(scoring));
    return document;
}

}  // namespace asctune
