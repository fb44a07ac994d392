// Makes a test program one of several ranks.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "shmem.h"

inline int join_ranks(int rank, int ranks, uint64_t heap_bytes, const char* address = "tcp://127.0.0.1:8998",
                      data_op_engine_type_t engine = ACLSHMEM_DATA_OP_UDMA) {
    aclrtSetDevice(0);
    aclshmemx_init_attr_t attributes{rank, ranks, {}, heap_bytes, {0, engine}};
    std::strcpy(attributes.ip_port, address);
    return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes);
}

/// Returns how many of them failed. It waits for them in order, as most programs do.
template <typename Work>
int fork_ranks(int ranks, Work work) {
    std::vector<pid_t> children;
    for (int rank = 0; rank < ranks; ++rank) {
        if (children.emplace_back(fork()) == 0) std::exit(work(rank));
    }
    int failed = 0;
    for (const pid_t child : children) {
        int status = 0;
        failed += waitpid(child, &status, 0) != child || status != 0;
    }
    return failed;
}
