// [REUSE] One process for each rank, with its card, its stream and its place among the others.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "acl/acl.h"
#include "shmem.h"

inline void Require(bool succeeded, const char* what) {
    if (succeeded) return;
    std::fprintf(stderr, "failed: %s\n", what);
    std::exit(EXIT_FAILURE);
}
#define REQUIRE_OK(call) Require((call) == 0, #call)

class Card {
public:
    Card(int rank, int ranks, uint64_t heapBytes, data_op_engine_type_t engine) : rank_(rank) {
        REQUIRE_OK(aclInit(nullptr));
        REQUIRE_OK(aclrtSetDevice(rank));
        REQUIRE_OK(aclrtCreateStream(&stream));
        aclshmemx_init_attr_t attributes{};
        attributes.my_pe = rank;
        attributes.n_pes = ranks;
        std::strcpy(attributes.ip_port, "tcp://127.0.0.1:8998");
        attributes.local_mem_size = heapBytes;
        attributes.option_attr = {int((1 << 16) + sizeof(attributes)), engine, DEFAULT_TIMEOUT, DEFAULT_TIMEOUT,
                                  DEFAULT_TIMEOUT};
        attributes.comm_args = &id_;
        REQUIRE_OK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes));
    }

    ~Card() {
        for (void* buffer : buffers_) aclrtFree(buffer);
        aclshmem_finalize();
        aclrtDestroyStream(stream);
        aclrtResetDevice(rank_);
        aclFinalize();
    }

    uint8_t* Allocate(size_t bytes) {
        buffers_.push_back(nullptr);
        REQUIRE_OK(aclrtMalloc(&buffers_.back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST));
        return static_cast<uint8_t*>(buffers_.back());
    }

    uint8_t* Upload(const std::vector<uint8_t>& bytes) {
        uint8_t* const buffer = Allocate(bytes.size());
        REQUIRE_OK(aclrtMemcpy(buffer, bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE));
        return buffer;
    }

    aclrtStream stream = nullptr;

private:
    int rank_;
    aclshmemx_uniqueid_t id_{};
    std::vector<void*> buffers_;
};

/// Returns whether `work` returned true in every one.
template <typename Work>
bool OnEachRank(int ranks, Work work) {
    for (int rank = 0; rank < ranks; ++rank) {
        const pid_t child = fork();
        Require(child >= 0, "fork");
        if (child == 0) std::exit(work(rank) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    bool succeeded = true;
    for (int status = 0; wait(&status) > 0;) succeeded &= status == 0;
    return succeeded;
}
