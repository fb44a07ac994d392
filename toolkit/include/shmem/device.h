// Transfers and barriers between ranks, as kernels call them.
#pragma once

#include "kernel_operator.h"
#include "npu/abi/ranks.h"
#include "shmem/host.h"

inline void aclshmemx_barrier_all_vec() { AscendC::Vnpu::barrier_of_ranks("aclshmemx_barrier_all_vec", true); }

namespace asctune::api {

/// Except with PIPE_S, the request is written to `buffer`, and `pipe` hands it to the engine after its earlier work.
/// A null buffer is offset 0 of UB. Older releases ignore the buffer, so code that gives none gets no order from it.
inline void stage_request(pipe_t pipe, void* buffer) {
    constexpr uint64_t kRequestBytes = 64;
    if (pipe == PIPE_S) return;
    __builtin_memset(asctune_raw_access(buffer, kRequestBytes, true, asctune_running.site), 0xff, kRequestBytes);
    if (buffer != nullptr) order(pipe_of(pipe), Pipe::scalar);
}

template <typename T>
AscendC::GlobalTensor<T> tensor_on_rank(const __gm__ T* address, int pe) {
    check_range("aclshmemx_mte_put_nbi", "pe", pe, 0, aclshmem_n_pes() - 1);
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(aclshmem_ptr(address, pe)));
    return tensor;
}

inline void copy_run_out(const Ref& dst, const Ref& src, DType type, uint64_t bytes) {
    const auto step = static_cast<int64_t>(bytes);
    copy_out("aclshmemx_mte_put_nbi", {dst, src, type, 1, bytes, step, step});
}

}  // namespace asctune::api

template <typename T, pipe_t pipe = PIPE_MTE3>
void aclshmemx_udma_put_nbi(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buffer, uint32_t count, int pe,
                            uint32_t /*sync_id*/ = 0) {
    using namespace asctune::api;
    stage_request(pipe, buffer);
    start_put(raw(dst), raw(src), uint64_t{count} * sizeof(T), pe);
}

template <typename T, pipe_t pipe = PIPE_MTE3>
void aclshmemx_udma_get_nbi(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buffer, uint32_t count, int pe,
                            uint32_t /*sync_id*/ = 0) {
    using namespace asctune::api;
    stage_request(pipe, buffer);
    start_get(raw(dst), raw(src), uint64_t{count} * sizeof(T), pe);
}

inline void aclshmemx_udma_quiet(int pe) { AscendC::Vnpu::await_transfers(pe); }

/// From UB to another rank, as a copy of MTE3.
template <typename T>
void aclshmemx_mte_put_nbi(T* dst, T* src, uint32_t count, int pe, uint32_t /*sync_id*/) {
    using namespace asctune::api;
    copy_run_out(tensor_on_rank(dst, pe).ref(), raw(src), type_of<T>(), uint64_t{count} * sizeof(T));
}
template <typename T>
void aclshmemx_mte_put_nbi(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src, uint32_t count,
                           int pe, uint32_t /*sync_id*/) {
    using namespace asctune::api;
    copy_run_out(tensor_on_rank(dst.GetPhyAddr(), pe).ref(), src.ref(), type_of<T>(), uint64_t{count} * sizeof(T));
}

/// From global memory to another rank, through a buffer in UB.
template <typename T>
void aclshmemx_mte_put_nbi(__gm__ T* dst, __gm__ T* src, __ubuf__ T* buffer, uint32_t buffer_bytes, uint32_t count,
                           int pe, uint32_t /*sync_id*/) {
    using namespace asctune::api;
    if (!check_range("aclshmemx_mte_put_nbi", "ub_size", buffer_bytes, kBlockBytes, UINT32_MAX)) return;
    const Ref target = tensor_on_rank(dst, pe).ref();
    const int64_t total = int64_t{count} * sizeof(T);
    const int64_t step = buffer_bytes / kBlockBytes * kBlockBytes;
    for (int64_t done = 0; done < total; done += step) {
        const auto bytes = static_cast<uint64_t>(total - done < step ? total - done : step);
        if (done > 0) order(Pipe::mte3, Pipe::mte2);
        copy_in("aclshmemx_mte_put_nbi", {raw(buffer), raw(src) + done, type_of<T>(), 1, bytes, step, step});
        order(Pipe::mte2, Pipe::mte3);
        copy_run_out(target + done, raw(buffer), type_of<T>(), bytes);
    }
}
template <typename T>
void aclshmemx_mte_put_nbi(const AscendC::GlobalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                           const AscendC::LocalTensor<T>& buffer, uint32_t count, int pe, uint32_t sync_id) {
    aclshmemx_mte_put_nbi(dst.GetPhyAddr(), src.GetPhyAddr(), reinterpret_cast<__ubuf__ T*>(buffer.ref().address),
                          buffer.GetSize() * sizeof(T), count, pe, sync_id);
}
