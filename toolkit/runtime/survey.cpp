// Collects what a surveyed program reports, and leaves it in the folder of its experiment or probe.
#include "npu/abi/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "npu/record/experiment.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

struct Sites {
    std::span<const npu::SurveySite> sites;
    bool on_device;
};

/// Never destroyed, as it is read after the program's own static objects have gone.
std::vector<Sites>& all_sites() {
    static auto* const kSites = new std::vector<Sites>;
    return *kSites;
}

[[gnu::destructor]] void write_sites() {
    if (all_sites().empty() || settings().experiment_dir.empty()) return;
    std::string text;
    for (const auto& [sites, on_device] : all_sites()) {
        for (const npu::SurveySite& site : sites) {
            text += fmt::format("{:d} {} {} {} {} {} {} {} {} {} {}\n", on_device, fmt::underlying(site.kind),
                                site.line, site.column, site.ordinal, site.taken, site.least_left, site.most_left,
                                site.least_right, site.most_right, site.file);
        }
    }
    std::ofstream(settings().experiment_dir + "/" + npu::kSitesFile, std::ios::app) << text;
}

/// A program may launch in a long loop, and its first launches tell enough.
constexpr uint32_t kMostNotedLaunches = 4096;
uint32_t noted_launches = 0;

void note(const std::string& words) {
    static std::ofstream file(settings().experiment_dir + settings().probe_dir + "/" + npu::kNotesFile, std::ios::app);
    // A probe ends the program with no warning.
    if (noted_launches <= kMostNotedLaunches) file << words << std::flush;
}

void note(uint32_t id, npu::NoteKind kind, double value, int64_t offset = 0, int64_t filled_bytes = 0) {
    note(fmt::format(" {} {} {} {} {}", id, fmt::underlying(kind), value, offset, filled_bytes));
}

}  // namespace
}  // namespace asctune::runtime

using namespace asctune;

void asctune_survey_sites(npu::SurveySite* sites, uint32_t count, bool on_device) {
    runtime::all_sites().push_back({{sites, count}, on_device});
}

/// An experiment runs on one thread.
void asctune_survey_visit(npu::SurveySite* site, bool holds, double left, double right) {
    site->taken |= holds ? 2 : 1;
    site->least_left = std::min(site->least_left, left);
    site->most_left = std::max(site->most_left, left);
    site->least_right = std::min(site->least_right, right);
    site->most_right = std::max(site->most_right, right);
}

void asctune_note_launch(uint32_t site) {
    ++runtime::noted_launches;
    runtime::note(fmt::format("\n{}", site));
}

void asctune_note_number(uint32_t id, npu::NoteKind kind, double value) { runtime::note(id, kind, value); }

void asctune_note_pointer(uint32_t id, const void* address) {
    const npu::Device* owner = runtime::owner_of(address);
    if (owner == nullptr)
        return runtime::note(id, npu::NoteKind::buffer, address == nullptr ? npu::kNullPointer : npu::kNotOnDevice);
    const auto [buffer, offset, filled_bytes] = owner->place_of(address);
    runtime::note(id, npu::NoteKind::buffer, buffer, offset, filled_bytes);
}

void asctune_note_structure(uint32_t id, const void* address, uint64_t bytes) {
    const std::optional<uint32_t> buffer = runtime::card(0).buffer_starting_with(address, bytes);
    runtime::note(id, npu::NoteKind::copy, buffer ? *buffer : npu::kNotOnDevice);
}
