#include "src/evaluate/targets/builder.h"

#include <unistd.h>

#include "src/support/shell.h"
#include "toolkit/driver/libraries.h"

namespace asctune {
namespace {

constexpr double kBuildTimeoutSeconds = 900;

std::string arch_of(const BuildRequest& request) { return fmt::format("dav-{}", static_cast<int>(request.chip.arch)); }

/// Returns the error, or nothing.
std::string run_step(const BuildRequest& request, const Strings& arguments) {
    const Exit exit = run_command({.arguments = arguments,
                                   .folder = request.root,
                                   .environment = request.environment,
                                   .timeout_s = kBuildTimeoutSeconds});
    if (!exit.ok()) blame_full_disk(exit.output);
    return exit.ok() ? "" : fmt::format("{} {}", arguments.front(), exit.describe());
}

Build build_sources(const BuildRequest& request) {
    const fs::path executable = request.output / "program";
    Strings arguments = {"bisheng"};
    std::ranges::copy(request.config.sources, std::back_inserter(arguments));
    arguments.insert(arguments.end(), {"-o", executable, "--npu-arch=" + arch_of(request)});
    std::ranges::copy(compiler_flags(request.config), std::back_inserter(arguments));
    return {executable, run_step(request, arguments)};
}

Build find_executable(const BuildRequest& request, const fs::path& folder) {
    Strings found;
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
        const fs::path& path = entry->path();
        if (path.filename() == "CMakeFiles") entry.disable_recursion_pending();
        const bool is_program = entry->is_regular_file() && access(path.c_str(), X_OK) == 0 &&
                                !contains(path.filename().string(), ".so") && path.extension() != ".sh" &&
                                path.extension() != ".py" && path.extension() != ".o";
        if (is_program && path.filename() == request.config.target) return {path};
        if (is_program) found.push_back(path.lexically_relative(request.root));
    }
    if (found.size() == 1) return {request.root / found.front()};
    return {.error = fmt::format("CMake built {} programs ({}); set build.target or build.executable in asctune.toml",
                                 found.size(), join(found, ", "))};
}

/// CMake hands flags as they are to make or ninja, which expand `$`, and those hand them to a shell.
std::string as_build_tool_word(const std::string& flag) { return replace_all(quoted_for_shell(flag), "$", "$$"); }

Strings configure_command(const BuildRequest& request) {
    Strings configure = {"cmake", "-S", ".", "-B", "build", "--no-warn-unused-cli"};
    // The vendor's project templates each have their own name for the chip and the toolkit.
    configure.insert(configure.end(), {"-DCMAKE_ASC_ARCHITECTURES=" + arch_of(request),
                                       "-DNPU_ARCH=" + arch_of(request), "-DSOC_VERSION=" + request.chip.soc_version,
                                       "-DASCEND_CANN_PACKAGE_PATH=" + request.environment.at("ASCEND_HOME_PATH")});
    Strings flags;
    for (const std::string& flag : compiler_flags(request.config)) {
        const bool is_folder = flag.starts_with("-I");
        flags.push_back(as_build_tool_word(is_folder ? "-I" + (request.root / flag.substr(2)).string() : flag));
    }
    if (!flags.empty()) {
        // Without the space, CMake would strip the first quote and the last.
        for (const char* language : {"ASC", "CXX"})
            configure.push_back(fmt::format("-DCMAKE_{}_FLAGS= {}", language, join(flags, " ")));
    }
    std::ranges::copy(request.config.cmake_options, std::back_inserter(configure));
    return configure;
}

Strings build_command(const BuildConfig& config) {
    Strings build = {"cmake", "--build", "build"};
    if (!config.target.empty()) build.insert(build.end(), {"--target", config.target});
    return build;
}

Build build_with_cmake(BuildRequest request) {
    // CMake names files by their absolute paths, which differ from one private copy to the next.
    // An `=` would end the folder's name in clang's option.
    if (is_inside(request.root, request.output) && !contains(request.output.string(), "="))
        request.environment["ASCTUNE_COPY_DIR"] = request.output;
    request.environment["ASCTUNE_PROGRAM_ONLY"] = "1";
    const BuildConfig& config = request.config;
    for (const Strings& step : {configure_command(request), build_command(config)}) {
        std::string error = run_step(request, step);
        if (error.empty()) continue;
        if (contains(error, "No project() command is present"))
            error =
                "this folder seems to be a part of a larger CMake project; name that one, or set build.sources in "
                "asctune.toml\n" +
                error.substr(std::min(error.find("CMake Error"), error.size()));
        return {.error = std::move(error)};
    }
    return config.executable.empty() ? find_executable(request, request.root / "build")
                                     : Build{request.root / config.executable};
}

}  // namespace

Strings compiler_flags(const BuildConfig& config) {
    Strings flags = config.flags;
    for (const std::string& define : config.defines) flags.push_back("-D" + define);
    for (const std::string& folder : config.include_dirs) flags.push_back("-I" + folder);
    for (const std::string& library : config.libraries) {
        for (const fs::path& folder : driver::library_in(library).include_folders)
            flags.push_back("-I" + folder.string());
    }
    return flags;
}

std::string build_extension(const BuildRequest& request, bool is_configured) {
    if (!request.config.command.empty()) return run_step(request, request.config.command);
    Strings configure = configure_command(request);
    // The libraries are loaded from a copy of the folder.
    configure.emplace_back("-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON");
    const std::string error = is_configured ? "" : run_step(request, configure);
    return error.empty() ? run_step(request, build_command(request.config)) : error;
}

Build build_program(const BuildRequest& request) {
    const BuildConfig& config = request.config;
    if (!config.command.empty()) return {request.root / config.executable, run_step(request, config.command)};
    return config.sources.empty() ? build_with_cmake(request) : build_sources(request);
}

}  // namespace asctune
