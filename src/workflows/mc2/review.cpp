#include "src/workflows/mc2/review.h"

#include "npu/record/recorder.h"
#include "src/support/error.h"
#include "src/workflows/mc2/environment.h"
#include "src/workflows/mc2/status.h"

namespace asctune::mc2 {
namespace {

using Status = Rule::Status;

/// What the recorded runs show. Nothing, where they did not get far enough.
struct Observed {
    std::optional<bool> uses_links;
    std::optional<bool> uses_blaze;
    std::optional<bool> flushes;
};

const char* name_of(Status status) { return std::array{"pass", "fail", "not-checked"}.at(static_cast<size_t>(status)); }

Phrase list(const Sightings& sightings, size_t most) {
    Strings places;
    for (const SourceMatch& sighting : sightings) {
        if (places.size() < most)
            places.push_back(fmt::format("{}:{}: {}", sighting.file, sighting.line, sighting.text));
    }
    return verbatim(join(places, "; "));
}

Rule banning(const char* id, const Phrase& title, const Sightings& breaches, const Phrase& if_none) {
    constexpr size_t kMostShown = 64;
    if (breaches.empty()) return {id, title, Status::pass, if_none};
    return {id, title, Status::fail, list(breaches, kMostShown), breaches};
}

Rule architecture_rule(Sightings architectures) {
    const Phrase title{"The target is dav-3510", "架构为 dav-3510"};
    if (architectures.empty())
        return {"R1",
                title,
                Status::fail,
                {"no build file sets --npu-arch=dav-3510", "构建文件未设置 --npu-arch=dav-3510"}};
    const Phrase first = list(architectures, 1);
    std::erase_if(architectures, [](const SourceMatch& sighting) { return sighting.text == "dav-3510"; });
    return banning("R1", title, architectures, first);
}

using Needs = std::vector<std::pair<const Sightings*, const char*>>;

Rule requiring(const char* id, const Phrase& title, const Needs& needs, std::optional<bool> observed,
               const Phrase& seen, const Phrase& unseen) {
    std::vector<Phrase> evidence;
    for (const auto& [sightings, what] : needs) {
        if (sightings->empty())
            return {id, title, Status::fail, phrase("the sources have no {}", "源码中没有 {}", what)};
        evidence.push_back(list(*sightings, 1));
    }
    evidence.push_back(!observed ? Phrase{"no run confirms it", "未经运行确认"} : *observed ? seen : unseen);
    return {id, title, !observed ? Status::not_checked : *observed ? Status::pass : Status::fail, join(evidence)};
}

Rule documents_rule(const Operator& project) {
    Faults faults = unfilled(project, {"DESIGN.md", "PLAN.md", "WALKTHROUGH.md"});
    std::ranges::copy(environment_faults(project.root), std::back_inserter(faults));
    const Phrase title{"The gates are complete", "流程门禁完整"};
    if (!faults.empty()) return {"R6", title, Status::fail, join(faults)};
    return {"R6",
            title,
            Status::pass,
            {"the documents are filled in, and all_passed is true", "文档齐全，all_passed 为 true"}};
}

std::vector<Rule> rules_of(const Operator& project, const Observed& observed) {
    const SourceFacts facts = read_facts(project.sources);
    const Phrase none{"no use outside comments", "注释之外未使用"};
    // A run shows a flush by any name.
    const Needs flush =
        observed.flushes && facts.flushes.empty() ? Needs{} : Needs{{&facts.flushes, "heavy_add_kernel launch"}};
    return {
        architecture_rule(facts.architectures),
        banning("R2", {"No HCCL high-level API", "无 HCCL 高阶 API"}, facts.hccl, none),
        banning("R3", {"No asc-devkit Matmul", "无 asc-devkit Matmul"}, facts.devkit_matmul, none),
        requiring("R4", {"Communication uses SHMEM", "通信走 SHMEM"},
                  {{&facts.shmem_header, "shmem.h"},
                   {&facts.udma_transfers, "aclshmemx_udma_put_nbi"},
                   {&facts.barriers, "aclshmemx_barrier_all_vec"}},
                  observed.uses_links,
                  {"in the run, every rank moves data and holds barriers", "运行中每个 rank 都有传输和 barrier"},
                  {"but in the run, a rank moves no data or holds no barrier", "但运行中有 rank 没有传输或 barrier"}),
        requiring("R5", {"The matmul uses Blaze", "Matmul 走 Blaze"},
                  {{&facts.blaze_header, "blaze/gemm/block/block_mmad*.h"}, {&facts.block_mmad, "BlockMmad"}},
                  observed.uses_blaze, {"in the run, BlockMmad multiplies", "运行中由 BlockMmad 完成矩阵乘"},
                  {"but in the run, the fused kernel never calls it", "但运行中融合 kernel 未调用它"}),
        documents_rule(project),
        requiring("R7", {"L2 is flushed", "L2 flush 证据"}, flush, observed.flushes,
                  {"in the run, each timed launch follows one that sweeps L2", "运行中每次计时启动前都刷了 L2"},
                  {"in the run, a timed launch does not follow one that sweeps L2", "运行中有计时启动之前未刷 L2"})};
}

Observed observe(const Runs& runs, const CaseResult& timed, int64_t ranks) {
    std::set<int32_t> with_links;
    std::set<int32_t> with_blaze;
    bool any = false;
    for (const Launch& launch : timed.launches) {
        if (!runs.is_fused(launch) || !launch.completed) continue;
        any = true;
        const auto has = [&](npu::Activity::Kind kind) {
            return std::ranges::count(launch.activities, kind, &npu::Activity::kind) > 0;
        };
        if (has(npu::Activity::Kind::link) && has(npu::Activity::Kind::barrier)) with_links.insert(launch.rank);
        if (std::ranges::count(launch.lines, "BlockMmad", &npu::LineCost::instruction) > 0)
            with_blaze.insert(launch.rank);
    }
    // What a faulty run leaves out shows nothing.
    const auto if_sure = [&](bool seen) { return seen || timed.ok() ? std::optional(seen) : std::nullopt; };
    return {if_sure(std::ssize(with_links) == ranks), if_sure(!with_blaze.empty()),
            if_sure(any && runs.is_flushed(timed.launches))};
}

Observed run_program(const Config& config, Evaluator& evaluator, Review& review) {
    Runs runs(config, evaluator);
    // A second launch shows whether it can overtake the first.
    const std::array job{Mc2Case{config.review_shape, config.ranks, config.review_tile_count, 2}};
    const CaseResult checked = config.exists ? runs.check(job).front() : CaseResult{};
    const CaseResult timed = runs.time(job).front();
    const CaseResult& worst = checked.ok() ? timed : checked;
    review.works = config.exists && worst.ok();
    review.findings = worst.findings;
    if (!worst.ok()) {
        review.must_fix.push_back(phrase("the run on {} ranks fails: {}", "{} 个 rank 的运行失败：{}", config.ranks,
                                         worst.findings.empty() ? worst.cause : first_line(worst.cause)));
    }
    if (!worst.ok() && timed.launches.empty() && config.command.empty())
        review.notes.push_back(phrase("if the program is started in another way, give `command` in {}",
                                      "如果程序的启动方式不同，请在 {} 中给出 `command`", kMc2ConfigFile));
    if (!config.exists)
        review.notes.push_back(phrase("without {}, precision is not checked", "没有 {}，未检查精度", kMc2ConfigFile));
    for (const npu::Finding& warning : warnings_of(timed.launches)) review.notes.push_back(verbatim(one_line(warning)));
    return observe(runs, timed, config.ranks);
}

void add_round(const Operator& project, Review& review, Language language) {
    const fs::path file = project.root / "docs/REVIEW.md";
    const std::string earlier = fs::exists(file) ? read_file(file) : "";
    review.round = 1 + std::ranges::count_if(split(earlier, "\n"),
                                             [](const std::string& line) { return line.starts_with("## Round "); });
    write_file(file, (earlier.empty() ? "" : earlier + "\n") + to_markdown(review_document(review, language)));
}

Strings in_english(const Faults& faults) {
    Strings texts;
    std::ranges::transform(faults, std::back_inserter(texts), &Phrase::en);
    return texts;
}

}  // namespace

bool Review::passed() const {
    return must_fix.empty() && std::ranges::count(rules, Status::pass, &Rule::status) == std::ssize(rules);
}

const char* Review::verdict() const { return !passed() ? "FAIL" : notes.empty() ? "PASS" : "PASS WITH NOTES"; }

Review review(Operator& project, const std::function<Evaluator&()>& open_evaluator, Language language) {
    Review review{.must_fix = breaches_of_order(project)};
    std::ranges::copy(unconfirmed_red_lines(project), std::back_inserter(review.must_fix));
    Observed observed;
    try {
        observed = run_program(project.config, open_evaluator(), review);
    } catch (const Interrupted&) {
        throw;
    } catch (const std::runtime_error& error) {
        review.must_fix.push_back(verbatim(error.what()));
    }
    review.rules = rules_of(project, observed);
    const auto kept = std::ranges::count(review.rules, Status::pass, &Rule::status);
    std::vector<Phrase> summary = {
        phrase("{}, with {} of 7 rules kept", "{}，7 条规则中 {} 条通过", review.verdict(), kept)};
    if (review.passed()) std::ranges::copy(review.notes, std::back_inserter(summary));
    project.history.reviews.push_back({project.key(), review.passed(), review.works, join(summary)});
    if (fix_rounds_are_used_up(project.history)) review.notes.push_back(stop_and_ask());
    add_round(project, review, language);
    project.save_history();
    return review;
}

Document review_document(const Review& review, Language language) {
    Document document(language);
    document.heading(2, phrase("Round {} 审查报告 / review", "Round {} 审查报告", review.round));
    std::vector<Strings> rows;
    for (const Rule& rule : review.rules)
        rows.push_back({rule.id, document.tr(rule.title), name_of(rule.status), document.tr(rule.evidence)});
    document.table({{"Rule", "规则"}, {"Check", "检查项"}, {"Result", "结果"}, {"Evidence", "证据"}}, rows);
    for (const Phrase& fault : review.must_fix) document.field({"Must fix", "必须修复"}, fault);
    for (const npu::Finding& finding : review.findings) document.add(Code{"", npu::describe(finding)});
    for (const Phrase& note : review.notes) document.field({"Note", "备注"}, note);
    document.field({"Verdict", "结论"}, verbatim(review.verdict()));
    return document;
}

Json review_json(const Review& review) {
    Json rules = Json::array();
    for (const Rule& rule : review.rules) {
        Json places = Json::array();
        for (const SourceMatch& breach : rule.breaches)
            places.push_back({{"file", breach.file}, {"line", breach.line}, {"text", breach.text}});
        rules.push_back(
            {{"id", rule.id}, {"status", name_of(rule.status)}, {"evidence", rule.evidence.en}, {"places", places}});
    }
    return {{"round", review.round},
            {"verdict", review.verdict()},
            {"rules", rules},
            {"must_fix", in_english(review.must_fix)},
            {"notes", in_english(review.notes)},
            {"findings", findings_json(review.findings)}};
}

}  // namespace asctune::mc2
