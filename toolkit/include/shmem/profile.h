// The library's own counters of cycles. They are always off here, as they are by default on a card.
#pragma once

#include <cstdint>

#define ACLSHMEM_CYCLE_PROF_MAX_BLOCK 64
#define ACLSHMEM_CYCLE_PROF_FRAME_CNT 1024
#define SHMEMI_PROF_START(frame)
#define SHMEMI_PROF_END(frame)

struct aclshmem_prof_block_t {
    int64_t ccount[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
    int64_t cycles[ACLSHMEM_CYCLE_PROF_FRAME_CNT];
};
struct aclshmem_prof_pe_t {
    int32_t pe_id;
    aclshmem_prof_block_t block_prof[ACLSHMEM_CYCLE_PROF_MAX_BLOCK];
};

extern "C" void aclshmemx_get_prof(aclshmem_prof_pe_t** counters, bool prints);
