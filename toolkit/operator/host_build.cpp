#include "toolkit/operator/host_build.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <sstream>

#include "toolkit/driver/installation.h"
#include "toolkit/driver/options.h"
#include "toolkit/operator/host_sources.h"
#include "toolkit/operator/include_search.h"
#include "toolkit/operator/kernel_options.h"

namespace asctune::runner {
namespace {

/// Removes the flags that start with `prefix`, and returns the rest of each.
Strings take_flags(Strings& flags, std::string_view prefix) {
    Strings values;
    std::erase_if(flags, [&](const std::string& flag) {
        if (flag.starts_with(prefix)) values.push_back(flag.substr(prefix.size()));
        return flag.starts_with(prefix);
    });
    return values;
}

/// Deep enough for the names that start with "..".
fs::path forwarding_folder(Side side) {
    return kBuildFolder / (side == Side::host ? "host" : "kernel") / "_/_/_/_/_/_";
}

std::vector<fs::path> given_or_in(const Strings& given, const fs::path& folder) {
    return given.empty() ? sources_in(folder) : std::vector<fs::path>(given.begin(), given.end());
}

class HostBuild {
public:
    HostBuild(int arch, Strings flags)
        : operators_(take_flags(flags, "--operator=")),
          given_kernels_(take_flags(flags, "--kernel-source=")),
          given_hosts_(take_flags(flags, "--host-source=")),
          paths_(paths_in(flags)),
          search_(fs::current_path(), arch, paths_),
          layout_{.arch = arch} {
        Strings common{fmt::format("--npu-arch=dav-{}", arch), "-w", "-Wno-c++11-narrowing"};
        for (const std::string& folder : own_folders(arch)) common.push_back("-I" + folder);
        host_flags_ = layout_.flags = common;
        layout_.name = operators_.empty() ? operator_name_here() : operators_.back();
        driver::append(layout_.flags, kernel_options(search_.repository(), layout_.name, arch));
        driver::append(host_flags_, take_flags(flags, "--host-flag="));
        driver::append(layout_.flags, take_flags(flags, "--kernel-flag="));
        for (const auto& [side, all] : {std::pair{Side::host, &host_flags_}, std::pair{Side::kernel, &layout_.flags}}) {
            driver::append(*all, flags);
            all->push_back("-I" + forwarding_folder(side).string());
        }
        // What the repositories' builds define.
        driver::append(host_flags_,
                       {"-DOPS_UTILS_LOG_SUB_MOD_NAME=\"OP_TILING\"", "-DOPS_UTILS_LOG_PACKAGE_TYPE=\"\""});
    }

    bool run() {
        const std::vector<fs::path> kernels = given_or_in(given_kernels_, "op_kernel");
        for (const fs::path& source : kernels) search_.follow(fs::absolute(source), Side::kernel);
        forward(Side::kernel);
        find_kernel(layout_, kernels, !operators_.empty() && given_kernels_.empty());

        HostSources sources(layout_, given_or_in(given_hosts_, fs::current_path() / "op_host"), !operators_.empty(),
                            search_, [&](const fs::path& file) { return spelled(file); });
        for (;;) {
            const std::optional<Strings> undefined = link(sources.chosen());
            if (!undefined) return false;
            if (undefined->empty()) break;
            sources.add_definitions_of(*undefined);
        }
        sources.describe(layout_);
        read_host(layout_, host_flags_);
        driver::write_file(kLayoutFile, nlohmann::json(layout_).dump(-1, ' ', false, Json::error_handler_t::replace));
        return true;
    }

private:
    static IncludeSearch::Paths paths_in(Strings& flags) {
        IncludeSearch::Paths paths{driver::Installation().headers};
        std::ranges::copy(take_flags(flags, "--library="), std::back_inserter(paths.libraries));
        for (const fs::path& folder : driver::parse_options(flags).include_folders)
            paths.user_folders.push_back(fs::absolute(folder));
        return paths;
    }

