// A stand-in for the vendor's profiler: it runs a program on the virtual NPU and writes the predicted times.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <sstream>

#include "npu/record/recorder.h"
#include "npu/record/settings.h"
#include "toolkit/msprof/tables.h"

namespace asctune::msprof {
namespace {

namespace fs = std::filesystem;

struct Request {
    bool per_kernel = false;  ///< `msprof op`
    std::map<std::string, std::string> options;
    std::vector<std::string> program;

    [[nodiscard]] std::string option(const std::string& name, const std::string& fallback) const {
        return options.contains(name) ? options.at(name) : fallback;
    }
};

std::vector<std::string> words_of(const std::string& text, char separator) {
    std::vector<std::string> words;
    std::istringstream stream(text);
    for (std::string word; std::getline(stream, word, separator);) {
        if (!word.empty()) words.push_back(word);
    }
    return words;
}

Request parse(std::span<char*> arguments) {
    Request request;
    for (const std::string argument : arguments) {
        const size_t equals = argument.find('=');
        if (request.program.empty() && argument.starts_with("--")) {
            request.options[argument.substr(0, equals)] =
                equals == std::string::npos ? "" : argument.substr(equals + 1);
        } else if (request.program.empty() && argument == "op" && !request.per_kernel) {
            request.per_kernel = true;
        } else {
            request.program.push_back(argument);
        }
    }
    if (request.program.empty()) request.program = words_of(request.option("--application", ""), ' ');
    if (request.program.empty() || request.program.front() == "simulator") {
        throw std::invalid_argument(
            "usage: msprof [op] [--output=DIR] PROGRAM [ARGS]; the stand-in has no simulator mode");
    }
    return request;
}

bool run_program(Request request, const fs::path& record) {
    npu::Settings settings = npu::Settings::from_environment();
    settings.record_file = record;
    for (const auto& [name, value] : settings.to_environment()) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments(request.program.size() + 1);
    std::ranges::transform(request.program, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, arguments.front(), nullptr, nullptr, arguments.data(), environ);
        error != 0) {
        throw std::invalid_argument(fmt::format("{}: {}", arguments.front(), std::strerror(error)));
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

std::vector<npu::LaunchRecord> chosen_launches(const Request& request, std::vector<npu::LaunchRecord> launches) {
    const size_t skipped = std::stoul(request.option("--launch-skip-before-match", "0"));
    launches.erase(launches.begin(), launches.begin() + static_cast<ptrdiff_t>(std::min(skipped, launches.size())));
    const std::vector<std::string> prefixes = words_of(request.option("--kernel-name", ""), '|');
    std::erase_if(launches, [&](const npu::LaunchRecord& launch) {
        return !prefixes.empty() &&
               std::ranges::none_of(prefixes, [&](const auto& prefix) { return launch.kernel.starts_with(prefix); });
    });
    launches.resize(std::min<size_t>(launches.size(), std::stoul(request.option("--launch-count", "1"))));
    return launches;
}

int profile(const Request& request) {
    const fs::path output = fs::absolute(request.option("--output", "."));
    fs::create_directories(output);
    const fs::path record_file = output / fmt::format("record-{}.jsonl", getpid());
    const bool succeeded = run_program(request, record_file);
    const npu::RunRecord record = npu::read_record(record_file);
    fs::remove(record_file);
    for (const npu::Finding& finding : record.findings) fmt::print(stderr, "{}", npu::describe(finding));
    if (request.per_kernel) {
        write_kernels(output, chosen_launches(request, record.launches));
    } else {
        write_summary(output, record.launches);
    }
    fmt::print("[INFO] These times are modelled by asctune, not measured. Data is saved in {}\n", output.string());
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace asctune::msprof

int main(int argc, char** argv) {
    try {
        return asctune::msprof::profile(asctune::msprof::parse({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        fmt::print(stderr, "msprof: {}\n", error.what());
        return 2;
    }
}
