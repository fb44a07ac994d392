#include "toolkit/operator/manifest.h"

#include <fmt/format.h>

#include <ranges>
#include <regex>
#include <sstream>

#include "toolkit/driver/installation.h"
#include "toolkit/operator/kernel_options.h"

namespace asctune::runner {
namespace {

/// Splits what was given as one string, and joins each option with a value that follows it.
Strings whole_options(const Strings& given) {
    static const std::regex kTakesValue("-[DUI]|-include|-isystem|-iquote|-mllvm");
    static const std::regex kBeforeOption(R"(\s+(?=-))");
    Strings options;
    for (const std::string& text : given) {
        for (std::sregex_token_iterator word(text.begin(), text.end(), kBeforeOption, -1), end; word != end; ++word) {
            if (options.empty() || !std::regex_match(options.back(), kTakesValue)) options.emplace_back();
            options.back() += *word;
        }
    }
    return options;
}

/// `side` is the option of build_host that keeps a flag to the tiling function or to the kernel.
void add_options(Package::Build& build, const Strings& given, const std::string& side) {
    static const std::regex kPath(R"((-I|-isystem|-iquote|-include) *(.+))");
    static const std::regex kMatters(
        "(-[DU]|--cce-|-f(no-)?(fast-math|finite-math|fp-|pack-struct|short-|signed-char|strict-aliasing|unsafe-math|"
        "unsigned-char|wrapv)).*");
    static const std::regex kSteersTools(
        "(|-[fgmOWw].*|-std=.*|-pipe|-pthread|--?(sanitizer|save-temp|op_debug|oom).*)");
    static const std::regex kKeys("--tiling_key=([0-9,]+)");
    const driver::Installation toolkit;
    for (const std::string& option : whole_options(given)) {
        if (std::smatch match; std::regex_match(option, match, kPath)) {
            const fs::path path = fs::absolute(match.str(2)).lexically_normal();
            if (match[1] != "-include") {
                if (!toolkit.contains(path)) build.folders.push_back(path);
            } else {
                build.forced_includes.emplace_back(side, path);
            }
        } else if (std::regex_match(option, match, kKeys)) {
            std::istringstream keys(match.str(1));
            for (uint64_t key = 0; keys >> key; keys.ignore()) build.keys.push_back(key);
        } else if (std::regex_match(option, kMatters)) {
            build.flags.emplace_back(side, option);
        } else if (!std::regex_match(option, kSteersTools)) {
            throw std::runtime_error(fmt::format("unsupported: asctune does not implement '{}' in a package", option));
        }
    }
}

}  // namespace

Manifest::Manifest(const fs::path& file) {
    std::istringstream lines(driver::read_file(file));
    for (std::string key, value; lines >> key && std::getline(lines.ignore(), value);) entries_[key].push_back(value);
}

Strings Manifest::all(const std::string& key) const { return entries_.contains(key) ? entries_.at(key) : Strings(); }

Strings Manifest::all_for(const std::string& kind, const std::string& type, const std::string& unit) const {
    Strings values;
    for (const std::string& scope : {std::string("ALL"), "ALL@" + unit, type, fmt::format("{}@{}", type, unit)})
        driver::append(values, all(fmt::format("{}:{}", kind, scope)));
    return values;
}

std::map<int, std::string> Manifest::units() const {
    const Strings given = all("unit");
    std::map<int, std::string> units;
    for (const int arch : {3510, 2201}) {
        const Strings names = soc_names(arch);
        if (const auto unit = std::ranges::find_first_of(names, given); unit != names.end()) units[arch] = *unit;
    }
    if (units.empty()) {
        throw std::runtime_error(
            fmt::format("asctune has no virtual NPU for {}; add ascend910b or ascend950 to ASCEND_COMPUTE_UNIT",
                        fmt::join(given, ", ")));
    }
    return units;
}

Strings Manifest::kernel_candidates(const std::string& type, const std::string& unit) const {
    // A file that is named must be there; no other stands in for it.
    if (const Strings named = all_for("kernel", type, unit); !named.empty()) return {named.back()};
    Strings folders = all("kernel_base");
    driver::append(folders, all_for("kernel_folder", type, unit));
    Strings candidates;
    for (const std::string& folder : std::views::reverse(folders)) {
        for (const char* extension : {".cpp", ".asc"})
            candidates.push_back(fs::path(folder) / (file_stem_of(type) + extension));
    }
    return candidates;
}

std::map<int, Package::Build> Manifest::builds_of(const std::string& type) const {
    std::map<int, Package::Build> builds;
    Strings tried;
    for (const auto& [arch, unit] : units()) {
        const Strings candidates = kernel_candidates(type, unit);
        driver::append(tried, candidates);
        const auto kernel = std::ranges::find_if(candidates, [](const std::string& file) { return fs::exists(file); });
        if (kernel == candidates.end()) continue;
        Package::Build& build = builds[arch] = {fs::path(*kernel).lexically_normal()};
        add_options(build, all_for("flag", type, unit), "--kernel-flag=");
        add_options(build, all("host_flag"), "--host-flag=");
    }
    if (builds.empty())
        throw std::runtime_error(fmt::format("{} has no kernel; looked for {}", type, fmt::join(tried, ", ")));
    return builds;
}

}  // namespace asctune::runner
