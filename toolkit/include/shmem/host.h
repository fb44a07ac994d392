// The host's side of SHMEM.
#pragma once

#include <cstddef>
#include <cstdint>

#define ACLSHMEM_MAX_IP_PORT_LEN 64
inline constexpr int DEFAULT_TIMEOUT = 120;

enum aclshmem_error_code_t : int {
    ACLSHMEM_SUCCESS = 0,
    ACLSHMEM_INVALID_PARAM = -1,
    ACLSHMEM_INVALID_VALUE = -2,
};

enum aclshmemx_bootstrap_t : int { ACLSHMEMX_INIT_WITH_DEFAULT = 1 };

enum data_op_engine_type_t : int {
    ACLSHMEM_DATA_OP_MTE = 1,
    ACLSHMEM_DATA_OP_SDMA = 2,
    ACLSHMEM_DATA_OP_ROCE = 4,
    ACLSHMEM_DATA_OP_UDMA = 8,
};

struct aclshmemx_uniqueid_t {
    int32_t version = 0;
    char internal[124] = {};
};

struct aclshmem_init_optional_attr_t {
    int version = 0;
    data_op_engine_type_t data_op_engine_type = ACLSHMEM_DATA_OP_MTE;
    uint32_t shm_init_timeout = DEFAULT_TIMEOUT;
    uint32_t shm_create_timeout = DEFAULT_TIMEOUT;
    uint32_t control_operation_timeout = DEFAULT_TIMEOUT;
    int32_t sockFd = -1;
};

struct aclshmemx_init_attr_t {
    int my_pe = 0;
    int n_pes = 0;
    char ip_port[ACLSHMEM_MAX_IP_PORT_LEN] = {};  ///< It only names the job here. Nothing listens or connects.
    uint64_t local_mem_size = 0;
    aclshmem_init_optional_attr_t option_attr;
    void* comm_args = nullptr;
    uint64_t instance_id = 0;
};

/// The virtual cores need no memory for their flags, and the ranks no connection.
inline int32_t aclshmemx_set_conf_store_tls(bool /*enable*/, const char* /*information*/, uint32_t /*length*/) {
    return ACLSHMEM_SUCCESS;
}

extern "C" {

int aclshmemx_init_attr(aclshmemx_bootstrap_t bootstrap, aclshmemx_init_attr_t* attributes);
int aclshmem_finalize();
void* aclshmem_malloc(size_t size);
void* aclshmem_align(size_t alignment, size_t size);
void aclshmem_free(void* pointer);
uint64_t util_get_ffts_config();

// For the host and for kernels.
int aclshmem_my_pe();
int aclshmem_n_pes();
void* aclshmem_ptr(const void* pointer, int pe);
void aclshmem_barrier_all();
}
