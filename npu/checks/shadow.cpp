#include "npu/checks/shadow.h"

namespace asctune::npu {

/// `visit(offset, bytes)` returns whether those bytes are now known to be defined.
template <class Visit>
void Shadow::for_each_suspect_part(uint64_t offset, uint64_t bytes, Visit visit) const {
    const uint64_t first = ceil_div(offset, kGroupBytes);
    const uint64_t end = (offset + bytes) / kGroupBytes;
    if (any_in(suspect_.data(), first, end - first)) {
        if (visit(offset, bytes)) assign_in(suspect_.data(), first, end - first, false);
    } else if ((offset | bytes) % kGroupBytes != 0 && visit(offset, first * kGroupBytes - offset)) {
        visit(end * kGroupBytes, offset + bytes - end * kGroupBytes);
    }
}

bool Shadow::any_in_long_run(uint64_t offset, uint64_t bytes) const {
    bool found = false;
    for_each_suspect_part(offset, bytes, [&](uint64_t first, uint64_t count) {
        found = any_in(undefined_.data(), first, count);
        return !found;
    });
    return found;
}

void Shadow::define_long_run(uint64_t offset, uint64_t bytes) {
    for_each_suspect_part(offset, bytes, [&](uint64_t first, uint64_t count) {
        assign_in(undefined_.data(), first, count, false);
        return true;
    });
}

const Site* Shadow::first_read(uint64_t offset, const Site* reader) const {
    const Site* const mark = origins_[offset / kBlockBytes];
    return mark != nullptr ? read_first_at(reader, mark)
                           : provenance(reader, Cause::never_written, declaration_at(offset));
}

void Shadow::put(uint64_t offset, const Bits& undefined, const Bits& mask, const Site* origin) {
    const Bits fresh = undefined & mask;
    if (offset % 8 == 0) {
        auto* const at = reinterpret_cast<std::byte*>(undefined_.data()) + offset / 8;
        store_as(at, fresh | (load_as<Bits>(at) & ~mask));
    } else {
        const uint32_t shift = offset % 64;
        for (size_t i = 0; i < 4; ++i) {
            uint64_t* const word = &undefined_[offset / 64 + i];
            word[0] = (word[0] & ~(mask.word[i] << shift)) | (fresh.word[i] << shift);
            word[1] = (word[1] & ~(mask.word[i] >> (64 - shift))) | (fresh.word[i] >> (64 - shift));
        }
    }
    if (!any(fresh)) return;
    suspect(offset, end_of_set(fresh));
    std::fill(&origins_[(offset + first_set(fresh)) / kBlockBytes],
              &origins_[ceil_div(offset + end_of_set(fresh), kBlockBytes)], origin);
}

void Shadow::copy(uint64_t to, uint64_t from, uint64_t bytes, const Site* reader) {
    if (!any_undefined(from, bytes)) return define(to, bytes);
    for (uint64_t done = 0; done < bytes; done += kVectorBytes) {
        const Bits mask = first_bits(bytes - done);
        const Bits undefined = get(from + done) & mask;
        put(to + done, undefined, mask, origin(from + done + first_set(undefined), reader));
    }
}

uint64_t Shadow::end_of_run(uint64_t offset, uint64_t limit) const {
    const Bits same = test(get(offset), 0) ? kAllBits : kNoBits;
    for (; offset < limit; offset += kVectorBytes) {
        const Bits different = get(offset) ^ same;
        if (any(different)) return std::min(limit, offset + first_set(different));
    }
    return limit;
}

}  // namespace asctune::npu