    /// The copy's own place must not show, or the next copy could not use these objects.
    [[nodiscard]] std::string spelled(const fs::path& file) const {
        std::vector<fs::path> lasting = paths_.libraries;
        lasting.push_back(paths_.toolkit_headers);
        const auto holds = [&](const fs::path& folder) { return file.native().starts_with((folder / "").native()); };
        return !given_hosts_.empty() || std::ranges::any_of(lasting, holds)
                   ? file
                   : file.lexically_relative(fs::current_path());
    }

    /// Gives each name that was found elsewhere a header that includes its file.
    void forward(Side side) const {
        fs::create_directories(forwarding_folder(side));
        for (const auto& [name, file] : search_.found(side)) {
            const fs::path header = (forwarding_folder(side) / name).lexically_normal();
            if (*header.begin() != kBuildFolder || fs::exists(header)) continue;
            fs::create_directories(header.parent_path());
            driver::write_file(header, fmt::format("#include <{}>\n", spelled(file)));
        }
    }

    /// The kernel's keys are those that its own header declares, which the host code need not include.
    [[nodiscard]] Strings with_kernel_keys(Strings sources) {
        if (layout_.key_header.empty()) return sources;
        const fs::path header = fs::absolute(layout_.key_header).lexically_normal();
        if (search_.has_followed(header, Side::host) && !compiles_keys_) return sources;
        compiles_keys_ = true;
        search_.follow(header, Side::host);
        sources.push_back(kBuildFolder / "keys.cpp");
        driver::write_file(sources.back(), fmt::format("#include <{}>\n", layout_.key_header));
        return sources;
    }

    /// Returns the symbols that neither these sources nor this program define, or nothing if they do not compile.
    std::optional<Strings> link(const Strings& sources) {
        Strings arguments = host_flags_;
        // Without the functions that nothing calls, fewer of the neighbours' sources are needed.
        driver::append(arguments,
                       {"--operator-host=on", "--branch-coverage=on", "-O0", "-ffunction-sections", "-x", "asc"});
        const fs::path exports = kBuildFolder / "host.exports";
        driver::write_file(exports, "{ global: __start_*; __stop_*; local: *; };\n");
        arguments.push_back("-Wl,--version-script=" + exports.string());
        driver::append(arguments, with_kernel_keys(sources));
        arguments.emplace_back("-Wl,--gc-sections,-z,defs,--warn-unresolved-symbols,--no-demangle,--error-limit=0");
        // The sources for two chips may define the same class. This chip's come first.
        arguments.emplace_back("-Wl,--allow-multiple-definition");
        forward(Side::host);
        const fs::path log = kBuildFolder / "host.log";
        if (!compile_library(arguments, kHostLibrary, log)) {
            std::fputs(driver::read_file(log).c_str(), stderr);
            return std::nullopt;
        }
        Strings undefined;
        std::istringstream lines(driver::read_file(log));
        for (std::string line; std::getline(lines, line);) {
            if (line.find("warning: undefined") == std::string::npos) continue;
            const std::string symbol = line.substr(line.rfind(' ') + 1);
            if (::dlsym(RTLD_DEFAULT, symbol.c_str()) == nullptr)
                undefined.push_back(boost::core::demangle(symbol.c_str()));
        }
        return undefined;
    }

    Strings operators_;
    Strings given_kernels_;
    Strings given_hosts_;
    IncludeSearch::Paths paths_;
    IncludeSearch search_;
    Layout layout_;
    Strings host_flags_;
    bool compiles_keys_ = false;
};

}  // namespace

bool build_host(int arch, const Strings& flags) { return HostBuild(arch, flags).run(); }

bool compile_library(Strings arguments, const fs::path& library, const fs::path& errors) {
    const fs::path unfinished = library.string() + ".new";
    arguments.insert(arguments.begin(), driver::Installation().root / "bin/bisheng");
    driver::append(arguments, {"-shared", "-o", unfinished, "-Wl,-z,start-stop-visibility=default",
                               "-Wl,-u,__start_asctune_branches,-u,__stop_asctune_branches"});
    if (driver::run(arguments, errors) != 0) return false;
    fs::rename(unfinished, library);
    return true;
}

}  // namespace asctune::runner
