#include "src/workflows/tune/wording.h"

#include "src/optimise/diagnosis/diagnosis.h"
#include "src/optimise/diagnosis/model_error.h"

namespace asctune {

std::string format_us(double us) { return us > 0 ? fmt::format("{:.2f}", us) : "-"; }
std::string format_ratio(const std::optional<double>& ratio) {
    return ratio ? fmt::format("{:.{}f}x", *ratio, *ratio < 100 ? 2 : 0) : "-";
}
std::string format_share(const std::optional<double>& share) {
    return share ? fmt::format("{:.0f}%", 100 * *share) : "-";
}

Phrase short_name(TimeSource source) {
    if (source == TimeSource::model) return {"model", "模型预测"};
    if (source == TimeSource::simulator) return {"simulator", "仿真器"};
    return source == TimeSource::board ? Phrase{"board", "上板实测"} : Phrase{"command", "计时命令"};
}

bool is_uncertain(const CaseResult& baseline, const CaseResult& result) {
    const double gain = speedup(baseline, result) - 1;
    return result.source == TimeSource::model && gain > 0 && gain < model_error(main_launch(result.launches));
}

Phrase remark(const Study& study, size_t index) {
    const CaseResult& before = study.baseline[index];
    const CaseResult& after = study.best()[index];
    if (!after.ok()) return phrase("failed: {}", "失败：{}", name_of(after.failure));
    if (index >= study.timed_cases) return {"verified, but left out of the timing", "已验证，未参与计时"};
    const double gain = speedup(before, after);
    std::vector<Phrase> clauses;
    if (gain < 1 - kLeastGain) clauses.push_back({"slower than the baseline", "比基线慢"});
    if (is_uncertain(before, after))
        clauses.push_back({"uncertain: within the model's error", "不确定：收益在模型误差之内"});
    if (before.noise + after.noise > 0)
        clauses.push_back(phrase("noise {:.1f}%", "噪声 {:.1f}%", 100 * (before.noise + after.noise)));
    const Diagnosis diagnosis = diagnose(main_launch(after.launches), study.project->chip.vector_cores);
    if (std::abs(gain - 1) <= kLeastGain) {
        clauses.push_back({"nothing that was tried gains", "所尝试的手段没有收益"});
        clauses.push_back(diagnosis.advice.empty() ? diagnosis.evidence : diagnosis.advice.front());
    } else if (diagnosis.is_mostly_launch) {
        clauses.push_back({"mostly launch cost", "以启动开销为主"});
    } else if (diagnosis.distance) {
        clauses.push_back(phrase("{:.2f}x its floor", "为理论下限的 {:.2f} 倍", *diagnosis.distance));
    }
    return join(clauses);
}

Phrase tuning_summary(const Study& study) {
    if (!study.ok()) return phrase("Stopped: {}", "已停止：{}", first_line(study.failure));
    const Plan* plan = study.best_plan();
    if (plan == nullptr) {
        return phrase("Nothing to gain: none of the {} versions tried is both right and faster.",
                      "无可优化：尝试的 {} 个版本中，没有既正确又更快的。", study.attempts.size());
    }
    const Phrase source = short_name(study.source());
    return {fmt::format("Plan {} is {:.2f}x faster, by the geometric mean of {} ({} time).", plan->id, plan->speedup,
                        counted(study.timed_cases, "case"), source.en),
            fmt::format("方案{} 在 {} 个 case 上的几何平均加速比为 {:.2f}x（{}）。", plan->id, study.timed_cases,
                        plan->speedup, source.zh)};
}

}  // namespace asctune
