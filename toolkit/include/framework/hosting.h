// What the runtime offers a framework that keeps tensors on the device and runs its own operators on the host.
// PyTorch may be built with either ABI of std::string, so none crosses this interface.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "acl/acl.h"

namespace asctune::framework {

/// Memory of the current card that is no leak at exit, and no output unless someone reads it. Null if there is none.
void* allocate(size_t bytes);
/// Tasks that are under way may still use it, as with a caching allocator.
void release(void* memory);
/// The same for memory from aclrtMallocHost, but only for the framework's own copies, which have this name.
void release_pinned(void* memory, const char* copies);
/// Whether a task of another stream may still use an allocation when this stream's next task begins.
bool is_used_beside(aclrtStream stream, const void* memory);
/// Reports those tasks, as the stream would now give that memory to another tensor.
void report_reuse(aclrtStream stream, const void* memory);

/// `count` runs of `length` bytes, `step` apart.
struct Runs {
    int64_t begin;
    int64_t length;
    int64_t step;
    int64_t count;
};

/// What a task does with one allocation, on the device or pinned. The bytes count from `memory`, which may lie anywhere
/// in it.
struct MemoryUse {
    void* memory = nullptr;
    std::vector<Runs> read;    ///< All of these bytes go into its results.
    std::vector<Runs> picked;  ///< Only some do, so an uninitialised one among them is no finding.
    std::vector<Runs> written;
};

/// Runs `work` now, as a task of the stream that may use device memory through plain pointers. Returns false, after a
/// finding, if some bytes lie outside their allocation.
bool run_on_host(aclrtStream stream, const char* name, const std::vector<MemoryUse>& uses,
                 const std::function<void()>& work);

/// Bytes of device memory whose value means nothing.
struct Undefined {
    int64_t begin;
    int64_t end;
    uint32_t cause;  ///< 0 if nobody wrote them. Each line of a kernel that has stored such data has a small number.
};
/// All bytes count from `memory`.
std::vector<Undefined> undefined_in(const void* memory, int64_t begin, int64_t end);
/// For the result of a task that has passed such bytes on.
void mark_undefined(const void* memory, const std::vector<Undefined>& parts);

/// If the stream is being captured, adds `task` to its graph and returns true. Each replay gives it a stream.
bool capture(aclrtStream stream, const char* name, std::function<void(aclrtStream)> task);

/// Adds `left` times the transpose of `right` to `sums`, in the cube core's order, and overwrites `right`. All sizes
/// are multiples of 16. The operands are row-major, and `sums` has one block of 16 columns after the other.
void add_product(float* sums, float* left, float* right, int64_t rows, int64_t columns, int64_t depth);

void report_misuse(const char* message, const char* fix);
void report_uninitialized(const char* message, const char* fix);

}  // namespace asctune::framework

extern "C" {
/// Starts a test: earlier tasks have ended, and earlier faults are forgotten, so that each is reported again if it
/// happens again.
void asctune_begin_test(void);
/// The findings since then or since the last call, as text. It lasts until this thread's next call.
const char* asctune_test_findings(void);
/// The launches since the last call, as a JSON array. They are kept only if that call said so.
const char* asctune_take_launches(bool keep_more);
}
