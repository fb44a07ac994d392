#include "npu/exec/instrumented.h"

#include <fmt/core.h>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

void report_cut(Core& core, const CutStrides::Cut& cut) {
    core.report(
        FindingKind::api_misuse, fmt::format("{} is cut to {} on its way into {}", cut.whole, cut.kept, cut.name),
        "split the call, or use a form with wider fields, such as DataCopyPad with DataCopyExtParams", cut.site);
}

/// The fields whose calls tell `CutStrides` of their use.
bool is_stride(std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    return has("RepStride of BinaryRepeatParams") || has("RepStride of UnaryRepeatParams") ||
           (name.ends_with(" of DataCopyParams") && (has("Stride") || has("Gap")));
}

}  // namespace

void CutStrides::add(const Cut& cut) {
    std::erase_if(cuts_, [&](const Cut& known) { return known.site == cut.site; });
    cuts_.push_back(cut);
}

void CutStrides::report_if_cut(Core& core, int64_t stride) const {
    for (const Cut& cut : cuts_) {
        if (cut.kept == stride) report_cut(core, cut);
    }
}

namespace {

bool is_remainder(const Site* origin) { return (reinterpret_cast<uintptr_t>(origin) & kRemainderMark) != 0; }

}  // namespace
}  // namespace asctune::npu

using asctune::npu::Core;
using asctune::npu::FindingKind;
using asctune::npu::Location;
using asctune::npu::Site;

void asctune_value_is_cut(int64_t whole, int64_t kept, const char* name, const Site* site) {
    Core& core = Core::current();
    if (asctune::npu::is_stride(name)) return core.cut_strides.add({whole, kept, name, site});
    asctune::npu::report_cut(core, {whole, kept, name, site});
}

void asctune_array_is_overrun(int64_t offset, uint64_t bytes, uint64_t size, const Site* site,
                              const Site* declaration) {
    Core& core = Core::current();
    const std::string place = declaration != nullptr ? fmt::format(", declared in line {}", declaration->line) : "";
    core.fault(FindingKind::out_of_bounds,
               fmt::format("scalar code touches bytes [{}, {}) of an array or variable of {} bytes{}", offset,
                           offset + static_cast<int64_t>(bytes), size, place),
               "check the index, or make the array larger", site);
    core.halt();
}

void asctune_event_is_undefined(const Site* declaration, const Site* use) {
    if (asctune::npu::is_remainder(declaration)) return asctune_scalar_is_undefined(declaration, use);
    Core::current()
        .warn(FindingKind::uninitialized,
              "the number of this event comes from a variable that has no value; it is taken as 0",
              "assign the event before it is used, as any other number may be in use", use)
        .other = Location::of(declaration);
}

void asctune_scalar_is_undefined(const Site* declaration, const Site* use) {
    Core& core = Core::current();
    if (asctune::npu::is_remainder(declaration)) {
        const auto* remainder =
            reinterpret_cast<const Site*>(reinterpret_cast<const char*>(declaration) - asctune::npu::kRemainderMark);
        core.fault(FindingKind::api_misuse, "scalar code takes a remainder by zero, and uses the result",
                   "check the tiling for a tile length or count of 0", remainder)
            .other = Location::of(use);
        core.halt();
    }
    if (const auto marked = reinterpret_cast<uintptr_t>(declaration); (marked & asctune::npu::kShuffleMark) != 0) {
        core.fault(FindingKind::uninitialized, "a thread uses what a shuffle took from a lane that had no value for it",
                   "let all lanes of the warp reach the shuffle with a value, or leave out the lanes that have none",
                   use)
            .other = Location::of(std::bit_cast<const Site*>(marked - asctune::npu::kShuffleMark));
        core.halt();
    }
    core.fault(FindingKind::uninitialized,
               declaration != nullptr
                   ? "the variable declared here, or a member or element of it, is used before it has a value"
                   : "a variable is read through a pointer before it has a value",
               "give it a value where it is declared, or on every path", declaration != nullptr ? declaration : use)
        .other = Location::of(use);
    core.halt();
}
