#include "src/evaluate/cluster/dispatch.h"

#include <thread>

#include "src/evaluate/cluster/slurm.h"
#include "src/evaluate/result_cache.h"
#include "src/support/error.h"
#include "src/support/interrupt.h"

namespace asctune {
namespace {

class Dispatch {
public:
    Dispatch(Order order, size_t together, Progress& progress)
        : order_(std::move(order)), together_(together), progress_(progress) {}

    CaseResults run(const SlurmOptions& options) {
        constexpr int kMostFruitless = 3;
        std::vector<size_t> firsts = missing();
        for (int fruitless = 0; !firsts.empty();) {
            order_.tasks = share_out(firsts, together_, options.most_tasks);
            write_order(file_, order_);
            const JobArray jobs(options, folder_.path(), {fs::canonical("/proc/self/exe"), "work", file_},
                                order_.tasks.size());
            wait_for(jobs);
            const size_t before = std::exchange(firsts, missing()).size();
            if (firsts.empty()) break;
            fruitless = firsts.size() < before ? 0 : fruitless + 1;
            if (fruitless == kMostFruitless) {
                throw InputError(
                    "Slurm's jobs ended {} times without a result; see `sacct -j {}`. The nodes must see the project, "
                    "asctune and {} (ASCTUNE_CACHE_DIR). The last one printed: {}",
                    kMostFruitless, jobs.id(), cache_folder().string(), jobs.log_of(0));
            }
            progress_.say(fmt::format("Slurm job {} lost {}; sending again", jobs.id(),
                                      counted(firsts.size() * together_, "work unit")));
            for (const size_t first : firsts) {
                for (size_t unit = first; unit < first + together_; ++unit) fs::remove(result_file(file_, unit));
            }
        }
        CaseResults results;
        for (size_t unit = 0; unit < order_.units.size(); ++unit) {
            auto result = load_result(result_file(file_, unit));
            if (!result) throw InputError("{}: a node left a damaged result", result_file(file_, unit).string());
            results.push_back(std::move(*result));
        }
        return results;
    }

private:
    static fs::path shared_folder() {
        fs::create_directories(cache_folder() / "slurm");
        return cache_folder() / "slurm";
    }

    /// The first unit of each run whose last has no result. Listing the folder also renews what NFS remembers of it.
    [[nodiscard]] std::vector<size_t> missing() const {
        const std::set<fs::path> present(fs::directory_iterator(folder_.path()), fs::directory_iterator{});
        if (present.contains(refusal_file(file_))) throw InputError("{}", read_file(refusal_file(file_)));
        std::vector<size_t> firsts;
        for (size_t first = 0; first < order_.units.size(); first += together_) {
            if (!present.contains(result_file(file_, first + together_ - 1))) firsts.push_back(first);
        }
        return firsts;
    }

    /// Files are looked at often, and the controller, which many users share, less and less often.
    void wait_for(const JobArray& jobs) {
        constexpr auto kTick = std::chrono::milliseconds(200);
        constexpr int kLeastTicks = 10;
        constexpr int kMostTicks = 150;
        bool alive = true;
        for (int tick = 0, next = kLeastTicks;; ++tick) {
            const size_t left = missing().size() * together_;
            progress_.count(order_.units.size() - left, order_.units.size());
            if (left == 0) return;
            if (tick == next) {
                // Results may show a little after their job has ended.
                if (!std::exchange(alive, jobs.is_alive())) return;
                next += alive ? std::clamp(tick / 4, kLeastTicks, kMostTicks) : kLeastTicks;
            }
            std::this_thread::sleep_for(kTick);
            throw_if_interrupted();
        }
    }

    Order order_;
    size_t together_;
    Progress& progress_;
    ScratchFolder folder_{shared_folder()};
    fs::path file_ = folder_.path() / "order";
};

}  // namespace

std::vector<std::vector<size_t>> share_out(const std::vector<size_t>& firsts, size_t together, size_t most_tasks) {
    std::vector<std::vector<size_t>> tasks(std::min(firsts.size(), most_tasks));
    for (size_t i = 0; i < firsts.size() * together; ++i)
        tasks[i / together * tasks.size() / firsts.size()].push_back(firsts[i / together] + i % together);
    return tasks;
}

CaseResults run_on_slurm(Order order, size_t together, const SlurmOptions& options, Progress& progress) {
    return order.units.empty() ? CaseResults() : Dispatch(std::move(order), together, progress).run(options);
}

}  // namespace asctune
