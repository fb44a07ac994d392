#include "src/restructure/common/offers.h"

#include "src/restructure/common/loops.h"

namespace asctune {
namespace {

bool any_launch(const Subject& subject, const std::function<bool(const Launch&)>& matches) {
    return std::ranges::any_of(subject.results,
                               [&](const CaseResult& result) { return std::ranges::any_of(result.launches, matches); });
}

}  // namespace

Offers::Offers(const Subject& subject) : subject_(subject) {
    std::set<std::pair<std::string, size_t>> seen;
    for (const Node* kernel : subject.syntax.root().find(Node::Kind::kernel)) {
        const auto is_its = [&](const Launch& launch) { return contains(launch.kernel, kernel->name); };
        if (kernel->body() == nullptr || !any_launch(subject, is_its)) continue;
        if (!seen.emplace(kernel->file, kernel->begin).second) continue;
        kernels_.push_back(kernel);
        Trace trace = trace_of(*kernel, subject.syntax);
        if (trace.unread == nullptr) {
            traces_.push_back(std::move(trace));
        } else {
            reasons_.push_back(phrase("{}: the analysis cannot follow the code at {}:{}", "{}：无法分析 {}:{} 处的代码",
                                      kernel->name, trace.unread->file, trace.unread->line));
        }
    }
}

void Offers::attempt(const std::string& target, const std::function<Proposal(Editor&)>& write) {
    try {
        Editor editor(subject_.syntax);
        Proposal proposal = write(editor);
        proposal.target = target;
        if (proposal.edits.empty()) proposal.edits = editor.edits();
        proposals_.push_back(std::move(proposal));
    } catch (const Refusal& refusal) {
        const std::string lead = target.empty() ? "" : target + ": ";
        reasons_.push_back({lead + refusal.reason.en, lead + refusal.reason.zh});
    }
}

void Offers::attempt_loops(const std::function<bool(const Trace&, const Loop&)>& wanted,
                           const std::function<Proposal(Editor&, const Trace&, const Loop&)>& write) {
    Nodes order;
    std::map<const Node*, std::vector<std::pair<const Trace*, const Loop*>>> ways;
    for (const Trace& trace : traces_) {
        for (const Loop& loop : trace.loops) {
            const auto ran = [&](const Operation& operation) {
                // A vector function's time is put down to its call.
                return std::ranges::any_of(operation.path, [&](const Node* outer) {
                    const bool stands_for_it = outer == &operation.statement() || outer->kind == Node::Kind::call ||
                                               outer->text.starts_with("__VEC_SCOPE__");
                    return stands_for_it && has_run(subject_, *outer);
                });
            };
            if (std::ranges::count(order, loop.node) == 0 && wanted(trace, loop) &&
                std::ranges::any_of(trace.in(loop), ran))
                order.push_back(loop.node);
            ways[loop.node].emplace_back(&trace, &loop);
        }
    }
    for (const Node* node : order) {
        attempt(name_of_loop(*node), [&](Editor&) {
            std::vector<Proposal> each;
            for (const auto& [trace, loop] : ways.at(node)) {
                Editor editor(subject_.syntax);
                each.push_back(write(editor, *trace, *loop));
                each.back().edits = editor.edits();
                need(std::ranges::equal(each.front().edits, each.back().edits, {}, &Edit::text, &Edit::text),
                     {"its callers would need different changes", "各调用方需要不同的修改"});
            }
            return each.front();
        });
    }
}

void Offers::attempt_kernels(const std::function<Proposal(Editor&, const Trace&)>& write) {
    for (const Trace& trace : traces_)
        attempt(trace.kernel->name, [&](Editor& editor) { return write(editor, trace); });
}

Offer Offers::finish(const Phrase& otherwise) {
    constexpr size_t kMostReasons = 4;
    reasons_.resize(std::min(reasons_.size(), kMostReasons));
    if (reasons_.empty())
        reasons_ = {traces_.empty() ? Phrase{"no kernel's source was found", "未找到 kernel 的源码"} : otherwise};
    return {std::move(proposals_), join(reasons_)};
}

bool is_at(const npu::Location& where, const Node& node) {
    const auto last = node.line + std::ranges::count(node.text, '\n');
    return where.line >= node.line && where.line <= last &&
           fs::path(where.file).filename() == fs::path(node.file).filename();
}

bool has_run(const Subject& subject, const Node& node) {
    return any_launch(subject, [&](const Launch& launch) {
        return std::ranges::any_of(launch.lines, [&](const npu::LineCost& line) { return is_at(line.where, node); });
    });
}

double mean_share(const Subject& subject, const std::function<double(const Launch&)>& saved_us) {
    double sum = 0;
    for (const CaseResult& result : subject.results) {
        const Launch& launch = main_launch(result.launches);
        if (launch.task_us > 0) sum += saved_us(launch) / launch.task_us;
    }
    return sum / static_cast<double>(subject.results.size());
}

void need_worth(double share, const Phrase& what) {
    constexpr double kLeastShare = 0.01;
    need(share >= kLeastShare, {fmt::format("{} takes only {:.1f}% of the time", what.en, 100 * share),
                                fmt::format("{}只占总时间的 {:.1f}%", what.zh, 100 * share)});
}

void need_busy_vector_unit(const Subject& subject) {
    constexpr double kLikelySaving = 0.25;
    const auto waited_us = [](const Launch& launch) {
        double us = 0;
        for (const npu::PathStep& step : launch.critical_path) us += step.pipe == "vec" ? step.us : 0;
        return us;
    };
    need_worth(mean_share(subject, waited_us) * kLikelySaving,
               {"the vector work that it could save", "可节省的向量计算"});
}

void need_busy_registers(const Subject& subject) {
    need(subject.chip.arch == npu::Arch::dav3510, {"only dav-3510 has vector functions", "只有 dav-3510 支持向量函数"});
    need_busy_vector_unit(subject);
}

uint64_t ub_in_use(const Subject& subject) {
    uint64_t most = 0;
    for (const CaseResult& result : subject.results)
        most = std::max(most, main_launch(result.launches).counters.ub_bytes);
    return most;
}

bool may_get_shifted_buffers(const Subject& subject, const Trace& trace) {
    return std::ranges::any_of(subject.syntax.launches(),
                               [&](const LaunchSite& site) { return site.kernel->name == trace.kernel->name; });
}

std::vector<LaunchSite> launches_of(const Subject& subject, const Trace& trace) {
    std::vector<LaunchSite> sites = subject.syntax.launches();
    std::erase_if(sites, [&](const LaunchSite& site) { return site.kernel->name != trace.kernel->name; });
    need(!sites.empty(), {"no <<<>>> in the project launches the kernel", "工程中没有用 <<<>>> 启动该 kernel"});
    return sites;
}

}  // namespace asctune
