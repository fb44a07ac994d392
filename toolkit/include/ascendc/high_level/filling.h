// High-level calls that give memory its first values.
#pragma once

#include "ascendc/high_level/call.h"

namespace AscendC {

#define ASCTUNE_FILL(Name)                                                                                          \
    ASCTUNE_HIGH_LEVEL_PLAIN(Name, (typename T), (const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value = {}), \
                             fill_global(call, dst.ref(), Vnpu::immediate<T>(value), static_cast<int64_t>(count)))
ASCTUNE_FILL(Fill)
ASCTUNE_FILL(InitGlobalMemory)
ASCTUNE_FILL(InitOutput)
#undef ASCTUNE_FILL

#define ASCTUNE_PROGRESSION(Name)                                                                      \
    ASCTUNE_HIGH_LEVEL_PLAIN(                                                                          \
        Name, (typename T), (const LocalTensor<T>& dst, PrimT<T> first, PrimT<T> step, int32_t count), \
        progression(call, Vnpu::vector(dst), Vnpu::immediate<T>(first), Vnpu::immediate<T>(step), count))
ASCTUNE_PROGRESSION(Arange)
ASCTUNE_PROGRESSION(ArithProgression)
#undef ASCTUNE_PROGRESSION

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

ASCTUNE_HIGH_LEVEL_PLAIN(
    PhiloxRandom, (uint16_t Rounds = 7, typename T),
    (const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, const PhiloxRandomParams& params), {
        static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom takes 7 or 10 rounds");
        philox(call, Vnpu::vector(dst), key, counter, Rounds, {params.row, params.column}, params.stride);
    })

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter, uint16_t count) {
    PhiloxRandom<Rounds>(dst, key, counter, PhiloxRandomParams{count, 1, count});
}

}  // namespace AscendC
