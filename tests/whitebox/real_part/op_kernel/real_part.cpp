// y is the real part of x, or its imaginary part in mode 1, and z is x. The tiling data comes from the parameter block.
#include "kernel_operator.h"
#include "real_part_key.h"

using namespace AscendC;
using complex32 = uint32_t;

template <typename T, uint32_t kMode>
__global__ __aicore__ void real_part(GM_ADDR x, GM_ADDR unused, GM_ADDR y, GM_ADDR z, GM_ADDR workspace,
                                     GM_ADDR tiling) {
    const uint32_t count = reinterpret_cast<const RealPartTiling*>(get_para_base() + 6 * sizeof(GM_ADDR))->count;
    const auto global = [](GM_ADDR address) {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
        return tensor;
    };
    const auto words = [](const LocalTensor<T>& tensor) { return (__ubuf__ uint32_t*)tensor.GetPhyAddr(); };
    const LocalTensor<T> pairs(TPosition::VECCALC, 0, 1024);
    const LocalTensor<T> parts(TPosition::VECCALC, 4096, 512);
    DataCopyPad(pairs, global(x), DataCopyExtParams{1, count * 8, 0, 0, 0}, DataCopyPadExtParams<T>{});
    PipeBarrier<PIPE_ALL>();
    set_mask_count();
    set_vector_mask(0, 2 * count);
    vreducev2(words(parts), words(pairs), words(pairs), 1, 1, kMode == 1 ? 2 : 1, 8, 0);
    // Selections that keep the parts as they are: the comparison sets every bit, as it ignores the count.
    const auto floats = [](const LocalTensor<T>& tensor) { return (__ubuf__ T*)tensor.GetPhyAddr(); };
    const LocalTensor<T> zeros(TPosition::VECCALC, 6144, 512);
    const LocalTensor<T> selector(TPosition::VECCALC, 8192, 64);
    const LocalTensor<T> place(TPosition::VECCALC, 8448, 64);
    set_vector_mask(0, 512);
    vector_dup(words(zeros), 0, 1, 1, 1, 8, 0);
    set_vector_mask(0, 8);
    vector_dup(words(place), 8192, 1, 1, 1, 8, 0);
    pipe_barrier(PIPE_V);
    vcmpv_eq((__ubuf__ uint8_t*)words(selector), floats(zeros), floats(zeros), 8, 1, 1, 1, 8, 8, 8);
    set_cmpmask(words(place));
    pipe_barrier(PIPE_V);
    set_vector_mask(0, count);
    vsel(floats(parts), floats(parts), floats(zeros), 1, 1, 1, 1, 8, 8, 8, 2);
    pipe_barrier(PIPE_V);
    vsel(floats(parts), floats(parts), words(selector), 1, 1, 1, 1, 8, 8, 8, 1);
    set_mask_norm();
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(global(y), parts, DataCopyExtParams{1, count * 4, 0, 0, 0});
    DataCopyPad(global(z), pairs, DataCopyExtParams{1, count * 8, 0, 0, 0});
}

void real_part_for_unit_tests(void* stream, uint8_t* all) {
    real_part<<<1, nullptr, stream>>>(all, all, all, all, all, all);
}
