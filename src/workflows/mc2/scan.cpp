#include "src/workflows/mc2/scan.h"

#include <numeric>

#include "src/support/error.h"

namespace asctune::mc2 {
namespace {

using npu::Activity;

constexpr size_t kCountedLaunches = 5;
constexpr std::array kLinkFactors = {0.25, 1.0, 4.0};

/// The time in which any of these is under way.
double covered_us(std::vector<Activity> activities, std::initializer_list<Activity::Kind> kinds) {
    std::erase_if(activities, [&](const Activity& activity) { return std::ranges::count(kinds, activity.kind) == 0; });
    std::ranges::sort(activities, {}, &Activity::start_us);
    double total = 0;
    double reached = 0;
    for (const Activity& activity : activities) {
        total += std::max(0.0, activity.end_us - std::max(reached, activity.start_us));
        reached = std::max(reached, activity.end_us);
    }
    return total;
}

void judge_overlap(ScanPoint& point, const ScanPoint& baseline) {
    using enum Activity::Kind;
    const Launch& launch = point.timing.launch();
    if (const double link_us = covered_us(launch.activities, {link}); link_us > 0) {
        const double both_us =
            link_us + covered_us(launch.activities, {cube}) - covered_us(launch.activities, {link, cube});
        point.hidden = std::max(0.0, both_us / link_us);
        point.theory_us = std::max(link_us, launch.compute_floor_us);
        return;
    }
    // A profiler does not see the links. What the matrix unit leaves of the serial time stands for them.
    const auto cube_us = [](const ScanPoint& of) {
        const auto& pipes = of.timing.launch().pipe_us;
        return pipes.contains("cube") ? pipes.at("cube") : 0;
    };
    const double link_us = baseline.timing.task_us - cube_us(baseline);
    point.hidden = std::clamp((baseline.timing.task_us - point.timing.task_us) / link_us, 0.0, 1.0);
    point.theory_us = std::max(link_us, cube_us(baseline));
}

/// Marks the run as failed if it breaks the protocol.
Timing timing_of(const Program& program, Run& run, const Job& job) {
    std::vector<Launch> launches = std::exchange(run.result.launches, {});
    std::ranges::stable_sort(launches, {}, &Launch::rank);
    if (!program.is_flushed(launches))
        run.result.fail(Failure::run,
                        "a timed launch does not follow one that sweeps L2; launch heavy_add_kernel before each");
    std::erase_if(launches, [&](const Launch& launch) { return !program.is_fused(launch); });
    try {
        return run.result.ok() ? merge_cards(launches, job) : Timing{};
    } catch (const OperatorError& error) {
        run.result.fail(Failure::no_kernel, error.what());
        return {};
    }
}

ScanPoint try_tile_count(Program& program, Target& target, Job job) {
    ScanPoint point{job.tile_count, program.check(job, target)};
    point.is_right = point.run.is_right;
    if (!point.ok()) return point;
    for (const int64_t launches : {job.launches, 2 * job.launches}) {
        job.launches = launches;
        point.run = program.time(job, target);
        point.timing = timing_of(program, point.run, job);
        if (point.timing.is_steady()) break;
    }
    return point;
}

void try_links(Scan& scan, Program& program, const TargetMaker& make_target, const std::string& soc,
               Progress& progress) {
    const ScratchFolder scratch;
    for (const double factor : kLinkFactors) {
        const double gb_per_s = scan.link_gb_per_s.emplace_back(factor * scan.chip.link_gb_per_s);
        const fs::path file = scratch.path() / fmt::format("link-{}.toml", gb_per_s);
        const std::string like = fs::is_regular_file(soc) ? fs::absolute(soc).string() : scan.chip.name;
        write_file(file, fmt::format("like = '''{}'''\n[link]\nbandwidth = {{ value = {} }}\n", like, gb_per_s));
        const std::unique_ptr<Target> target = factor == 1 ? nullptr : make_target(file);
        if (target != nullptr) progress.say(fmt::format("Timing them again with links of {:g} GB/s", gb_per_s));
        for (ScanPoint& point : scan.points) {
            if (!point.ok()) continue;
            // The model has no warm-up, so one launch is enough to compare links.
            const Job job{scan.job.shape, scan.job.ranks, point.tile_count, 1};
            Run run = target == nullptr ? Run{} : program.time(job, *target);
            point.us_by_link.push_back((target == nullptr ? point.timing : timing_of(program, run, job)).task_us);
            if (!run.result.ok()) throw OperatorError(run.result.cause);
        }
    }
}

}  // namespace

Timing merge_cards(const std::vector<Launch>& fused, const Job& job) {
    const int64_t ranks = job.ranks;
    const size_t counted = std::min<size_t>(kCountedLaunches, job.launches);
    std::map<int32_t, std::vector<const Launch*>> cards;
    for (const Launch& launch : fused) cards[launch.rank].push_back(&launch);
    if (std::ssize(cards) != ranks) {
        throw OperatorError(fmt::format("{} of {} cards launched the fused kernel; check `kernel` in {}", cards.size(),
                                        ranks, kConfig));
    }
    Timing timing;
    for (const auto& [rank, launches] : cards) {
        if (launches.size() < counted) {
            throw OperatorError(fmt::format("card {} has {} launches of the fused kernel; the last {} of {} count",
                                            rank, launches.size(), counted, job.launches));
        }
        std::vector<double> times;
        std::ranges::transform(std::span(launches).last(counted), std::back_inserter(times), &Launch::task_us);
        const double mean = std::reduce(times.begin(), times.end()) / static_cast<double>(counted);
        if (mean > timing.task_us) {
            timing.task_us = mean;
            timing.spread = (std::ranges::max(times) - std::ranges::min(times)) / mean;
            timing.slowest = timing.card_us.size();
        }
        timing.card_us.push_back(mean);
        timing.last.push_back(*launches.back());
    }
    return timing;
}

const ScanPoint* Scan::best() const {
    const auto found = std::ranges::min_element(
        points, {}, [](const ScanPoint& point) { return std::pair(!point.can_be_chosen(), point.timing.task_us); });
    return found != points.end() && found->can_be_chosen() ? &*found : nullptr;
}

bool Scan::ok() const {
    return best() != nullptr &&
           std::ranges::all_of(points, [](const ScanPoint& point) { return point.ok() || point.run.refused; });
}

bool Scan::is_near_theory() const {
    constexpr double kFarthest = 1.5;
    return best() != nullptr && best()->timing.task_us <= kFarthest * best()->theory_us;
}

Scan scan(Program& program, Target& target, const TargetMaker& make_target, const std::string& soc, const Job& job,
          std::vector<int64_t> tile_counts, Progress& progress) {
    if (!program.build_error().empty()) throw OperatorError("the build failed: " + program.build_error());
    Scan scan{job, choose_mc2_chip(soc)};
    tile_counts.push_back(1);
    for (const int64_t count : std::set(tile_counts.begin(), tile_counts.end())) {
        progress.say(fmt::format("Checking and timing tileCnt {} on {} ranks", count, job.ranks));
        ScanPoint& point = scan.points.emplace_back(try_tile_count(program, target, {job.shape, job.ranks, count}));
        if (count == 1 && point.run.refused) {
            throw InputError("the program does not take m, k, n = {} on {} ranks: {}", fmt::join(job.shape, ", "),
                             job.ranks, point.run.result.cause);
        }
        if (!scan.points.front().ok()) return scan;
        if (point.ok()) judge_overlap(point, scan.points.front());
    }
    if (!target.measures() && scan.best() != nullptr) try_links(scan, program, make_target, soc, progress);
    return scan;
}

}  // namespace asctune::mc2
