#include "src/optimise/rewrites/common/offers.h"

#include <regex>

#include "src/optimise/rewrites/common/loops.h"

namespace asctune {
namespace {

bool any_launch(const Subject& subject, const std::function<bool(const Launch&)>& matches) {
    return std::ranges::any_of(subject.results,
                               [&](const CaseResult& result) { return std::ranges::any_of(result.launches, matches); });
}

Phrase cannot_follow(const Trace& trace) {
    return phrase("{}: the analysis cannot follow the code at {}:{}", "{}：无法分析 {}:{} 处的代码", trace.kernel->name,
                  trace.unread->file, trace.unread->line);
}

bool is_same_code(const Node& a, const Node& b) { return a.file == b.file && a.begin == b.begin; }

void join_in(Proposal& proposal, const Proposal& other) {
    const auto is_same = [](const Edit& a, const Edit& b) {
        return std::tie(a.file, a.offset, a.length, a.text) == std::tie(b.file, b.offset, b.length, b.text);
    };
    need(std::ranges::equal(proposal.edits, other.edits, is_same),
         {"its callers would need different changes", "各调用方需要不同的修改"});
    proposal.needs_separate_buffers |= other.needs_separate_buffers;
}

}  // namespace

Offers::Offers(const Subject& subject) : subject_(subject) {
    std::set<std::pair<std::string, size_t>> seen;
    for (const Node* kernel : subject.syntax.root().find(Node::Kind::kernel)) {
        const auto is_its = [&](const Launch& launch) { return contains(launch.kernel, kernel->name); };
        if (kernel->body() == nullptr || kernel->file.empty() || !seen.emplace(kernel->file, kernel->begin).second)
            continue;
        const bool ran = any_launch(subject, is_its);
        Trace trace = trace_of(*kernel, subject.syntax);
        if (ran) kernels_.push_back(kernel);
        if (ran && trace.unread != nullptr) reasons_.push_back(cannot_follow(trace));
        (ran && trace.unread == nullptr ? traces_ : others_).push_back(std::move(trace));
    }
}

std::vector<const Trace*> Offers::sharers_of(const std::vector<Edit>& edits) const {
    const auto is_edited = [&](const Node* function) {
        return std::ranges::any_of(edits, [&](const Edit& edit) {
            return edit.file == function->file && function->begin < edit.offset && edit.offset < function->end;
        });
    };
    std::vector<const Trace*> sharers;
    for (const std::vector<Trace>* group : {&traces_, &others_}) {
        for (const Trace& trace : *group) {
            if (std::ranges::none_of(subject_.syntax.reachable_from(*trace.kernel), is_edited)) continue;
            if (trace.unread != nullptr) throw Refusal{cannot_follow(trace)};
            sharers.push_back(&trace);
        }
    }
    return sharers;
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
    std::map<const Node*, std::pair<const Trace*, const Loop*>> first_ways;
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
                std::ranges::any_of(trace.in(loop), ran)) {
                order.push_back(loop.node);
                first_ways[loop.node] = {&trace, &loop};
            }
        }
    }
    const auto proposal_for = [&](const Trace& trace, const Loop& loop) {
        need(wanted(trace, loop), {"its callers would need different changes", "各调用方需要不同的修改"});
        Editor editor(subject_.syntax);
        Proposal proposal = write(editor, trace, loop);
        proposal.edits = editor.edits();
        return proposal;
    };
    for (const Node* node : order) {
        attempt(name_of_loop(*node), [&](Editor&) {
            const auto [own_trace, own_loop] = first_ways.at(node);
            Proposal proposal = proposal_for(*own_trace, *own_loop);
            const auto is_it = [&](const Loop& loop) { return is_same_code(*loop.node, *node); };
            for (const Trace* trace : sharers_of(proposal.edits)) {
                need(std::ranges::any_of(trace->loops, is_it),
                     phrase("{} runs some of the same code", "{} 也会执行其中部分代码", trace->kernel->name));
                for (const Loop& loop : trace->loops) {
                    if (is_it(loop) && &loop != own_loop) join_in(proposal, proposal_for(*trace, loop));
                }
            }
            return proposal;
        });
    }
}

void Offers::attempt_kernels(const std::function<Proposal(Editor&, const Trace&)>& write) {
    const auto proposal_for = [&](const Trace& trace) {
        Editor editor(subject_.syntax);
        Proposal proposal = write(editor, trace);
        proposal.edits = editor.edits();
        return proposal;
    };
    for (const Trace& trace : traces_) {
        attempt(trace.kernel->name, [&](Editor&) {
            Proposal proposal = proposal_for(trace);
            for (const Trace* other : sharers_of(proposal.edits)) {
                if (other != &trace) join_in(proposal, proposal_for(*other));
            }
            return proposal;
        });
    }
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

void need_vector_cores(const Subject& subject, const Node& kernel) {
    static const std::regex kCube(
        R"(\b(Mmad|Fixpipe|LoadData|IterateAll|REGIST_MATMUL_OBJ|ASCEND_IS_AIC|KERNEL_TYPE_(MIX|AIC)\w*|__mix__|__cube__|core_ratio)\b)");
    const auto names_cube = [](const Node* function) {
        return std::regex_search(function->text.begin(), function->text.end(), kCube);
    };
    const auto ran_on_cube = [&](const Launch& launch) {
        return contains(launch.kernel, kernel.name) && launch.aic_us > 0;
    };
    need(std::ranges::none_of(subject.syntax.reachable_from(kernel), names_cube) && !any_launch(subject, ran_on_cube),
         {"the kernel uses the cube cores", "kernel 使用了 Cube 核"});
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

std::string argument_at(const Subject& subject, const LaunchSite& site, const Node& parameter) {
    const Nodes parameters = parameter.parent->children_of(Node::Kind::parameter);
    const size_t index = std::ranges::find(parameters, &parameter) - parameters.begin();
    const auto has_effects = [&](const Node& node) {
        return node.is_assignment() || (node.kind == Node::Kind::call && subject.syntax.is_users(node));
    };
    need(index < site.call->arguments().size() && site.call->arguments()[index].find(has_effects).empty(),
         phrase("the launch at line {} has no plain value for {}", "第 {} 行的启动调用没有直接给出 {} 的值",
                site.call->line, parameter.name));
    return operand(site.call->arguments()[index]);
}

}  // namespace asctune
