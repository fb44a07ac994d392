#include "memory.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "copies.h"
#include "framework/hosting.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace asctune::pytorch {
namespace {

using Memory = std::shared_ptr<void>;

struct Block {
    Memory memory;
    int64_t bytes;
    Layout layout;
    aclrtStream stream;  ///< Which has made it, and may reuse it at once when it is freed.
    bool is_recorded = false;
};

struct Books {
    std::mutex mutex;
    /// A caching allocator leaves freed memory as it is until it is asked for more, and programs rely on that.
    std::vector<Block> freed;
    std::multimap<aclmdlRI, Memory> pools;
    std::map<const char*, size_t> pinned;
    int64_t bytes = 0;
    int64_t peak_bytes = 0;
};

/// Never destroyed, as static objects of extensions hold tensors.
Books& books() {
    static auto* const kBooks = new Books;
    return *kBooks;
}

void free_block(void* context) {
    const std::unique_ptr<Block> block(static_cast<Block*>(context));
    const std::scoped_lock lock(books().mutex);
    books().bytes -= block->bytes;
    books().freed.push_back(std::move(*block));
}

/// A block that another stream still uses is kept until that has ended, or its own stream would hand it out again.
void release_freed(aclrtStream stream, int64_t wanted_bytes) {
    const auto is_gone = [&](const Block& block) {
        if (block.is_recorded || !framework::is_used_beside(block.stream, block.memory.get())) return true;
        const bool is_reused = block.stream == stream && wanted_bytes <= block.bytes;
        if (is_reused) framework::report_reuse(stream, block.memory.get());
        return is_reused;
    };
    std::vector<Block>& freed = books().freed;
    freed.erase(std::remove_if(freed.begin(), freed.end(), is_gone), freed.end());
}

class DeviceAllocator final : public c10::Allocator {
public:
    c10::DataPtr allocate(size_t bytes) override {
        const c10::Device device(at::kPrivateUse1, c10_npu::current_device());
        if (bytes == 0) return {nullptr, device};
        aclmdlRI graph = nullptr;
        aclrtStream stream = c10_npu::getCurrentNPUStream();
        aclmdlRICaptureGetInfo(stream, nullptr, &graph);
        const std::scoped_lock lock(books().mutex);
        release_freed(stream, static_cast<int64_t>(bytes));
        void* const address = framework::allocate(bytes);
        TORCH_CHECK_WITH(OutOfMemoryError, address != nullptr, "NPU out of memory: cannot allocate ", bytes, " bytes");
        auto* const block = new Block{{address, framework::release}, static_cast<int64_t>(bytes), {}, stream};
        if (graph != nullptr) books().pools.emplace(graph, block->memory);
        books().peak_bytes = std::max(books().peak_bytes, books().bytes += block->bytes);
        return {address, block, free_block, device};
    }

    void copy_data(void* to, const void* from, size_t bytes) const override {
        c10_npu::check(
            aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, c10_npu::getCurrentNPUStream()));
    }
};

class PinnedAllocator final : public c10::Allocator {
public:
    c10::DataPtr allocate(size_t bytes) override {
        void* address = nullptr;
        c10_npu::check(aclrtMallocHost(&address, std::max<size_t>(bytes, 1)));
        const std::scoped_lock lock(books().mutex);
        books().pinned[static_cast<const char*>(address)] = bytes;
        return {address, address, release, at::kCPU};
    }

    void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }

private:
    static void release(void* address) {
        const std::scoped_lock lock(books().mutex);
        books().pinned.erase(static_cast<const char*>(address));
        // PyTorch's allocator keeps it until its own copies have ended.
        framework::release_pinned(address, kCopyTask);
    }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const { return true; }
    bool isAvailable() const { return true; }
    bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return true; }
    const at::Generator& getDefaultGenerator(c10::DeviceIndex /*device*/) const override { return device_generator(); }
    at::Generator getNewGenerator(c10::DeviceIndex /*device*/) const override {
        return at::detail::createCPUGenerator();
    }
    c10::Allocator* getPinnedMemoryAllocator() const override {
        static auto* const kAllocator = new PinnedAllocator;
        return kAllocator;
    }
    bool isPinnedPtr(const void* data) const override { return is_pinned(data); }
    void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
        resize_storage(storage, bytes);
    }
};

[[maybe_unused]] const bool kRegistered = [] {
    c10::SetAllocator(at::kPrivateUse1, device_allocator());
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    return true;
}();

}  // namespace

c10::Allocator* device_allocator() {
    static auto* const kAllocator = new DeviceAllocator;
    return kAllocator;
}

Layout* layout_of(const at::Tensor& tensor) {
    Block* const block = tensor.storage().data_ptr().cast_context<Block>(free_block);
    return block == nullptr ? nullptr : &block->layout;
}

void resize_storage(const c10::Storage& storage, size_t bytes) {
    TORCH_CHECK(storage.resizable(), "the storage cannot be resized");
    const c10::DeviceGuard guard(storage.device());
    c10::DataPtr data = device_allocator()->allocate(bytes);
    if (const size_t kept = std::min(bytes, storage.nbytes()); kept > 0)
        device_allocator()->copy_data(data.get(), storage.data(), kept);
    storage.set_data_ptr_noswap(std::move(data));
    storage.set_nbytes(bytes);
}

void record_stream(at::Tensor& tensor, c10::Stream /*stream*/) {
    if (Block* const block = tensor.storage().data_ptr().cast_context<Block>(free_block)) block->is_recorded = true;
}

bool is_pinned(const void* data) {
    const auto* const address = static_cast<const char*>(data);
    const std::scoped_lock lock(books().mutex);
    const auto after = books().pinned.upper_bound(address);
    return after != books().pinned.begin() && address <= std::prev(after)->first + std::prev(after)->second;
}

std::vector<int64_t> allocated_bytes(bool resets_peak) {
    const std::scoped_lock lock(books().mutex);
    if (resets_peak) books().peak_bytes = books().bytes;
    books().freed.clear();
    return {books().bytes, books().peak_bytes};
}

void release_pool(aclmdlRI graph) {
    const std::scoped_lock lock(books().mutex);
    books().pools.erase(graph);
}

const at::Generator& device_generator() {
    static const auto* const kGenerator = new at::Generator(at::detail::createCPUGenerator());
    return *kGenerator;
}

}  // namespace asctune::pytorch
