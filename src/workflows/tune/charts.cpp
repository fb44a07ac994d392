#include "src/workflows/tune/charts.h"

#include <cmath>
#include <set>

#include "src/support/document/svg.h"

namespace asctune {
namespace {

constexpr double kWidth = Svg::kWidth;
constexpr double kRow = 20;
constexpr double kLabels = 290;

std::string label_of(const Case& test_case) {
    return fmt::format("{:.42}", fmt::format("{}  {} {}", test_case.id, test_case.dtype(), test_case.shapes()));
}

struct Series {
    const CaseResults* results;
    const char* kind;
    Phrase name;
};

std::vector<Series> series_of(const Study& study) {
    std::vector<Series> series = {{&study.baseline, "baseline", {"Baseline", "基线"}}};
    if (const Plan* plan = study.best_plan())
        series.push_back({&plan->results, "tuned", phrase("Plan {}", "方案{}", plan->id)});
    return series;
}

}  // namespace

Figure speedup_chart(const Study& study) {
    double most = 1;
    for (size_t i = 0; i < study.timed_cases; ++i) most = std::max(most, speedup(study.baseline[i], study.best()[i]));
    const double unit = (kWidth - kLabels - 70) / most;
    const double height = kRow * static_cast<double>(study.timed_cases);
    Svg svg;
    for (size_t i = 0; i < study.timed_cases; ++i) {
        const double gain = speedup(study.baseline[i], study.best()[i]);
        const double y = kRow * static_cast<double>(i);
        svg.text(0, y + 14, label_of(study.project->cases[i]));
        svg.bar(kLabels, y + 3, gain * unit, kRow - 6, gain < 1 ? "slower" : "tuned");
        svg.text(kLabels + std::max(gain, 1.0) * unit + 6, y + 14, fmt::format("{:.2f}x", gain));
    }
    svg.line(kLabels + unit, 0, kLabels + unit, height, "roof");
    svg.text(kLabels + unit, height + 14, "1x", "middle");
    return svg.finish(height + kRow);
}

Figure pipe_chart(const Study& study, Language language) {
    const std::vector<Series> series = series_of(study);
    std::set<std::string> pipes;
    for (const CaseResult& result : study.baseline) {
        for (const auto& [pipe, share] : main_launch(result.launches).pipe_share) {
            if (share > 0) pipes.insert(pipe);
        }
    }
    const double cell =
        (kWidth - kLabels) / static_cast<double>(series.size()) / (static_cast<double>(pipes.size()) + 0.3);
    Svg svg;
    double x = kLabels;
    for (const Series& each : series) {
        svg.text(x, 14, each.name.in(language));
        for (const std::string& pipe : pipes) {
            svg.text(x, kRow + 14, pipe);
            for (size_t i = 0; i < each.results->size(); ++i) {
                const auto& shares = main_launch(each.results->at(i).launches).pipe_share;
                const double share = shares.contains(pipe) ? shares.at(pipe) : 0;
                const double y = kRow * static_cast<double>(i + 2) + 3;
                const std::string tip = fmt::format("{} {:.0f}%", pipe, 100 * share);
                svg.bar(x, y, cell - 6, kRow - 6, "track", tip);
                svg.bar(x, y, (cell - 6) * std::min(share, 1.0), kRow - 6, pipe, tip);
            }
            x += cell;
        }
        x += 0.3 * cell;
    }
    double y = 2 * kRow;
    for (const Case& test_case : study.project->cases)
        svg.text(0, std::exchange(y, y + kRow) + 14, label_of(test_case));
    return svg.finish(y);
}

Figure roofline_chart(const Study& study, Language language) {
    constexpr double kLeft = 70;
    constexpr double kBottom = 330;
    // Intensity runs from 1/100 to 100, and the share of the peak from 1/10000 to 1.
    const auto x_of = [](double intensity) { return kLeft + (std::clamp(std::log10(intensity), -2.0, 2.0) + 2) * 250; };
    const auto y_of = [](double share) { return 30 - std::clamp(std::log10(share), -4.0, 0.0) * 75; };
    Svg svg;
    for (int step = 0; step <= 4; ++step) {
        const double intensity = std::pow(10, step - 2);
        const double share = std::pow(10, -step);
        svg.line(x_of(intensity), y_of(1), x_of(intensity), kBottom);
        svg.text(x_of(intensity), kBottom + 16, fmt::format("{:g}", intensity), "middle");
        svg.line(kLeft, y_of(share), x_of(100), y_of(share));
        svg.text(kLeft - 8, y_of(share) + 4, fmt::format("{:g}%", 100 * share), "end");
    }
    svg.line(x_of(0.01), y_of(0.01), x_of(1), y_of(1), "roof");
    svg.line(x_of(1), y_of(1), x_of(100), y_of(1), "roof");
    svg.text(0, 14, Phrase{"Share of the peak arithmetic rate", "占峰值算力的比例"}.in(language));
    svg.text(x_of(1), kBottom + 36,
             Phrase{"Time for the operations / time for the bytes", "计算下限 / 访存下限"}.in(language), "middle");
    double legend = x_of(15);
    bool has_points = false;
    for (const Series& each : series_of(study)) {
        svg.dot(legend, 10, each.kind, "");
        svg.text(std::exchange(legend, legend + 100) + 10, 14, each.name.in(language));
        for (size_t i = 0; i < each.results->size(); ++i) {
            const Launch& launch = main_launch(each.results->at(i).launches);
            if (launch.compute_floor_us <= 0 || launch.memory_floor_us <= 0) continue;
            svg.dot(x_of(launch.compute_floor_us / launch.memory_floor_us),
                    y_of(launch.compute_floor_us / launch.task_us), each.kind, label_of(study.project->cases[i]));
            has_points = true;
        }
    }
    return has_points ? svg.finish(kBottom + 44) : Figure{};
}

Figure timeline_chart(const Launch& launch) {
    constexpr uint32_t kCoresShown = 2;
    constexpr double kLeft = 110;
    if (launch.spans.empty()) return {};
    const uint32_t first_core = std::ranges::min(launch.spans, {}, &npu::Span::core).core;
    std::map<std::pair<uint32_t, npu::Pipe>, std::vector<npu::Span>> tracks;
    double end_us = 1e-9;
    for (const npu::Span& span : launch.spans) {
        if (span.core >= first_core + kCoresShown) continue;
        tracks[{span.core, span.pipe}].push_back(span);
        end_us = std::max(end_us, span.end_us);
    }
    const double unit = (kWidth - kLeft) / end_us;
    Svg svg;
    double y = 0;
    for (const auto& [track, spans] : tracks) {
        svg.text(0, y + 14, fmt::format("core {} {}", track.first, npu::name_of(track.second)));
        svg.bar(kLeft, y + 3, kWidth - kLeft, kRow - 6, "track");
        for (const npu::Span& span : spans) {
            const npu::LineCost line =
                span.line_index < launch.lines.size() ? launch.lines[span.line_index] : npu::LineCost{};
            svg.bar(kLeft + span.start_us * unit, y + 3, std::max((span.end_us - span.start_us) * unit - 0.5, 0.5),
                    kRow - 6, npu::name_of(span.pipe), fmt::format("{} :{}", line.instruction, line.where.line));
        }
        y += kRow;
    }
    svg.text(kLeft, y + 14, "0");
    svg.text(kWidth, y + 14, fmt::format("{:.2f} / {:.2f} us", end_us, launch.task_us), "end");
    return svg.finish(y + kRow);
}

}  // namespace asctune
