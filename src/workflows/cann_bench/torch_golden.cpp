#include "src/workflows/cann_bench/torch_golden.h"

#include "src/evaluate/guards.h"
#include "src/evaluate/output_checker.h"
#include "src/optimise/generate/trace/trace.h"
#include "src/support/embedded.h"
#include "src/support/error.h"
#include "src/support/python.h"
#include "src/support/python_worker.h"

namespace asctune {
namespace {

using nlohmann::json;

/// Drops the results that were used longest ago. Those of the last hours stay, as another command may be using them.
void trim_cache(const fs::path& cache) {
    constexpr uintmax_t kMostBytes = uintmax_t{4} << 30;
    const auto recent = fs::file_time_type::clock::now() - std::chrono::hours(6);
    std::error_code ignored;
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
    for (const auto& entry : fs::directory_iterator(cache, ignored))
        newest_first.emplace(entry.last_write_time(ignored), entry);
    uintmax_t bytes = 0;
    for (const auto& [used, folder] : newest_first) {
        for (const auto& file : fs::directory_iterator(folder, ignored)) bytes += file.file_size(ignored);
        if (bytes > kMostBytes && used < recent) fs::remove_all(folder, ignored);
    }
}

std::vector<TensorFile> files_in(const json& outputs, const fs::path& folder) {
    std::vector<TensorFile> files;
    for (const json& output : outputs) {
        const auto dtype = parse_dtype(output.at("dtype").get<std::string>());
        if (!dtype)
            throw InputError("{} returns {}, which asctune cannot compare", kGoldenFile, output.at("dtype").dump());
        files.push_back({folder / output.at("file").get<std::string>(), *dtype, output.at("shape")});
    }
    return files;
}

class TorchGolden final : public OutputChecker {
public:
    TorchGolden(Task task, const std::string& python, uint64_t seed, double timeout_s)
        : task_(std::move(task)),
          seed_(seed),
          timeout_s_(timeout_s),
          identity_(fmt::format("{} {} {} {}", task_.key, python, seed,
                                digest(embedded_file("src/workflows/cann_bench/python/task_worker.py")))),
          worker_({.arguments = {python, "-B", "task_worker.py"},
                   .environment = {{"OMP_WAIT_POLICY", "PASSIVE"}, {"TORCH_DEVICE_BACKEND_AUTOLOAD", "0"}}}) {
        write_python_files(worker_.folder());
        trim_cache(cache_);
    }

    [[nodiscard]] Phrase name() const override {
        return phrase("the task's {}, run by PyTorch", "任务自带的 {}（PyTorch）", kGoldenFile);
    }

    void adjust_inputs(const Case& test_case, const fs::path& inputs) override {
        // Looking first spares a task without the hook the start of PyTorch, when its results are cached.
        if (contains(read_file(task_.golden), "get_input")) ask({{"do", "adjust"}}, test_case, inputs);
    }

    void check(Outcome& outcome, const Case& test_case, const fs::path& inputs, const CheckConfig& rule) override {
        json request = {{"do", "golden"}, {"output_dtypes", json::array()}};
        for (const DType type : stated_output_dtypes(rule, test_case))
            request["output_dtypes"].push_back(npu::name_of(type));
        const json& golden = cached(request, test_case, inputs);
        Reference reference{files_in(golden.at("outputs"), golden.at("folder")), {}, golden.at("ignored")};
        reference.peer = [&](size_t index) {
            const json& peer = cached({{"do", "peer"}, {"like", golden.at("outputs")}}, test_case, inputs);
            const std::vector<TensorFile> files = files_in(peer.at("outputs"), peer.at("folder"));
            return index < files.size() ? files[index].path : fs::path();
        };
        const std::string complaint = golden.at("has_review") ? review(outcome, golden, test_case, inputs) : "";
        check_precision(outcome, reference, rule);
        if (complaint.empty()) return;
        outcome.result.fail(Failure::precision, complaint);
        for (OutputCheck& output : outcome.result.outputs) output.passed = output.passed_officially = false;
    }

private:
    /// Checks outputs of indices, and passes the outputs through `get_output`. Returns what is wrong.
    std::string review(Outcome& outcome, const json& golden, const Case& test_case, const fs::path& inputs) {
        json request = {{"do", "review"}, {"like", golden.at("raw")}, {"folder", outcome.folder->path()}};
        for (const TensorFile& output : outcome.outputs) request["files"].push_back(output.path);
        const json reply = ask(request, test_case, inputs);
        if (reply.contains("outputs")) outcome.outputs = files_in(reply.at("outputs"), outcome.folder->path());
        return reply.at("complaint");
    }

    json ask(json request, const Case& test_case, const fs::path& inputs) {
        request.update({{"task", task_request(task_)},
                        {"case", generator::case_request(test_case)},
                        {"inputs", inputs},
                        {"seed", seed_}});
        try {
            return worker_.ask(request, timeout_s_);
        } catch (const InputError& error) {
            throw InputError("{}: on case {} it {}", task_.golden.string(), test_case.id, error.what());
        }
    }

    const json& cached(json request, const Case& test_case, const fs::path& inputs) {
        const fs::path folder = cache_ / digest(identity_ + test_case.key() + request.dump());
        return replies_.get(folder, [&] {
            if (!fs::exists(folder / "reply.json")) {
                // Renaming makes the result appear whole, also to another command that computes it at the same time.
                fs::create_directories(cache_);
                const ScratchFolder fresh(cache_);
                request["folder"] = fresh.path();
                write_file(fresh.path() / "reply.json", ask(request, test_case, inputs).dump());
                std::error_code lost_the_race;
                fs::rename(fresh.path(), folder, lost_the_race);
            }
            fs::last_write_time(folder, fs::file_time_type::clock::now());
            json reply = json::parse(read_file(folder / "reply.json"));
            reply["folder"] = folder;
            return reply;
        });
    }

    Task task_;
    uint64_t seed_;
    double timeout_s_;
    std::string identity_;
    fs::path cache_ = fs::absolute(cache_folder() / "goldens");
    PythonWorker worker_;
    Memo<json> replies_;
};

}  // namespace

void judge_by_task(Project& project, const Task& task, uint64_t seed, double timeout_s) {
    CheckConfig& check = project.config.check;
    check.thresholds = task.thresholds;
    check.rtol = check.atol = {};
    project.task_key = task.key;
    if (const auto python = task.golden.empty() ? std::nullopt : python_with_torch()) {
        project.output_checker = std::make_shared<TorchGolden>(task, *python, seed, timeout_s);
        project.task_key += *python;
    } else if (check.golden.empty() && check.expected.empty()) {
        if (!task.golden.empty()) throw InputError("{} needs PyTorch: {}", task.golden.string(), kHowToGetTorch);
        throw InputError("{}: no {}, and the project has no golden function either; add one, or set check.golden",
                         task.folder.string(), kGoldenFile);
    }
}

}  // namespace asctune
