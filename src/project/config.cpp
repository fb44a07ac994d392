#include "src/project/config.h"

#include <toml++/toml.h>

#include <boost/tokenizer.hpp>
#include <set>

#include "src/support/error.h"

namespace asctune {
namespace {

/// One table. It remembers which keys were asked for, so that a misspelt key is an error.
class Section {
public:
    Section(const toml::table& table, std::string prefix, const fs::path& origin)
        : table_(table), prefix_(std::move(prefix)), origin_(origin) {}

    [[noreturn]] void fail(const std::string& key, const std::string& problem) const {
        throw InputError("{}:{}: {}{} {}", origin_.string(), table_.get(key)->source().begin.line, prefix_, key,
                         problem);
    }

    Section section(const std::string& key) {
        static const toml::table kEmpty;
        const toml::node* node = find(key);
        if (node != nullptr && !node->is_table()) fail(key, fmt::format("must be a table: write [{}{}]", prefix_, key));
        return {node != nullptr ? *node->as_table() : kEmpty, prefix_ + key + ".", origin_};
    }

    template <typename T>
    std::optional<T> value(const std::string& key) {
        const toml::node* node = find(key);
        return node == nullptr ? std::nullopt : std::optional(convert<T>(key, *node));
    }

    /// A single value counts as a list of one.
    template <typename T = std::string>
    std::vector<T> list(const std::string& key) {
        const toml::node* node = find(key);
        if (node == nullptr) return {};
        if (!node->is_array()) return {convert<T>(key, *node)};
        std::vector<T> items;
        for (const toml::node& item : *node->as_array()) items.push_back(convert<T>(key, item));
        return items;
    }

    std::string text(const std::string& key, const std::string& fallback = "") {
        return value<std::string>(key).value_or(fallback);
    }

    Strings command(const std::string& key) { return table_[key].is_string() ? split_command(text(key)) : list(key); }

    [[nodiscard]] Strings keys() const {
        Strings names;
        for (const auto& [name, node] : table_) names.emplace_back(name.str());
        return names;
    }

    void reject_other_keys() const {
        for (const std::string& key : keys()) {
            if (!known_.contains(key))
                fail(key, fmt::format("is unknown; the keys here are {}", fmt::join(known_, ", ")));
        }
    }

private:
    const toml::node* find(const std::string& key) {
        known_.insert(key);
        return table_.get(key);
    }

    template <typename T>
    [[nodiscard]] T convert(const std::string& key, const toml::node& node) const {
        if (const auto converted = node.value<T>()) return *converted;
        if (std::is_same_v<T, bool>) fail(key, "takes true or false");
        fail(key, std::is_same_v<T, std::string> ? "takes text in quotes" : "takes numbers");
    }

    const toml::table& table_;
    std::string prefix_;
    const fs::path& origin_;
    std::set<std::string> known_;
};

BuildConfig read_build(Section section) {
    BuildConfig build{.sources = section.list("sources"),
                      .include_dirs = section.list("include_dirs"),
                      .defines = section.list("defines"),
                      .flags = section.command("flags"),
                      .arch = section.text("arch"),
                      .target = section.text("target"),
                      .cmake_options = section.command("cmake_options"),
                      .command = section.command("command"),
                      .executable = section.text("executable")};
    Section constants = section.section("constants");
    for (const std::string& name : constants.keys()) build.constants[name] = constants.text(name);
    if (!build.arch.empty() && build.arch != "dav-3510" && build.arch != "dav-2201") {
        section.fail("arch", "must be dav-3510 or dav-2201");
    }
    section.reject_other_keys();
    return build;
}

RunConfig read_run(Section section) {
    RunConfig run{.command = section.command("command"),
                  .prepare = section.command("prepare"),
                  .time_command = section.command("time_command"),
                  .workdir = section.text("workdir", "."),
                  .inputs = section.list("inputs"),
                  .outputs = section.list("outputs")};
    if (run.command.empty()) run.command = RunConfig{}.command;
    // asctune writes and deletes these, so they must not lead out of its private copy.
    const auto require_inside = [&](const std::string& key, const fs::path& path) {
        if (path.is_absolute() || !is_inside(path, "."))
            section.fail(key, "must stay inside the project, by a relative path");
    };
    require_inside("workdir", run.workdir);
    for (const std::string& file : run.inputs) require_inside("inputs", fs::path(run.workdir) / file);
    for (const std::string& file : run.outputs) require_inside("outputs", fs::path(run.workdir) / file);
    section.reject_other_keys();
    return run;
}

CheckConfig read_check(Section section) {
    CheckConfig check{.golden = section.text("golden"),
                      .expected = section.list("expected"),
                      .command = section.command("command"),
                      .against_baseline = section.value<bool>("against_baseline").value_or(true)};
    for (const std::string& name : section.list("output_dtypes")) {
        const auto dtype = parse_dtype(name);
        if (!dtype)
            section.fail("output_dtypes", fmt::format("has `{}`; expected a type such as float16 or int32", name));
        check.output_dtypes.push_back(*dtype);
    }
    const auto relative = section.value<double>("rtol");
    const auto absolute = section.value<double>("atol");
    if (relative || absolute) check.tolerance = Tolerance{relative.value_or(0), absolute.value_or(0)};
    for (const auto& [key, value] : {std::pair{"rtol", relative}, {"atol", absolute}}) {
        if (value && !(*value >= 0)) section.fail(key, "must be 0 or more");
    }
    section.reject_other_keys();
    return check;
}

TuneConfig read_tune(Section section) {
    TuneConfig tune{.constraints = section.list("constraints"), .frozen = section.list("frozen")};
    Section knobs = section.section("knobs");
    for (const std::string& name : knobs.keys()) {
        const auto& values = tune.knobs[name] = knobs.list<int64_t>(name);
        if (values.empty() || std::ranges::min(values) < 1) knobs.fail(name, "takes a list of whole numbers from 1 up");
    }
    tune.discover = section.value<bool>("discover").value_or(tune.knobs.empty());
    section.reject_other_keys();
    return tune;
}

toml::table parse_toml(std::string_view text, const fs::path& origin) {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError("{}:{}: {}", origin.string(), error.source().begin.line, error.description());
    }
}

}  // namespace

Config parse_config(std::string_view text, const fs::path& origin) {
    const toml::table table = parse_toml(text, origin);
    Section top(table, "", origin);
    Config config{.name = top.text("name"),
                  .build = read_build(top.section("build")),
                  .run = read_run(top.section("run")),
                  .check = read_check(top.section("check")),
                  .tune = read_tune(top.section("tune"))};
    top.reject_other_keys();
    return config;
}

Strings split_command(const std::string& command) {
    using Separator = boost::escaped_list_separator<char>;
    try {
        const boost::tokenizer<Separator> words(command, Separator("\\", " \t\n", "\"'"));
        Strings arguments(words.begin(), words.end());
        std::erase(arguments, "");
        return arguments;
    } catch (const boost::escaped_list_error& error) {
        throw InputError("the command `{}` has an {}; write it as a list of arguments", command, error.what());
    }
}

}  // namespace asctune
