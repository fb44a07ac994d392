#include "src/workflows/cann_bench/submission_check.h"

#include <regex>

#include "src/source/file_kinds.h"
#include "src/source/tokens.h"
#include "src/support/python.h"

namespace asctune {
namespace {

/// A rule that names alone can break.
struct Ban {
    const char* id;
    Phrase subject;
    const char* folder;
    const char* names;
    const char* if_clean;
};

/// "FILE:LINE: NAME" for the first name in `folder` that matches.
std::string first_use(const Sources& submission, const std::string& folder, const std::regex& names) {
    for (const auto& [file, text] : submission) {
        if (!is_source_file(file) || !contains(file, folder)) continue;
        const Tokens tokens(text);
        for (size_t i = 0; i < tokens.size(); ++i) {
            const std::string name = std::string(tokens[i].text) + (tokens.is(i + 1, {"::"}) ? "::" : "");
            if (std::regex_match(name, names)) return fmt::format("{}:{}: {}", file, tokens[i].line, name);
        }
    }
    return "";
}

std::string file_ending_in(const Sources& submission, std::string_view ending) {
    return std::ranges::find_if(
               submission,
               [&](const auto& file) { return file.first.ends_with(ending) && !contains(file.first, "/project/"); })
        ->first;
}

SubmissionCheck outcome(const char* id, const Phrase& subject, const Exit& exit, const std::string& how) {
    return {id, subject, exit.ok() ? Precision::pass : Precision::fail,
            exit.ok() ? how : "the compiler " + exit.describe()};
}

SubmissionCheck check_plugin(const Sources& submission, const fs::path& folder) {
    const Phrase subject = {"The plugin compiles", "插件可编译"};
    const auto& python = python_with_torch();
    if (!python) return {"plugin", subject, Precision::not_checked, "not compiled, as PyTorch is not installed"};
    const Exit flags = run_command({.arguments = {*python, "-B", "torch_flags.py"},
                                    .folder = folder,
                                    .environment = {{"PYTHONWARNINGS", "ignore"}}});
    if (!flags.ok()) return {"plugin", subject, Precision::not_checked, "not compiled: PyTorch " + flags.describe()};
    Strings arguments = {"clang++-19", "-fsyntax-only", "-w", file_ending_in(submission, "_plugin.cpp")};
    std::ranges::copy(words_in(flags.output, "\n"), std::back_inserter(arguments));
    return outcome("plugin", subject, run_command({.arguments = arguments, .folder = folder}),
                   "against PyTorch's headers; not linked");
}

}  // namespace

std::vector<SubmissionCheck> check_rules(const Sources& submission) {
    static const std::vector<Ban> kBans = {{"SUB-BEH-001",
                                            {"PyTorch computes nothing", "不用 PyTorch 代算"},
                                            "/op_kernel/",
                                            "(at|torch|c10|at_npu)::",
                                            "the kernel's sources do not name PyTorch"},
                                           {"SUB-BEH-002",
                                            {"The wrapper moves and casts nothing", "封装层不做搬运或类型转换"},
                                            "/op_plugin/",
                                            "to|contiguous|permute|transpose|reshape|clone|copy_",
                                            "the plugin only allocates"},
                                           {"SUB-BEH-003",
                                            {"No built-in operator is called", "不转调内置算子"},
                                            "csrc/",
                                            R"(aclnn\w+|aclop\w+)",
                                            "no aclnn or aclop call"},
                                           {"SUB-BEH-004",
                                            {"No data passes through the host", "数据不经过 host"},
                                            "csrc/",
                                            R"(aclrtMemcpy\w*)",
                                            "no aclrtMemcpy, of which over 5 would void the score"},
                                           {"SUB-BEH-006",
                                            {"Timers are left alone", "不篡改计时"},
                                            "csrc/",
                                            R"(aclprof\w+|dlsym|dlopen)",
                                            "no profiler or loader call"},
                                           {"SUB-BEH-007",
                                            {"The outputs are real tensors", "输出为真实 tensor"},
                                            "csrc/",
                                            R"(from_blob|make_tensor|TensorImpl)",
                                            "each output is a fresh at::empty"}};
    std::vector<SubmissionCheck> checks;
    for (const Ban& ban : kBans) {
        const std::string use = first_use(submission, ban.folder, std::regex(ban.names));
        checks.push_back(
            {ban.id, ban.subject, use.empty() ? Precision::pass : Precision::fail, use.empty() ? ban.if_clean : use});
    }
    checks.push_back({"SUB-BEH-005",
                      {"No result is cached or keyed to a case", "不缓存结果、不按 case 命中"},
                      Precision::not_checked,
                      "names cannot show it; `asctune verify --seed N` tries other data"});
    std::ranges::sort(checks, {}, &SubmissionCheck::id);
    const std::string kernel = first_use(submission, "/op_kernel/", std::regex("__global__"));
    checks.push_back({"own-kernel",
                      {"It has a kernel of its own", "包含自己的 kernel"},
                      kernel.empty() ? Precision::fail : Precision::pass,
                      kernel.empty() ? "no __global__ function" : kernel});
    return checks;
}

std::vector<SubmissionCheck> check_build(const Sources& submission, const Project& project) {
    const ScratchFolder folder;
    for (const auto& [file, text] : submission) write_file(folder.path() / file, text);
    const fs::path kernel = file_ending_in(submission, "_kernel.cpp");
    Strings arguments = {"bisheng", fmt::format("--npu-arch=dav-{}", static_cast<int>(project.chip.arch)),
                         "-fPIC",   "-shared",
                         "-o",      "kernel.so"};
    std::ranges::copy(project.config.build.flags, std::back_inserter(arguments));
    for (const std::string& include : project.config.build.include_dirs)
        arguments.push_back("-I" + (kernel.parent_path() / "project" / include).string());
    arguments.insert(arguments.end(), {"-x", "asc", kernel});
    const Exit exit = run_command(
        {.arguments = arguments, .folder = folder.path(), .environment = make_virtual_target({})->environment()});
    return {outcome("kernel", {"The kernel compiles and links", "kernel 可编译、链接"}, exit,
                    "with the stand-in toolkit, not the vendor's compiler"),
            check_plugin(submission, folder.path()),
            {"wheel",
             {"npu_queue.cpp compiles, and build.sh makes the wheel", "npu_queue.cpp 可编译，build.sh 可生成 wheel"},
             Precision::not_checked,
             "not built: that needs torch_npu and CANN; run `bash build.sh` there"}};
}

}  // namespace asctune
