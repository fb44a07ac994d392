// The host's SHMEM calls, and those that kernels share with it.
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "npu/abi/ranks.h"
#include "npu/ranks/family.h"
#include "npu/ranks/rank.h"
#include "shmem/host.h"
#include "shmem/profile.h"
#include "toolkit/runtime/call.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::FindingKind;
using npu::Rank;
using npu::Site;

constexpr size_t kLeastAlignment = 16;

bool in_kernel() { return asctune_running.core != nullptr; }

/// Null outside aclshmemx_init_attr and aclshmem_finalize.
const Rank* rank_for(const char* call) {
    if (in_kernel()) npu::require_rank(call);
    return card_of_rank() != nullptr ? &card_of_rank()->rank() : nullptr;
}

/// Runs a host call that all ranks make together. Returns whether it succeeded.
bool collective(const char* call, const std::function<bool(Rank&, const Site*)>& body) {
    const Site* const site = std::exchange(asctune_running.site, nullptr);
    if (card_of_rank() != nullptr) return card_of_rank()->as_rank([&](Rank& rank) { return body(rank, site); });
    report(FindingKind::api_misuse, site, fmt::format("{} is called in a process that is no rank", call),
           "call aclshmemx_init_attr first, in this process, and check its result");
    return false;
}

/// Symmetric memory is no longer any stream's once it has gone, as its addresses may come again.
void wait_for_streams() {
    for (int32_t index = 0; index < kCardCount; ++index) StreamOrder::all().wait_for_card(index);
}

void* allocate(const char* call, size_t alignment, size_t bytes) {
    void* memory = nullptr;
    collective(call, [&](Rank& rank, const Site* site) {
        if (std::has_single_bit(alignment)) memory = rank.allocate(bytes, std::max(alignment, kLeastAlignment), site);
        return true;
    });
    return memory;
}

}  // namespace
}  // namespace asctune::runtime

using namespace asctune::runtime;

int aclshmemx_init_attr(aclshmemx_bootstrap_t bootstrap, aclshmemx_init_attr_t* attributes) {
    const Site* const site = std::exchange(asctune_running.site, nullptr);
    if (attributes == nullptr) return ACLSHMEM_INVALID_PARAM;
    if (bootstrap != ACLSHMEMX_INIT_WITH_DEFAULT) {
        report(FindingKind::unsupported, site, "asctune implements only ACLSHMEMX_INIT_WITH_DEFAULT",
               "give every rank its my_pe, and all the same ip_port");
        return ACLSHMEM_INVALID_PARAM;
    }
    asctune::npu::Device* device = card_of_rank();
    try {
        if (device == nullptr) device = &card(current_context()->card);
    } catch (const Failure& failure) {
        report(FindingKind::api_misuse, site, "aclshmemx_init_attr fails: " + failure.message,
               "call aclrtSetDevice first");
        return ACLSHMEM_INVALID_PARAM;
    }
    const std::string address(attributes->ip_port, ::strnlen(attributes->ip_port, ACLSHMEM_MAX_IP_PORT_LEN));
    const asctune::npu::Membership membership{
        .address = fmt::format("{} {}", address, attributes->instance_id),
        .rank = attributes->my_pe,
        .ranks = attributes->n_pes,
        .heap_bytes = attributes->local_mem_size,
        .has_udma = (attributes->option_attr.data_op_engine_type & ACLSHMEM_DATA_OP_UDMA) != 0,
        .timeout_s = attributes->option_attr.shm_init_timeout};
    if (!device->as_rank([&](Rank& rank) { return rank.join(membership, site); })) return ACLSHMEM_INVALID_VALUE;
    card_of_rank() = device;
    // At a time limit the workbench ends only the process that it started.
    if (!asctune::npu::Settings::from_environment().record_file.empty()) asctune::npu::end_with_parent();
    return ACLSHMEM_SUCCESS;
}

int aclshmem_finalize() {
    wait_for_streams();
    const bool left = collective("aclshmem_finalize", &Rank::leave);
    card_of_rank() = nullptr;
    return left ? ACLSHMEM_SUCCESS : ACLSHMEM_INVALID_VALUE;
}

void* aclshmem_malloc(size_t size) { return allocate("aclshmem_malloc", kLeastAlignment, size); }

void* aclshmem_align(size_t alignment, size_t size) { return allocate("aclshmem_align", alignment, size); }

void aclshmem_free(void* pointer) {
    wait_for_streams();
    if (pointer != nullptr)
        collective("aclshmem_free", [&](Rank& rank, const Site* site) { return rank.release(pointer, site); });
}

int aclshmem_my_pe() {
    const Rank* const rank = rank_for("aclshmem_my_pe");
    return rank != nullptr ? rank->membership().rank : ACLSHMEM_INVALID_PARAM;
}

int aclshmem_n_pes() {
    const Rank* const rank = rank_for("aclshmem_n_pes");
    return rank != nullptr ? rank->membership().ranks : ACLSHMEM_INVALID_PARAM;
}

void* aclshmem_ptr(const void* pointer, int pe) {
    const Rank* const rank = rank_for("aclshmem_ptr");
    return rank != nullptr ? rank->address_on(pointer, pe) : nullptr;
}

void aclshmem_barrier_all() {
    if (in_kernel()) return asctune::npu::barrier_of_ranks("aclshmem_barrier_all", false);
    if (collective("aclshmem_barrier_all", &Rank::barrier)) aclrtSynchronizeStream(nullptr);
}

uint64_t util_get_ffts_config() { return 0; }

void aclshmemx_get_prof(aclshmem_prof_pe_t** counters, bool /*prints*/) {
    if (counters != nullptr) *counters = nullptr;
}
