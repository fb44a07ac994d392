// The sections about knobs, plans and what they gain.
#include "src/analysis/groups.h"
#include "src/report/sections.h"
#include "src/report/wording.h"

namespace asctune {
namespace {

Phrase name_of(const Plan& plan) { return phrase("Plan {}", "方案{}", plan.id); }

std::string place_of(const Spelling& place) { return fmt::format("{}:{}", place.file, place.line); }

/// "Plan A: block count, tile length"
std::string measure_of(const Plan* plan, const Document& document) {
    if (plan == nullptr) return document.tr({"none", "无"});
    Strings roles;
    for (const Change& change : plan->changes) {
        const std::string role = document.tr(name_of(change.role));
        if (roles.empty() || roles.back() != role) roles.push_back(role);
    }
    return fmt::format("{}: {}", document.tr(name_of(*plan)), join(roles, ", "));
}

std::string time_cell(const CaseResults& results, const std::vector<double>& predicted_us, size_t index) {
    if (index >= results.size()) return "-";
    const CaseResult& result = results[index];
    if (!result.ok()) return std::string(name_of(result.failure));
    const std::string predicted = predicted_us.empty() ? "" : " / " + format_us(predicted_us[index]);
    return fmt::format("{} / {}{}", format_us(result.time_us), format_us(total(result.launches, &Launch::aiv_us)),
                       predicted);
}

}  // namespace

void add_probes(Document& document, const Study& study) {
    std::vector<Strings> rows;
    rows.reserve(study.probes.size());
    for (const Probe& probe : study.probes) {
        rows.push_back(
            {probe.name, place_of(probe.place), std::to_string(probe.value), document.tr(describe(probe.effect))});
    }
    document.table({{"Constant", "常量"}, {"Place", "位置"}, {"Value", "原值"}, {"What it does", "作用"}}, rows);
}

void add_plan(Document& document, const Study& study, const Plan& plan) {
    document.heading(3, name_of(plan));
    document.field({"Goal", "优化目标"}, plan.goal);
    document.field({"Speed-up", "几何平均加速比"}, verbatim(format_ratio(plan.speedup)));
    document.field({"Applies to", "分支条件"},
                   {"every case; it changes constants only and uses no template", "全部 case；只修改常量，不使用模板"});
    if (plan.passed()) document.field({"Project", "代码目录"}, verbatim(study.folder_of(&plan) + "/"));
    std::vector<Strings> rows;
    rows.reserve(plan.changes.size());
    for (const Change& change : plan.changes) {
        rows.push_back({change.name, document.tr(name_of(change.role)), place_of(change.place),
                        std::to_string(change.from), std::to_string(change.to)});
    }
    document.table({{"Constant", "Tiling 参数"},
                    {"Role", "调优策略"},
                    {"Place", "位置"},
                    {"Before", "调优前"},
                    {"After", "调优后"}},
                   rows);
    document.add(Code{"diff", plan.diff});
}

void add_case_coverage(Document& document, const Study& study, const Plan* plan) {
    const bool is_final = plan == study.best_plan();
    std::vector<Strings> rows;
    for (size_t i = 0; i < study.baseline.size(); ++i) {
        const Case& test_case = study.project->cases[i];
        const CaseResult& before = study.baseline[i];
        const CaseResult untimed;
        const CaseResult& after = plan == nullptr ? before : i < plan->latest().size() ? plan->latest()[i] : untimed;
        const Diagnosis diagnosis = diagnose(main_launch(before.launches), 0);
        rows.push_back({test_case.id, test_case.shapes(), test_case.dtype(), bound_label(diagnosis.bound),
                        measure_of(plan, document), format_us(total(before.launches, &Launch::aiv_us)),
                        format_us(total(after.launches, &Launch::aiv_us)), format_ratio(speedup(before, after)),
                        document.tr(is_final ? remark(study, i) : diagnosis.evidence), format_us(before.time_us),
                        format_us(after.time_us), document.tr(short_name(before.source))});
    }
    document.table({{"Case", "Case"},
                    {"Shape", "Shape"},
                    {"dtype", "dtype"},
                    {"Bottleneck", "瓶颈类型"},
                    {"Measure", "适用方案"},
                    {"Baseline aiv (us)", "基线 aiv(us)"},
                    {"Tuned aiv (us)", "优化后 aiv(us)"},
                    {"Speed-up", "加速比"},
                    {"Remark", "备注"},
                    {"Baseline task (us)", "基线任务耗时(us)"},
                    {"Tuned task (us)", "优化后任务耗时(us)"},
                    {"Source", "耗时来源"}},
                   rows);
    document.paragraph(
        {"Speed-ups compare task durations. aiv is a mean over the cores, which hides imbalance and launch cost.",
         "加速比按任务耗时（Task Duration）计算。aiv 是各核的平均值，不含核间不均衡和启动开销。"});
}

void add_comparison(Document& document, const Study& study) {
    document.paragraph(study.predicted_us.empty()
                           ? Phrase{"Task duration / aiv time, in microseconds.", "任务耗时 / aiv 耗时，单位 us。"}
                           : Phrase{"Task duration / aiv time from the profiler / task duration that the search "
                                    "predicted, in microseconds.",
                                    "profiler 给出的任务耗时 / aiv 耗时 / 搜索时预测的任务耗时，单位 us。"});
    std::vector<Phrase> header = {{"Case", "Case"}, {"Baseline", "基线"}};
    Strings means = {document.tr({"Geometric mean", "几何平均"}), format_ratio(1)};
    for (const Plan& plan : study.plans) {
        header.push_back(name_of(plan));
        means.push_back(plan.passed() ? format_ratio(plan.speedup) : "-");
    }
    header.push_back({"Note", "用例说明"});
    means.emplace_back();
    std::vector<Strings> rows;
    for (size_t i = 0; i < study.baseline.size(); ++i) {
        Strings& row =
            rows.emplace_back(Strings{study.baseline[i].id, time_cell(study.baseline, study.predicted_us, i)});
        for (const Plan& plan : study.plans) row.push_back(time_cell(plan.results, plan.predicted_us, i));
        row.push_back(study.project->cases[i].note);
    }
    rows.push_back(means);
    document.table(header, rows);
}

void add_attempts(Document& document, const Study& study) {
    std::vector<Strings> rows;
    for (const Attempt& attempt : study.attempts) {
        const bool ok = attempt.failure == Failure::none;
        rows.push_back({describe(attempt.changes),
                        ok ? format_ratio(attempt.speedup) : std::string(name_of(attempt.failure)), attempt.cause});
    }
    document.table({{"Setting", "参数"}, {"Result", "结果"}, {"Cause", "原因"}}, rows);
}

}  // namespace asctune
