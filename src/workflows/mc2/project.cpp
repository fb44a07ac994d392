#include "src/workflows/mc2/project.h"

#include "src/evaluate/workspace.h"
#include "src/source/file_kinds.h"
#include "src/support/json.h"
#include "src/support/toml_section.h"

namespace asctune {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phrase, en, zh)
}

namespace asctune::mc2 {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, sources, passed, works, summary)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, design_passed, changed_early, reviews, scans)

namespace {

constexpr auto kHistory = ".mc2/history.json";
constexpr uintmax_t kLongestSource = 4 << 20;

std::vector<int64_t> positive_numbers(Section& section, const std::string& key) {
    std::vector<int64_t> numbers = section.list<int64_t>(key);
    if (std::ranges::any_of(numbers, [](int64_t number) { return number < 1; }))
        section.fail(key, "takes whole numbers from 1 up");
    return numbers;
}

void read_shape(Section& section, Sizes& shape) {
    const std::vector<int64_t> sizes = positive_numbers(section, "shape");
    if (sizes.empty()) return;
    if (sizes.size() != shape.size()) section.fail("shape", "takes three numbers: [m, k, n]");
    std::ranges::copy(sizes, shape.begin());
}

Config read_config(const fs::path& file) {
    Config config{.exists = fs::exists(file)};
    if (!config.exists) return config;
    const toml::table table = parse_toml(read_bounded(file, kMostDataBytes), file);
    Section top(table, "", file);
    config.ranks = top.value<int64_t>("ranks").value_or(config.ranks);
    if (config.ranks < 2 || config.ranks > kMostRanks)
        top.fail("ranks", fmt::format("must be from 2 to {}", kMostRanks));
    config.kernel = top.text("kernel");
    config.command = top.text("command");
    Section scan = top.section("scan");
    read_shape(scan, config.scan_shape);
    if (auto counts = positive_numbers(scan, "tile_counts"); !counts.empty()) config.tile_counts = std::move(counts);
    Section review = top.section("review");
    read_shape(review, config.review_shape);
    config.review_tile_count = review.value<int64_t>("tile_count").value_or(1);
    if (config.review_tile_count < 1) review.fail("tile_count", "must be at least 1");
    for (const Section* section : {&top, &scan, &review}) section->reject_other_keys();
    return config;
}

History read_history(const fs::path& file) {
    try {
        return fs::exists(file) ? nlohmann::json(read_json(file)).get<History>() : History{};
    } catch (const std::exception&) {
        throw InputError("{}: the file is damaged; restore it, or delete it to forget earlier reviews and scans",
                         file.string());
    }
}

}  // namespace

Sources read_sources(const fs::path& root) {
    Sources sources;
    for (auto entry = fs::recursive_directory_iterator(root); entry != fs::end(entry); ++entry) {
        const fs::path& path = entry->path();
        const std::string name = path.filename();
        if (name.starts_with('.') || name == "third_party" || (name == "docs" && entry.depth() == 0) ||
            fs::exists(path / "CMakeCache.txt") || fs::exists(path / kManifestFile)) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file() &&
                   (is_source_file(path) || is_build_file(path.lexically_relative(root)) || name.ends_with(".sh"))) {
            if (entry->file_size() > kLongestSource)
                throw InputError("{}: a source is limited to {} MB", path.string(), kLongestSource >> 20);
            sources[path.lexically_relative(root)] = read_file(path);
        }
    }
    return sources;
}

Operator::Operator(const fs::path& folder) {
    if (fs::is_directory(folder)) {
        root = fs::canonical(folder);
        sources = read_sources(root);
    }
    if (sources.empty())
        throw InputError("{}: no folder with sources; start a project with `asctune mc2 new`", folder.string());
    config = read_config(root / kMc2ConfigFile);
    history = read_history(root / kHistory);
}

void Operator::save_history() const {
    write_file(root / kHistory,
               nlohmann::json(history).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

std::string Operator::key() const { return key_of(sources); }

npu::Chip choose_mc2_chip(const std::string& soc) {
    npu::Chip chip = choose_chip(soc, "");
    if (chip.arch != npu::Arch::dav3510) {
        throw InputError("{} is dav-{}, and MC2 operators are only for dav-3510; choose Ascend950PR or Ascend950DT",
                         chip.name, static_cast<int>(chip.arch));
    }
    return chip;
}

}  // namespace asctune::mc2
