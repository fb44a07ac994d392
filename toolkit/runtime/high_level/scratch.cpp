#include "toolkit/runtime/high_level/scratch.h"

#include <fmt/format.h>

#include "npu/abi/sync.h"
#include "tiling/scratch_rules.h"
#include "toolkit/runtime/high_level/tiles.h"

namespace asctune::api::library {
namespace {

/// The vendor's sequence has barriers between its steps.
void clobber_in_turn(const Call& call, const Ref& at, int64_t bytes, int64_t step, int64_t count) {
    npu::imply_order(npu::Pipe::vec, npu::Pipe::vec);
    npu::clobber(call.name, at, bytes, step, count);
    npu::imply_order(npu::Pipe::vec, npu::Pipe::vec);
}

}  // namespace

Scratch::Scratch(const Call& call, int64_t least, int64_t slices, int64_t bytes)
    : call_(call), slices_(slices), bytes_(least > 0 && call.temporary_bytes >= least ? bytes : 0) {
    npu::require_scratch(call.name, least, call.temporary_bytes);
    spoil();
}

Scratch::~Scratch() { spoil(); }

Scratch Scratch::for_elements(const Call& call, const Matrix& dst, int64_t count) {
    constexpr int64_t kLeastSliceBytes = 32 * sizeof(float);
    const uint32_t size = npu::size_of(dst.data.type);
    const std::string_view name = call.name;
    if (call.arch != Arch::dav2201) {
        // Of these calls, only two do not keep to registers there.
        return {call, name == "Lgamma" ? 4 * count : name == "Digamma" && size == 2 ? 8 * round_up(count, 16) : 0};
    }
    const bool is_integer_power = name == "Power" && npu::has(npu::kIntegers, dst.data.type);
    const tiling::ByType rule = tiling::scratch_rule(call.name).least;
    // A Gelu that computes halves as floats also keeps its input.
    const int64_t least = is_integer_power            ? 6 * kLeastSliceBytes
                          : call.precise && size == 2 ? rule.single + kLeastSliceBytes
                                                      : rule.of(size, call.reuses_source);
    return {call, least, std::max<int64_t>(least / kLeastSliceBytes, 1), count * size};
}

void Scratch::spoil() const {
    if (bytes_ == 0) return;
    const int64_t step = call_.temporary_bytes / slices_ / npu::kBlockBytes * npu::kBlockBytes;
    clobber_in_turn(call_, call_.temporary, std::min(bytes_, step), step, slices_);
}

void spoil_source(const Call& call, const Matrix& source, const Operand& dst, int64_t count) {
    if (call.reuses_source && source.data.at.address != dst.at.address)
        clobber_in_turn(call, source.data.at, count * npu::size_of(source.data.type), 0, 1);
}

void require_apart(const Call& call, const Matrix& dst, const Matrix& source) {
    if (source.data.kind != Operand::Kind::vector || dst.data.at.address != source.data.at.address) return;
    npu::report_misuse(
        fmt::format("{} reads its source again after it has written the destination, so the two must differ", call.name)
            .c_str(),
        "give it a destination of its own");
}

}  // namespace asctune::api::library
